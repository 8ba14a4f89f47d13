"""Seals predictions that a user made elsewhere."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from django import forms

from core import imports
from core.errors import Refusal
from core.imports import RowOutcome, Status
from core.names import named
from core.tables.columns import Column
from core.tables.rows import Row
from experiments.models import Assay
from experiments.services.result_import import PERCENT
from modelling.services.sealing import Envelope, Guess
from registry.chemistry import submissions
from registry.services import lookup

# In the order in which they are trusted.
NAMING = (submissions.COMPOUND, *submissions.STRUCTURE_COLUMNS, submissions.CAS, submissions.NAME)


@imports.register
class PredictionImporter(imports.Importer[Guess]):
    kind = "predictions"
    permission = "modelling.add_sealedprediction"
    columns = (
        *NAMING,
        Column("prediction", ("predicted", "predicted ie", "pred", "y pred", "ie"), PERCENT, required=True),
        Column("low", ("lower", "lower bound"), PERCENT),
        Column("high", ("upper", "upper bound"), PERCENT),
    )
    one_of = [column.name for column in NAMING]
    takes_other_columns = False

    class Options(forms.Form):
        assay = forms.CharField(max_length=700, help_text="Its name.")
        round = forms.IntegerField(min_value=1, max_value=2**31 - 1, help_text="The blind test's number in the assay.")
        predictor = forms.CharField(max_length=100, help_text="A name for your method.")

    def parse(self, row: Row) -> Guess:
        value, low, high = map(row.quantity, ("prediction", "low", "high"))
        if value is None:
            raise Refusal("The row has no prediction.")
        return Guess(value, low, high)

    @cached_property
    def envelope(self) -> Envelope:
        assay = named(Assay, self.options["assay"])
        if (test := assay.blind_tests.filter(round=self.options["round"]).first()) is None:
            raise Refusal(f"{assay} has no blind test {self.options['round']}.")
        return Envelope(test, self.options["predictor"])

    def write(self, batch: Sequence[tuple[Row, Guess]]) -> Iterator[RowOutcome]:
        envelope = self.envelope
        for row, guess in batch:
            try:
                if not (text := next(filter(None, (row.given(column.name) for column in NAMING)), "")):
                    raise Refusal("The row names no compound.")
                compound = lookup.compound(text)
                yield RowOutcome(Status.NEW if envelope.put(compound, guess) else Status.EXISTING, "", compound.code)
            except Refusal as refusal:
                yield RowOutcome(Status.REJECTED, str(refusal))

    def finish(self) -> list[str]:
        self.envelope.close()
        return []
