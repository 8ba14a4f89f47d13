"""A table's records, seen through the columns that were matched."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice

from core.errors import Refusal
from core.tables import values
from core.tables.columns import Column, Match, match
from core.tables.reading import Table

STYLE_SAMPLE_ROWS = 2000


@dataclass(frozen=True)
class Layout:
    matches: Mapping[str, Match]
    decimal_marks: Mapping[str, str] = field(default_factory=dict)
    day_first: bool | None = None
    # A program writes `NA` for an empty cell. A person who types it into a page means something.
    typed: bool = False

    @classmethod
    def of(cls, table: Table, columns: Sequence[Column], chosen: Mapping[str, str]) -> "Layout":
        matches = match(columns, table.headings, chosen)
        sample = [record.cells for record in islice(table.records(), STYLE_SAMPLE_ROWS)]
        by_heading = {heading: {cells.get(heading, "") for cells in sample} for heading in table.headings}
        everything = set().union(*by_heading.values())
        # A column shows its own mark, or else has the file's. A workbook's numbers always arrive with a point.
        usual = values.decimal_mark(everything)
        marks = {heading: values.decimal_mark(cells) or usual for heading, cells in by_heading.items()}
        return cls(matches, marks if table.separator else {}, values.day_first(everything))

    def others(self, headings: Iterable[str]) -> list[str]:
        """Those that no column took."""
        taken = {found.heading for found in self.matches.values()}
        return [heading for heading in headings if heading not in taken]


@dataclass(frozen=True)
class Row:
    number: int
    cells: Mapping[str, str]
    layout: Layout
    fault: str = ""

    def text(self, column: str) -> str:
        found = self.layout.matches.get(column)
        return self.cells.get(found.heading, "") if found else ""

    def given(self, column: str) -> str:
        """The text, unless it says that there is no value."""
        if column not in self.layout.matches:
            return ""
        text = self.text(column)
        return "" if text.lower() in (values.DASHES if self.layout.typed else values.MISSING) else text

    def quantity(self, column: str) -> float | None:
        """The number in Eudio's unit, whether the heading or the cell names another."""
        return self.read_quantity(self.layout.matches[column]) if self.given(column) else None

    def read_quantity(self, found: Match) -> float:
        text = self.cells[found.heading]
        try:
            value, unit = values.number(text, self.layout.decimal_marks.get(found.heading, ""))
        except Refusal as refusal:
            raise Refusal(f"{found.heading}: {refusal}.") from None
        factor = found.column.factor(unit) if unit else found.factor
        if factor is None:
            units = " or ".join(found.column.units)
            raise Refusal(f"{found.heading}: '{text}' is not a number{units and f' in {units}'}.")
        # Rounded, so that 50 mM is the very number that 0.05 M is.
        return value if factor == 1 else float(f"{value * factor:.12g}")

    def day(self, column: str) -> date | None:
        try:
            return values.day(self.text(column), self.layout.day_first) if self.given(column) else None
        except Refusal as refusal:
            raise Refusal(f"{self.layout.matches[column].heading}: {refusal}.") from None

    def seen_as(self, only: Match) -> "Row":
        return replace(self, layout=replace(self.layout, matches={only.column.name: only}))

    def extra(self) -> dict[str, str]:
        """The filled cells that no column took."""
        return {heading: self.cells[heading] for heading in self.layout.others(self.cells) if self.cells[heading]}


def rows(table: Table, layout: Layout) -> Iterator[Row]:
    for number, record in enumerate(table.records(), 1):
        yield Row(number, record.cells, layout, record.fault)
