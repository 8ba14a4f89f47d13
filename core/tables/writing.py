"""Writes tables in which users' text stays text."""

import csv
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from core.parallel import batched

XLSX_ROWS = 1_048_575
# What a spreadsheet would run as a formula, with any guards that it already has. A plain number is harmless.
_FORMULA = re.compile(r"(?![-+][\d.]+(?:[eE][-+]?\d+)?\Z)['\s]*[-=+@\t\r]")


def guard(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text


class _Echo:
    def write(self, line: str) -> str:
        return line


def csv_line(row: Iterable[Any]) -> str:
    return str(csv.writer(_Echo(), lineterminator="\n").writerow([_csv_cell(value) for value in row]))


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    yield csv_line(header)
    yield from map(csv_line, rows)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return guard(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if value != value else f"{value + 0:.10g}"
    return value


def encoded(pieces: Iterable[str]) -> Iterator[bytes]:
    return ("".join(batch).encode() for batch in batched(pieces, 500))


def table_bytes(file_type: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    if file_type == "csv":
        yield from encoded(csv_lines(header, rows))
        return
    with tempfile.TemporaryFile() as file:
        _write_xlsx(file, header, rows)
        file.seek(0)
        yield from iter(lambda: file.read(1 << 20), b"")


def _write_xlsx(file: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet: Any = workbook.create_sheet()

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        # A text cell needs no guard, but text that looks guarded would lose its apostrophe when read back.
        text = WriteOnlyCell(
            sheet, ILLEGAL_CHARACTERS_RE.sub("", guard(value) if value.lstrip().startswith("'") else value)
        )
        text.data_type = "s"
        return text

    sheet.append([cell(heading) for heading in header])
    for count, row in enumerate(rows):
        if count and count % XLSX_ROWS == 0:  # all that a sheet holds
            sheet = workbook.create_sheet()
            sheet.append([cell(heading) for heading in header])
        sheet.append([cell(value) for value in row])
    workbook.save(file)
