"""Predicts with a stored model, for queries that are typed or in a file. Nothing is registered."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import tee
from typing import Any

from safetensors.numpy import load

from core.errors import Refusal
from core.progress import SILENT, Progress
from core.tables.choices import Choices
from core.tables.rows import Layout, Row, rows
from core.tables.source import Source
from core.tables.table import Record, Table
from modelling import kinds
from modelling.kinds.base import Prediction
from modelling.models import TrainedModel
from modelling.science.validation import recipes
from modelling.services.training import methods

HEADER = (
    *("row", "smiles", "prediction", "low", "high", "in_domain", "message"),
    *("neighbours", "influences", "known_results"),
)


def learner_of(model: TrainedModel) -> Any:
    methods.require_unchanged(model)
    return recipes.learner(model.learner, **model.parameters).restore(load(bytes(model.weights)))


def predict(model: TrainedModel, queries: Sequence[Any], progress: Progress = SILENT) -> list[Prediction]:
    """The queries are those of the model's kind."""
    return list(kinds.of(model.assay).predict(model, learner_of(model), queries, progress))


def predict_typed(model: TrainedModel, asked: Sequence[tuple[str, Mapping[str, Any]]]) -> list[Prediction]:
    """Each is a compound or a reaction, with the values of its kind's `conditions_form`."""
    kind = kinds.of(model.assay)
    if len(asked) > (most := kind.most_while_waiting(model)):
        raise Refusal(f"{model} predicts {most:,} {kind.name} at a time here: use the predict command for more.")
    for conditions in {tuple(conditions.items()) for _, conditions in asked}:
        kind.check_typed(model, dict(conditions))
    subject = kind.queries.columns[0].name
    records = [
        Record({subject: text, **{name: str(value) for name, value in conditions.items() if value is not None}}, "")
        for text, conditions in asked
    ]
    table = Table([subject, *kind.conditions_form.base_fields], lambda: iter(records))
    return _predict_table(model, table, Choices(), SILENT)


def predict_file(model: TrainedModel, source: Source, progress: Progress) -> Iterator[tuple[Any, ...]]:
    """A line for each row of the file, with the columns of HEADER."""
    table = kinds.of(model.assay).read(source)
    return lines(_predict_table(model, table, source.choices, progress))


def lines(predictions: Sequence[Prediction]) -> Iterator[tuple[Any, ...]]:
    for number, one in enumerate(predictions, 1):
        reasons = ("; ".join(map(str, listed)) for listed in (one.neighbours, one.influences, one.known_results))
        yield number, one.smiles, one.prediction, one.low, one.high, one.in_domain, one.message, *reasons


def _predict_table(model: TrainedModel, table: Table, choices: Choices, progress: Progress) -> list[Prediction]:
    """A row that cannot be read gets its reason in place of a prediction."""
    kind = kinds.of(model.assay)
    layout = Layout.settled(table, kind.queries.columns, choices)
    if missing := kind.queries.missing(layout.matches):
        raise Refusal(f"The file has no column headed {' or '.join(missing)}, which a model of {kind.name} needs.")

    def refused(row: Row, refusal: Refusal) -> Prediction:
        text = row.text("smiles") or row.text(kind.queries.columns[0].name)
        return Prediction("" if "\n" in text else text, message=str(refusal))

    given, parsed = tee(rows(table, layout))
    read = [
        refused(row, one) if isinstance(one, Refusal) else one
        for row, one in zip(given, kind.parse(model, parsed), strict=True)
    ]
    answers = iter(predict(model, [one for one in read if not isinstance(one, Prediction)], progress))
    return [one if isinstance(one, Prediction) else next(answers) for one in read]
