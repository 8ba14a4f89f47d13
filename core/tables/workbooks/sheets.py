"""A workbook's sheets as rows of text. The workbook is read once, and its rows wait in a temporary file."""

import json
import os
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.errors import Refusal

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class Spool:
    """The converter's output, for as long as any sheet needs it."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115 (closed with this object)
        weakref.finalize(self, self.file.close)


@dataclass(frozen=True)
class Sheet:
    name: str
    hidden: bool
    width: int
    # Why its rows cannot be trusted, if so.
    fault: str
    spool: Spool
    # Where each batch of its rows starts in the spool, and its length.
    batches: list[tuple[int, int]]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """The rows that hold anything, each with its number."""
        for start, length in self.batches:
            yield from json.loads(os.pread(self.spool.file.fileno(), length, start))


def is_workbook(path: Path) -> bool:
    """By its content, since instruments save plain text as `.xls`."""
    with path.open("rb") as content:
        return content.read(4) in (ZIP, OLE)


def read_sheets(path: Path, name: str, carry_on: Callable[[], None]) -> list[Sheet]:
    spool = Spool()
    command = [sys.executable, "-P", "-m", "core.tables.workbooks.converting", str(path), name]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(command, stdout=spool.file, stderr=subprocess.DEVNULL, env=environment) as converter:
        try:
            while converter.poll() is None:
                carry_on()
                with suppress(subprocess.TimeoutExpired):
                    converter.wait(0.2)
        finally:
            converter.kill()
    if converter.returncode:
        raise Refusal(f"{name} takes far more memory than a table of its size: is a cell filled far from the rest?")
    spool.file.seek(0)
    sheets, batches, start = [], [], 0
    for line in spool.file:
        if line.startswith(b"["):
            batches.append((start, len(line)))
        elif "refusal" in (said := json.loads(line)):
            raise Refusal(said["refusal"])
        else:
            sheets.append(Sheet(**said, spool=spool, batches=batches))
            batches = []
        start += len(line)
    return sheets
