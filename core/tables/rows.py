"""A table's records, seen through the columns that were matched."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from core.errors import Refusal
from core.tables import matching, values
from core.tables.choices import Choices, Doubt, require_none
from core.tables.columns import Column, Match, Unit
from core.tables.table import Table


@dataclass(frozen=True)
class Layout:
    matches: Mapping[str, Match]
    decimal_marks: Mapping[str, str] = field(default_factory=dict)
    day_first: bool | None = None
    # A program writes `NA` for an empty cell. A person who types it into a page means something.
    typed: bool = False
    doubts: Sequence[Doubt] = ()

    @classmethod
    def of(cls, table: Table, columns: Sequence[Column], choices: Choices) -> "Layout":
        matches, doubts = matching.match(columns, table.headings, choices, table.filled)
        by_heading = {heading: set(table.filled(heading)) for heading in table.headings}
        everything = set().union(*by_heading.values())
        # A column shows its own mark, or else has the file's. A workbook's numbers always arrive with a point.
        usual = values.decimal_mark(everything)
        marks = {heading: values.decimal_mark(cells) or usual for heading, cells in by_heading.items()}
        return cls(
            matches, marks if table.separator else {}, values.day_first(everything), doubts=[*table.doubts, *doubts]
        )

    @classmethod
    def settled(cls, table: Table, columns: Sequence[Column], choices: Choices) -> "Layout":
        """For a caller that has no page on which to ask."""
        layout = cls.of(table, columns, choices)
        require_none(layout.doubts)
        return layout

    @cached_property
    def _taken(self) -> set[str]:
        return {heading for found in self.matches.values() for heading in (found.heading, found.unit_heading)}

    def others(self, headings: Iterable[str]) -> list[str]:
        """The headings that no column took."""
        return [heading for heading in headings if heading not in self._taken]


@dataclass(frozen=True)
class Row:
    # Among the data records, from 1.
    number: int
    cells: Mapping[str, str]
    layout: Layout
    # Where a person finds it, such as `Row 7`.
    place: str = ""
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
        return self.measure(self.layout.matches[column])[0] if self.given(column) else None

    def measure(self, found: Match) -> tuple[float, Unit | None]:
        """The converted number, and the unit that it was given in, if any."""
        text = self.cells[found.heading]
        try:
            value, named = values.number(text, self.layout.decimal_marks.get(found.heading, ""))
        except Refusal as refusal:
            raise Refusal(f"{found.heading}: {refusal}.") from None
        if found.unit_heading and not named:
            named = self.cells.get(found.unit_heading, "")
            if not (named or found.unit):
                raise Refusal(f"{found.heading}: '{text}' has no unit under '{found.unit_heading}'.")
            text = f"{text} {named}"
        unit = found.column.unit(named) if named else found.unit
        if named and not unit:
            listed = ", ".join(found.column.unit_names)
            raise Refusal(f"{found.heading}: '{text}' is not a number{listed and f' in {listed}'}.")
        return unit.convert(value) if unit else value, unit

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
        yield Row(number, record.cells, layout, record.place, record.fault)


def first_rows(table: Table, layout: Layout) -> list[Row]:
    return [Row(at, record.cells, layout, record.place, record.fault) for at, record in enumerate(table.sample, 1)]
