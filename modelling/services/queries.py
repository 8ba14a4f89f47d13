"""Reads what users ask a model about, typed or in a file. Nothing is registered."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from core.errors import Refusal
from core.progress import SILENT, Progress
from core.tables.reading import Wanted
from core.tables.rows import Layout, Row, rows
from core.tables.source import Source
from experiments.models.assays import CONCENTRATION, Assay
from experiments.services import doses
from modelling.models import TrainedModel
from modelling.services import features, predicting, reaction_queries
from modelling.services.computing import Store
from modelling.services.predicting import Prediction, Query
from registry.chemistry import submissions, substances
from registry.chemistry.files import read_structures
from registry.chemistry.substances import Parent
from registry.models import Compound
from registry.services import lookup, naming, registration

HEADER = ("row", "smiles", "prediction", "low", "high", "in_domain", "message", "neighbours", "influences")
# A list to predict has many numbers of its own, so only a heading's words and unit raise a doubt.
COLUMNS = (*naming.COLUMNS, replace(doses.CONCENTRATION, looks_like=None, hinted_by=r"\w*conc\w*|\w*konz\w*|molarity"))


def predict_texts(model: TrainedModel, texts: Sequence[str], concentration_m: float | None = None) -> list[Prediction]:
    """For structures, or the names and ids of registered compounds. One that is neither gets a message."""
    model.assay.require(Assay.Kind.COMPOUNDS)
    if len(texts) > (most := _most_while_waiting(model)):
        raise Refusal(f"{model} predicts {most:,} compounds at a time here: use the predict command for more.")
    CONCENTRATION.check(concentration_m)

    def query(text: str) -> Query | Prediction:
        try:
            return Query(_parent_of(text), concentration_m)
        except Refusal as refusal:
            return Prediction(text, message=str(refusal))

    return _predict_where_possible(model, [query(text) for text in texts], SILENT)


def _most_while_waiting(model: TrainedModel) -> int:
    """As many as take about a minute if none has been computed before."""
    typical_s = Store(list(features.method_versions(model.descriptors))).typical_s
    return min(10_000, max(1, round(60 / typical_s))) if typical_s else 10_000


def predict_file(model: TrainedModel, source: Source, progress: Progress) -> Iterator[tuple[Any, ...]]:
    """The lines below HEADER."""
    answer = reaction_queries.predict_file if model.assay.of_reactions else _predict_compounds
    for number, one in enumerate(answer(model, source, progress), 1):
        reasons = ("; ".join(map(str, listed)) for listed in (one.neighbours, one.influences))
        yield number, one.smiles, one.prediction, one.low, one.high, one.in_domain, one.message, *reasons


def _predict_compounds(model: TrainedModel, source: Source, progress: Progress) -> Iterator[Prediction]:
    table = read_structures(source, Wanted(COLUMNS, [[column.name for column in naming.COLUMNS]], None))
    layout = Layout.settled(table, COLUMNS, source.choices)
    if not any(column.name in layout.matches for column in naming.COLUMNS):
        raise Refusal(f"{source.name} has no column headed smiles, molfile, inchi, name or compound.")
    return iter(_predict_where_possible(model, list(map(_query, rows(table, layout))), progress))


def _query(row: Row) -> Query | Prediction:
    try:
        parent, dose = _parent_in(row), doses.given_in(row)
        query = Query(
            parent, doses.molar(dose, naming.describe(row)[1] if isinstance(dose, doses.GramsPerLitre) else None)
        )
        CONCENTRATION.check(query.concentration_m)
    except Refusal as refusal:
        return Prediction(row.text("smiles"), message=str(refusal))
    return query


def _parent_in(row: Row) -> str:
    if row.fault:
        raise Refusal(row.fault)
    if submissions.structure_column(row):
        return _as_registered(submissions.substance_of(row).parent)
    if text := row.given("compound") or row.given("cas") or row.given("name") or row.given("iupac"):
        return _parent_of(text)
    raise Refusal("The row has no structure.")


def _as_registered(parent: Parent) -> str:
    """A registered compound gets one prediction, whichever tautomer is drawn."""
    (known,) = registration.find([parent])
    return Compound.objects.values_list("smiles", flat=True).get(id=known) if known else parent.smiles


def _parent_of(text: str) -> str:
    try:
        return lookup.compound(text).smiles
    except Refusal as unknown:
        try:
            return substances.analyse(text).parent.smiles
        except Refusal as invalid:
            raise invalid if lookup.looks_like_structure(text) else unknown from None


def _predict_where_possible(
    model: TrainedModel, queries: Sequence[Query | Prediction], progress: Progress
) -> list[Prediction]:
    answers = iter(predicting.predict(model, [query for query in queries if isinstance(query, Query)], progress))
    return [next(answers) if isinstance(query, Query) else query for query in queries]
