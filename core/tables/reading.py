"""Finds the table in a text file or a workbook: its sheets, its separator and its header."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice, zip_longest
from statistics import median

from core.errors import Refusal
from core.tables import limits, matching
from core.tables.choices import SEPARATORS, Choices, Doubt
from core.tables.columns import Column, count_known, is_unit_like
from core.tables.source import Source
from core.tables.table import Record, Table
from core.tables.workbooks.sheets import Sheet
from core.tables.writing import unguard

HEADER_WITHIN_ROWS = 50
HEADER_WITHIN_LINES = 5000
# A blank line that follows every file. It lands inside a cell only if a quote was left open.
END_OF_FILE = "\x1c"
_NUMBER = re.compile(r"[-+−]?[\d.,]+%?")

csv.field_size_limit(limits.LONGEST_RECORD)

# A row's number in the spreadsheet, and its cells.
Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Wanted:
    """What the table that is looked for is like."""

    columns: Sequence[Column]
    # It has a column of each of these groups.
    needs: Sequence[Sequence[str]] = ()
    # Several sheets load together if they have one of these columns. None says that they always may.
    sheets_told_apart_by: Sequence[str] | None = ()
    # The headings of files that the user has made choices for.
    familiar: Collection[tuple[str, ...]] = ()

    def missing(self, found: Collection[str]) -> Sequence[str]:
        return next((group for group in self.needs if not set(group) & set(found)), ())


@dataclass(frozen=True)
class _Candidate:
    """One sheet, or the text as one separator divides it."""

    lines: Callable[[], Iterator[Line]]
    top: list[Line]
    wanted: Wanted
    choices: Choices
    separator: str = ""
    sheet: Sheet | None = None

    @cached_property
    def header(self) -> Line:
        if (number := self.choices.header_row) is not None:
            return number, dict(self.top).get(number, [])
        return self.top[max(range(len(self.top)), key=self._rank_as_header)]

    def _rank_as_header(self, at: int) -> tuple[bool, bool, int, bool, int]:
        cells, below = self.top[at][1], [_width(cells) for _, cells in self.top[at + 1 :]]
        # A title block has pairs such as `Supplier, Acme`, which are narrower than the table.
        is_wide_enough = bool(below) and 2 * _width(cells) > median(below)
        has_no_numbers = not any(map(_NUMBER.fullmatch, cells))
        is_familiar = bool(self.wanted.familiar) and tuple(self._headings_of(self.top[at])) in self.wanted.familiar
        known = self._known(cells)
        return is_familiar, is_wide_enough and known > 0, known, has_no_numbers and is_wide_enough, -at

    def _known(self, cells: Sequence[str]) -> int:
        chosen = {*self.choices.columns.values(), *self.choices.ignored} - {""}
        return count_known(self.wanted.columns, cells) + 2 * len(chosen & {" ".join(cell.split()) for cell in cells})

    def _below(self, header: Line) -> list[Line]:
        return [line for line in self.top if line[0] > header[0]]

    def _units_below(self, header: Line) -> Line | None:
        """A row such as `, mM, g, mL`. A heading that is merged downwards stands in it too."""
        for line in self._below(header)[: 1 if header[0] else 0]:
            own = [cell for cell, above in zip_longest(line[1], header[1], fillvalue="") if cell and cell != above]
            if own and len(header[1]) > 1 and all(map(self._is_unit, own)):
                return line
        return None

    def _is_unit(self, cell: str) -> bool:
        is_known = cell == "-" or any(column.unit(cell) for column in self.wanted.columns)
        is_written_as_one = re.fullmatch(r"[(\[][^\d+\]]+[)\]]", cell) or ("/" in cell and is_unit_like(cell))
        return is_known or bool(is_written_as_one and len(cell) < 12)

    def _headings_of(self, header: Line) -> list[str]:
        cells, below = header[1], [cells for _, cells in self._below(header)]
        if self.sheet:
            width = self.sheet.width
        else:
            width = len(cells) if header[0] else max(map(len, below), default=0)
            while width and not any(row[width - 1 : width] not in ([], [""]) for row in (cells, *below)):
                width -= 1
        units = self._units_below(header)
        return _headings([*cells, *[""] * width][:width], units[1] if units else [])

    @cached_property
    def headings(self) -> list[str]:
        return self._headings_of(self.header)

    @cached_property
    def columns(self) -> dict[str, str]:
        return matching.by_headings(self.wanted.columns, self.headings, self.choices)

    @property
    def fits(self) -> bool:
        return bool(self._below(self.header)) and not self.wanted.missing(self.columns)

    @property
    def rank(self) -> tuple[bool, bool, int, bool, int]:
        cells = self.header[1] or self.top[0][1]
        alike = sum(len(other) == len(cells) for _, other in self.top)
        return tuple(self.headings) in self.wanted.familiar, self.fits, self._known(cells), len(cells) > 1, alike

    def records(self, name_the_sheet: bool) -> Iterator[Record]:
        headings, (last, _) = self.headings, self._units_below(self.header) or self.header
        place = f"Sheet {self.sheet.name}, row" if self.sheet and name_the_sheet else "Row"
        too_long = f"The row has more cells than the header: quote text that contains '{self.separator}'."
        for number, cells in self.lines():
            if number > last and cells != self.header[1]:  # files pasted together repeat it
                fault = too_long if any(cells[len(headings) :]) else ""
                yield Record(dict(zip(headings, cells, strict=False)), f"{place} {number}", fault)


def _width(cells: Sequence[str]) -> int:
    """A title that is merged across the table counts once."""
    return len({cell if cell[0].isalpha() else at for at, cell in enumerate(cells) if cell})


def read_table(source: Source, wanted: Wanted) -> Table:
    """The header is the early row with the most known headings, unless the user says which it is."""
    if source.choices.sheets and not source.is_workbook:
        raise Refusal(f"{source.name} is not a workbook, so it has no sheets.")
    candidates = [one for one in (_sheets if source.is_workbook else _separations)(source, wanted) if one.top]
    if not candidates:
        raise Refusal(f"{source.name} is empty, or starts with more than {HEADER_WITHIN_LINES:,} empty lines.")
    best = max(candidates, key=lambda one: one.rank)
    if not best.headings or (best.header[0] and not best.header[1]):
        raise Refusal(f"Row {best.header[0]} of {source.name} is empty, so it cannot be the header.")
    if max(len(one.headings) for one in candidates) > limits.MOST_COLUMNS:
        raise Refusal(f"{source.name} has more than {limits.MOST_COLUMNS:,} columns.")
    if source.is_workbook:
        return _workbook_table(source, wanted, best, candidates)
    return Table(best.headings, partial(best.records, False), best.separator, best.header[0])


def _workbook_table(source: Source, wanted: Wanted, best: _Candidate, candidates: list[_Candidate]) -> Table:
    used = [one for one in candidates if one.fits or one is best or source.choices.sheets]
    names = [one.sheet.name for one in used if one.sheet]
    is_alike = all(one.columns == best.columns for one in used)
    apart_by = wanted.sheets_told_apart_by
    is_safe = source.choices.sheets or apart_by is None or set(apart_by) & set(best.columns)
    doubts = []
    if len(used) > 1 and not (is_alike and is_safe):
        why = "nothing in their rows tells them apart" if is_alike else "their headings differ: load one at a time"
        doubts = [
            Doubt(
                f"Which of the sheets {', '.join(names)} shall load? Each has a table, and {why}.", [("sheet", "NAME")]
            )
        ]
        used, names = used[:1], names[:1]
    if fault := next((one.sheet.fault for one in used if one.sheet and one.sheet.fault), ""):
        raise Refusal(fault)
    others = [
        f"{one.name} (hidden)" if one.hidden else one.name
        for one in source.sheets
        if one.width and one.name not in names
    ]
    return Table(
        list(dict.fromkeys(heading for one in used for heading in one.headings)),
        lambda: chain.from_iterable(one.records(len(used) > 1) for one in used),
        header_row=used[0].header[0],
        sheets=names,
        remarks=[f"Sheets that were not read: {', '.join(others[:20])}."] if others and not doubts else [],
        doubts=doubts,
    )


def _headings(header: Sequence[str], units: Sequence[str]) -> list[str]:
    """All different, and each with its unit."""
    seen: Counter[str] = Counter()
    headings = []
    for position, (cell, unit) in enumerate(zip_longest(header, units[: len(header)], fillvalue=""), 1):
        heading = " ".join(cell.split()) or f"column {position}"
        unit = "" if unit == cell else unit.strip("()[]/ ").removeprefix("-")
        if unit and not heading.rstrip(")]").endswith(tuple(f"{mark}{unit}" for mark in " _([/")):
            heading += f" ({unit})"
        seen[heading] += 1
        headings.append(heading if seen[heading] == 1 else f"{heading} #{seen[heading]}")
    return headings


def _trim(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).replace("\N{NO-BREAK SPACE}", " ")
    # A molfile's first line is its title, which may be blank.
    return cell.rstrip() if "\nM  END" in cell else unguard(cell.lstrip()).strip()


def _top(lines: Iterable[Line], choices: Choices) -> list[Line]:
    """Where the header may be. A wrong separator makes quotes seem open, and then the rows before that must do."""
    found: list[Line] = []
    with suppress(csv.Error):
        for line in islice((line for line in lines if line[0] >= (choices.header_row or 0)), HEADER_WITHIN_ROWS):
            found.append(line)
    return found


def _split(lines: Iterable[str], separator: str) -> Iterator[Line]:
    reader = csv.reader(chain(lines, [END_OF_FILE]), delimiter=separator, skipinitialspace=True)
    number, start = 0, 1
    try:
        for number, row in enumerate(reader, 1):
            if row and row[-1].endswith(END_OF_FILE) and reader.line_num > start:
                number -= 1
                raise csv.Error
            if any(row) and any(cells := [_trim(cell) for cell in row]):
                yield number, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(number + 1) from error


def _separations(source: Source, wanted: Wanted) -> Iterator[_Candidate]:
    def lines(separator: str) -> Iterator[Line]:
        try:
            yield from _split(source.lines(), separator)
        except csv.Error as error:
            raise Refusal(f"{source.name} cannot be read from row {error} on: is a quote left open?") from error

    choices = source.choices
    for separator in [choices.separator] if choices.separator else SEPARATORS.values():
        first_lines = islice(source.lines(), HEADER_WITHIN_LINES + (choices.header_row or 0))
        top = _top(_split(first_lines, separator), choices)
        yield _Candidate(partial(lines, separator), top, wanted, choices, separator)


def _sheets(source: Source, wanted: Wanted) -> Iterator[_Candidate]:
    def lines(sheet: Sheet) -> Iterator[Line]:
        for number, row in sheet.rows():
            if number % 10_000 == 0:
                source.carry_on()
            if any(cells := [_trim(cell) for cell in row]):
                yield number, cells

    by_name = {sheet.name.casefold(): sheet for sheet in source.sheets}
    for name in source.choices.sheets:
        if name.casefold() not in by_name:
            listed = ", ".join(sheet.name for sheet in source.sheets)
            raise Refusal(f"{source.name} has no sheet '{name}' (it has: {listed}).")
    chosen = dict.fromkeys(name.casefold() for name in source.choices.sheets)
    for sheet in [by_name[name] for name in chosen] or [sheet for sheet in source.sheets if not sheet.hidden]:
        choices = source.choices
        yield _Candidate(partial(lines, sheet), _top(lines(sheet), choices), wanted, choices, sheet=sheet)
