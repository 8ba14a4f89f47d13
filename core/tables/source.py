"""A file on disk, as lines of text or as sheets, within limits that hold for every format."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from core.errors import Refusal
from core.tables import limits
from core.tables.choices import Choices
from core.tables.workbooks.sheets import Sheet, is_workbook, read_sheets

BLOCK_BYTES = 1 << 20
LINES_BETWEEN_CHECKS = 20_000


@dataclass(frozen=True)
class Source:
    path: Path
    name: str
    choices: Choices = field(default_factory=Choices)
    # Called every moment while the file is read. It raises to stop the reading.
    carry_on: Callable[[], None] = lambda: None
    # For text that is not Unicode.
    usual_encoding: str = "cp1252"

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @cached_property
    def is_workbook(self) -> bool:
        return is_workbook(self.path)

    @cached_property
    def sheets(self) -> list[Sheet]:
        return read_sheets(self.path, self.name, self.carry_on)

    @cached_property
    def encoding(self) -> str:
        from bs4.dammit import UnicodeDammit

        if self.choices.encoding:
            return self.choices.encoding
        with self._opened() as content:
            # ASCII reads the same in every encoding, so only the first block with anything else can tell.
            while (block := content.read(BLOCK_BYTES) + content.readline(BLOCK_BYTES)) and block.isascii():
                self._check(content)
        whole_characters = block + bytes(len(block) % 2)
        found = UnicodeDammit(whole_characters, user_encodings=["utf-8", self.usual_encoding]).original_encoding
        return found or "utf-8"

    def lines(self) -> Iterator[str]:
        """The text, line by line, with its line ends made uniform."""
        encoding, number, empty = self.encoding, 0, 0
        with self._opened() as content:
            text = io.TextIOWrapper(content, encoding)
            while line := text.readline(limits.LONGEST_RECORD):
                number += 1
                empty += not line.strip(' \n\t,;|"')
                if "\0" in line:
                    raise Refusal(f"{self.name} is neither a text file nor a workbook: save it as CSV or XLSX.")
                if len(line) == limits.LONGEST_RECORD:
                    raise Refusal(f"{self.name} has a line of more than {limits.LONGEST_RECORD:,} characters.")
                if number % LINES_BETWEEN_CHECKS == 0 or len(line) > 10_000:
                    self._check(content)
                    limits.check_empty_lines(self.name, empty, number)
                yield line.removeprefix("\ufeff")

    def _check(self, content: Any) -> None:
        self.carry_on()
        limits.check_unpacked(self.name, self.path.stat().st_size, content.tell(), limits.LARGEST_TEXT_MB)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            with gzip.open(self.path) if self.name.lower().endswith(".gz") else self.path.open("rb") as content:
                yield content
        except UnicodeError as error:
            raise Refusal(
                f"{self.name} is not all in {self.encoding}: choose its encoding, or save it as UTF-8."
            ) from error
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise Refusal(f"{self.name} is not a whole gzip file.") from error
