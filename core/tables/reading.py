"""Opens CSV, TSV and XLSX files as people save them, and finds their header."""

import csv
import gzip
import io
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

from core.errors import Refusal
from core.tables.writing import unguard

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 50
LARGEST_UNPACKED_MB = 10_000
LONGEST_RECORD = 1_000_000
# What may stand in a row of units below the header.
UNITS = {"", "-", "%", "M", "mM", "µM", "mol/L", "g", "mg", "h", "min", "s", "mL", "ml", "L", "°C", "K", "hPa", "mbar"}
MOST_COLUMNS = 10_000
ENCODING_SAMPLE_BYTES = 4 << 20
# A blank line that follows every file. It lands inside a cell only if a quote was left open.
END_OF_FILE = "\x1c"

csv.field_size_limit(LONGEST_RECORD)


@dataclass(frozen=True)
class Record:
    """One data record: its cells by heading, or what is wrong with its shape."""

    cells: dict[str, str]
    fault: str = ""


@dataclass(frozen=True)
class Table:
    headings: list[str]
    records: Callable[[], Iterator[Record]]
    separator: str = ""


@dataclass(frozen=True)
class Source:
    path: Path
    name: str

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    def lines(self) -> Iterator[str]:
        """The text, line by line, with its line ends made uniform."""
        from bs4.dammit import UnicodeDammit

        try:
            with gzip.open(self.path) if self.name.lower().endswith(".gz") else self.path.open("rb") as content:
                sample = content.read(ENCODING_SAMPLE_BYTES) + content.readline(LONGEST_RECORD)
                encoding = UnicodeDammit(sample, user_encodings=["utf-8", "cp1252"]).original_encoding
                content.seek(0)
                text = io.TextIOWrapper(content, encoding or "utf-8")
                size = 0
                while line := text.readline(LONGEST_RECORD):
                    size += len(line)
                    if "\0" in line:
                        raise Refusal(f"{self.name} is not a text file: save it as CSV or XLSX.")
                    if len(line) == LONGEST_RECORD:
                        raise Refusal(f"{self.name} has a line of more than {LONGEST_RECORD:,} characters.")
                    if size > LARGEST_UNPACKED_MB * 10**6:
                        raise Refusal(f"{self.name} unpacks to more than {LARGEST_UNPACKED_MB:,} MB: split it.")
                    yield line.removeprefix("\ufeff")
        except UnicodeError as error:
            raise Refusal(f"{self.name} mixes text encodings: save it as UTF-8.") from error
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise Refusal(f"{self.name} is not a whole gzip file.") from error


Rows = Callable[[], Iterator[list[str]]]


def read_table(source: Source, known_headings: Callable[[Sequence[str]], int]) -> Table:
    """Of all separators, sheets and early rows, the header is the row with the most known headings."""
    layouts = _sheets(source) if source.suffix in (".xlsx", ".xlsm") else _separations(source)
    candidates = []
    for separator, rows in layouts:
        top = list(islice(rows(), HEADER_WITHIN_ROWS))
        widths = Counter(map(len, top))
        for index, row in enumerate(top):
            rank = (known_headings(row), len(row) > 1, widths[len(row)], -index)
            candidates.append((rank, index, row, separator, rows))
    if not candidates:
        raise Refusal(f"{source.name} is empty.")
    _, index, header, separator, rows = max(candidates, key=lambda candidate: candidate[0])
    if len(header) > MOST_COLUMNS:
        raise Refusal(f"{source.name} has more than {MOST_COLUMNS:,} columns.")
    below = list(islice(rows(), index + 1, index + HEADER_WITHIN_ROWS))
    has_units = bool(below) and len(below[0]) > 1 and all(cell.strip("()[]") in UNITS for cell in below[0])
    headings = _headings(header, below[0] if has_units else [], below)
    too_long = f"The row has more cells than the header: quote text that contains '{separator}'."

    def records() -> Iterator[Record]:
        for row in islice(rows(), index + 1 + has_units, None):
            if row != header:  # files pasted together repeat it
                surplus = bool(separator) and any(row[len(headings) :])
                yield Record(dict(zip(headings, row, strict=False)), too_long if surplus else "")

    return Table(headings, records, separator)


def _headings(header: Sequence[str], units: Sequence[str], below: Sequence[Sequence[str]]) -> list[str]:
    """All different, each with its unit, and without the empty columns at the end."""
    width = len(header)
    while not any(row[width - 1 : width] not in ([], [""]) for row in (header, *below)):
        width -= 1
    seen: Counter[str] = Counter()
    headings = []
    for position, (cell, unit) in enumerate(zip(header[:width], chain(units, repeat("")), strict=False), 1):
        heading = " ".join(cell.split()) or f"column {position}"
        if (unit := unit.strip("()[]-")) and not heading.rstrip(")]").endswith(tuple(f"{c}{unit}" for c in " _([/")):
            heading += f" ({unit})"
        seen[heading] += 1
        headings.append(heading if seen[heading] == 1 else f"{heading} #{seen[heading]}")
    return headings


def _trim(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell)
    # A molfile's first line is its title, which may be blank.
    return cell.rstrip() if "\nM  END" in cell else unguard(cell.strip())


def _separations(source: Source) -> list[tuple[str, Rows]]:
    def split_at(separator: str) -> Rows:
        def rows() -> Iterator[list[str]]:
            reader = csv.reader(chain(source.lines(), [END_OF_FILE]), delimiter=separator, skipinitialspace=True)
            start = 1
            try:
                for row in reader:
                    if row and row[-1].endswith(END_OF_FILE) and reader.line_num > start:
                        raise csv.Error
                    cells = [_trim(cell) for cell in row]
                    if any(cells):
                        yield cells
                    start = reader.line_num + 1
            except csv.Error as error:
                raise Refusal(f"{source.name} cannot be read from line {start} on: is a quote left open?") from error

        return rows

    return [(separator, split_at(separator)) for separator in SEPARATORS]


def _sheets(source: Source) -> list[tuple[str, Rows]]:
    import openpyxl

    unreadable = Refusal(f"{source.name} is not a whole XLSX workbook.")

    def rows_of(index: int) -> Rows:
        def rows() -> Iterator[list[str]]:
            with source.path.open("rb") as content:
                sheet: Any = openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets[index]
                sheet.reset_dimensions()  # some programs write them wrongly
                try:
                    for row in sheet.iter_rows():
                        cells = [_cell_text(cell) for cell in row]
                        if any(cells):
                            yield cells
                except (SyntaxError, zipfile.BadZipFile, zlib.error) as error:
                    raise unreadable from error

        return rows

    try:
        with zipfile.ZipFile(source.path) as archive:
            if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED_MB * 10**6:
                raise Refusal(f"{source.name} unpacks to more than {LARGEST_UNPACKED_MB:,} MB: split it.")
        with source.path.open("rb") as content:
            count = len(openpyxl.load_workbook(content, read_only=True).worksheets)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise unreadable from error
    return [("", rows_of(index)) for index in range(count)]


def _cell_text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(value)
        case int() | float() if "%" in cell.number_format and '"%' not in cell.number_format:
            return f"{value * 100:.12g}%"
        case int() | float():
            return f"{value:.15g}"
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return _trim(str(value))
