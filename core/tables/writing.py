"""Writes tables in which users' text stays text."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from core.errors import Refusal

XLSX_ROWS = 1_048_575
# What a spreadsheet would run as a formula, with any guards that it already has. A plain number is harmless.
_FORMULA = re.compile(r"(?![-+][\d.]+(?:[eE][-+]?\d+)?\Z)'*[-=+@\t\r]")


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


def write_xlsx(file: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Eudio")

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        # A text cell needs no guard, but text that looks guarded would lose its apostrophe when read back.
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", guard(value) if value.startswith("'") else value))
        text.data_type = "s"
        return text

    sheet.append([cell(heading) for heading in header])
    for count, row in enumerate(rows, 1):
        if count > XLSX_ROWS:
            raise Refusal(f"A worksheet holds {XLSX_ROWS:,} rows at most: export as CSV.")
        sheet.append([cell(value) for value in row])
    workbook.save(file)
