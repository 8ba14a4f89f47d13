"""Imports descriptors that another program computed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from django import forms
from django.core.validators import RegexValidator

from core import imports
from core.errors import Refusal
from core.imports import RowOutcome, Status
from core.tables import values
from core.tables.choices import Choices
from core.tables.columns import Column, Match
from core.tables.rows import Layout, Row
from core.tables.table import Table
from modelling.models import DescriptorTable, ImportedValues
from modelling.science.descriptors.families import FAMILIES, POOLS
from modelling.science.validation import leaks
from registry.chemistry import identifiers
from registry.services import naming

# Dragon and alvaDesc number their rows, and Dragon writes −999 for a missing value.
ROW_NUMBER = Column("row number", ("no", "nr", "mol id", "id", "index", "column 1"))
DRAGON_MISSING = -999
_VALUE = Column("value")
# What Mordred, PaDEL and spreadsheets write where a descriptor could not be computed.
_FAILED = re.compile(r"(?i)^[-+]?(inf|infinity|∞)$|^#|^\?$|error|invalid|missing|division|overflow|failed|\w \(.+\)$")


def _is_text(cells: Sequence[str]) -> bool:
    return bool(cells) and all(cell[0].isalpha() and not _FAILED.search(cell) for cell in cells)


@imports.register
class DescriptorImporter(imports.Importer[np.ndarray]):
    kind = "descriptors"
    permission = "modelling.add_descriptortable"
    columns = (*naming.COLUMNS, ROW_NUMBER)
    needs = [[column.name for column in naming.COLUMNS]]
    sheets_told_apart_by = None

    class Options(forms.Form):
        table = forms.CharField(
            max_length=100,
            validators=[RegexValidator(r"[:+]", "It cannot contain : or +.", inverse_match=True)],
            help_text="A name, such as alvaDesc. An existing table gains the file's compounds.",
        )

    def layout(self, table: Table, choices: Choices) -> Layout:
        layout = super().layout(table, choices)
        self.missing: Counter[str] = Counter()
        self.targets = [heading for heading in table.headings if leaks.named_like_target(heading)]
        self.headings = [
            heading for heading in layout.others(table.headings) if heading not in (*self.targets, *choices.ignored)
        ]
        self.texts = [heading for heading in self.headings if _is_text(table.filled(heading))]
        self.headings = [heading for heading in self.headings if heading not in self.texts]
        return layout

    def check(self, layout: Layout) -> None:
        super().check(layout)
        if not self.headings:
            raise Refusal("The file has no columns of descriptors.")
        if self.options["table"].lower() in (*POOLS, *FAMILIES):
            raise Refusal(f"'{self.options['table']}' names descriptors that Eudio computes: choose another name.")

    def parse(self, row: Row) -> np.ndarray:
        def value(heading: str) -> float:
            text = row.cells.get(heading, "")
            if text.lower() in values.MISSING:
                return np.nan
            try:
                number, _ = row.measure(Match(_VALUE, heading))
            except Refusal:
                if not _FAILED.search(text):
                    raise
                self.missing[heading] += 1
                return np.nan
            return np.nan if number == DRAGON_MISSING else number

        return np.array([value(heading) for heading in self.headings])

    def plan(self, first_rows: Sequence[Row]) -> list[str]:
        known = DescriptorTable.objects.filter(name__iexact=self.options["table"]).first()
        action = f"Extends the table {known}" if known else f"Creates the table {self.options['table']}"
        return [f"{action}, with {len(self.headings):,} descriptors."]

    def as_stored(self, row: Row, parsed: np.ndarray) -> dict[str, Any]:
        first = zip(self.headings[:10], parsed.tolist(), strict=False)
        return {
            "Compound": naming.describe(row)[0],
            **{name: "missing" if np.isnan(one) else one for name, one in first},
        }

    def about_unused(self, layout: Layout, table: Table) -> str:
        left_out = {"the target": self.targets, "text": self.texts}
        return " ".join(
            f"Left out, as {what}: {', '.join(headings)}." for what, headings in left_out.items() if headings
        )

    @cached_property
    def table(self) -> DescriptorTable:
        name = self.options["table"]
        table, _ = DescriptorTable.objects.get_or_create(
            name__iexact=name, defaults={"name": name, "columns": self.headings}
        )
        if differing := sorted(set(table.columns) ^ set(self.headings)):
            raise Refusal(f"The table {table} has other columns than the file ({differing[0]}): use a new name.")
        return table

    def write(self, batch: Sequence[tuple[Row, np.ndarray]]) -> Iterator[RowOutcome]:
        finder = naming.BatchFinder()
        place_of = {heading: place for place, heading in enumerate(self.headings)}
        order = [place_of[column] for column in self.table.columns]
        for row, numbers in batch:
            try:
                compound_id = finder.solute(row)[0].id
                content = numbers[order].astype("<f8").tobytes()
                stored, is_new = ImportedValues.objects.get_or_create(
                    table=self.table, compound_id=compound_id, defaults={"content": content}
                )
                if bytes(stored.content) != content:
                    raise Refusal(f"The table {self.table} already has other values for this compound.")
                yield RowOutcome(Status.NEW if is_new else Status.EXISTING, compound=identifiers.code(compound_id))
            except Refusal as refusal:
                yield RowOutcome(Status.REJECTED, str(refusal))

    def finish(self) -> list[str]:
        failed = f"Taken as missing, since they are errors or infinite: {self.missing.total():,} values"
        return [f"{failed} of {', '.join(list(self.missing)[:20])}."] if self.missing else []
