"""Reads the reactions that users ask a model about, typed or in a file. Nothing is registered."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from core.errors import Refusal
from core.progress import SILENT, Progress
from core.tables.reading import Wanted
from core.tables.rows import Layout, Row, rows
from core.tables.source import Source
from experiments.models.reactions import REACTION_RANGES
from experiments.services import reaction_columns
from experiments.services.reaction_columns import COLUMNS, Conditions
from modelling.models import TrainedModel
from modelling.services import learnt_solvents, reaction_predicting
from modelling.services.predicting import Prediction
from modelling.services.reaction_predicting import Query
from registry.chemistry.reactions.files import read_reactions
from registry.chemistry.solvents import Directory, Share
from registry.services import reactions

MOST_WHILE_WAITING = 1000


def predict_typed(model: TrainedModel, asked: Sequence[Mapping[str, Any]]) -> list[Prediction]:
    """Each has `reaction`, `solvent` and `temperature_K`, and may have `fraction`."""
    if len(asked) > MOST_WHILE_WAITING:
        raise Refusal(f"{model} predicts {MOST_WHILE_WAITING:,} reactions at a time here: use the predict command.")
    known = learnt_solvents.directory(model)
    return list(_answers(model, ((one["reaction"], partial(_typed, known, **one)) for one in asked), SILENT))


def _typed(known: Directory, reaction: str, solvent: str, temperature_K: float, fraction: float | None = None) -> Query:
    REACTION_RANGES["temperature_K"].check(temperature_K)
    medium = known.read(solvent, None if fraction is None else Share(fraction))
    return Query(reactions.drawn(reaction), Conditions(medium, temperature_K, medium.remark))


def predict_file(model: TrainedModel, source: Source, progress: Progress) -> Iterator[Prediction]:
    table = read_reactions(source, Wanted(COLUMNS, [["reaction"]], None))
    layout, known = Layout.settled(table, COLUMNS, source.choices), learnt_solvents.directory(model)
    if missing := [name for name in ("reaction", "solvent", "temperature") if name not in layout.matches]:
        raise Refusal(f"{source.name} has no column headed {missing[0]}, which a model of reactions needs.")
    asked = ((row.text("reaction"), partial(_in_row, known, row)) for row in rows(table, layout))
    return _answers(model, asked, progress)


def _in_row(known: Directory, row: Row) -> Query:
    if row.fault:
        raise Refusal(row.fault)
    return Query(reactions.drawn(reaction_columns.reaction_in(row)), reaction_columns.conditions_in(row, known))


def _answers(
    model: TrainedModel, asked: Iterable[tuple[str, Callable[[], Query]]], progress: Progress
) -> Iterator[Prediction]:
    """One for each, in order: a prediction, or why there is none."""
    read: list[Query | Prediction] = []
    for text, query in asked:
        try:
            read.append(query())
        except Refusal as refusal:
            read.append(Prediction("" if "\n" in text else text, message=str(refusal)))
    answers = reaction_predicting.predict(model, [one for one in read if isinstance(one, Query)], progress)
    return (next(answers) if isinstance(one, Query) else one for one in read)
