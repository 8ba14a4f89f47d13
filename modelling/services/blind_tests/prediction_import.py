"""Seals predictions that a user made elsewhere."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from django import forms

from core import imports
from core.errors import Refusal
from core.imports import RowOutcome, Status
from core.names import named
from core.tables.choices import Choices
from core.tables.columns import Column, units
from core.tables.rows import Layout, Row
from core.tables.table import Table
from experiments.models import Assay
from experiments.services import assays
from experiments.services.quantities import EFFICIENCY_UNITS, look_like_fractions
from experiments.services.result_import import with_unit_of
from modelling.services.blind_tests import lifecycle
from modelling.services.blind_tests.user_predictions import PredictionSealer, UserPrediction
from registry.chemistry import submissions
from registry.models import Compound
from registry.services import lookup

# In the order in which they are trusted.
NAMING = (submissions.COMPOUND, *submissions.STRUCTURE_COLUMNS, submissions.CAS, submissions.NAME)


@imports.register
class PredictionImporter(imports.Importer[UserPrediction]):
    kind = "predictions"
    permission = "modelling.add_sealedprediction"
    columns: Sequence[Column] = (
        *NAMING,
        Column(
            "prediction",
            ("predicted", "predicted ie", "pred", "y pred", "ie"),
            EFFICIENCY_UNITS,
            needs_unit=look_like_fractions,
        ),
        Column("low", ("lower", "lower bound"), EFFICIENCY_UNITS, hinted_by=r"low\w*|min|lo"),
        Column("high", ("upper", "upper bound"), EFFICIENCY_UNITS, hinted_by=r"high\w*|upper|max|hi"),
    )
    needs = [["prediction"], [column.name for column in NAMING]]
    final_because = "A sealed prediction cannot be taken back: that is what makes the test blind."

    class Options(forms.Form):
        assay = forms.CharField(max_length=700, help_text="Its name.")
        round = forms.IntegerField(min_value=1, max_value=2**31 - 1, help_text="The blind test's number in the assay.")
        predictor = forms.CharField(max_length=100, help_text="A name for your method.")

    def __init__(self, options: dict[str, Any]) -> None:
        super().__init__(options)
        assay = assays.find(self.options["assay"])
        self.quantity = assay.quantity_label if assay else "IE (%)"
        if assay and not assay.measures_efficiency:
            own = units((assay.unit, 1)) if assay.unit else {}
            self.columns = [replace(one, units=own, needs_unit=None) if one.units else one for one in self.columns]

    def layout(self, table: Table, choices: Choices) -> Layout:
        return with_unit_of(super().layout(table, choices), "prediction", ["low", "high"])

    def plan(self, first_rows: Sequence[Row]) -> list[str]:
        return [f"Seals the predictions of {self.options['predictor']}. That cannot be undone."]

    def as_stored(self, row: Row, parsed: UserPrediction) -> dict[str, Any]:
        return {"Compound": _compound_in(row), self.quantity: parsed.value, "Low": parsed.low, "High": parsed.high}

    def about_unused(self, layout: Layout, table: Table) -> str:
        unused = layout.others(table.headings)
        return f"Not sealed, but kept in the file: {', '.join(unused[:20])}." if unused else ""

    def parse(self, row: Row) -> UserPrediction:
        value, low, high = map(row.quantity, ("prediction", "low", "high"))
        if value is None:
            raise Refusal("The row has no prediction.")
        return UserPrediction(value, low, high)

    @cached_property
    def sealer(self) -> PredictionSealer:
        assay = named(Assay, self.options["assay"])
        test = lifecycle.of_round(assay, self.options["round"])
        return PredictionSealer(test, self.options["predictor"])

    def write(self, batch: Sequence[tuple[Row, UserPrediction]]) -> Iterator[RowOutcome]:
        sealer = self.sealer
        for row, guess in batch:
            try:
                compound = _compound_in(row)
                yield RowOutcome(Status.NEW if sealer.put(compound, guess) else Status.EXISTING, "", compound.code)
            except Refusal as refusal:
                yield RowOutcome(Status.REJECTED, str(refusal))

    def finish(self) -> list[str]:
        self.sealer.close()
        return []


def _compound_in(row: Row) -> Compound:
    if not (text := next(filter(None, (row.given(column.name) for column in NAMING)), "")):
        raise Refusal("The row names no compound.")
    return lookup.compound(text)
