from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
from safetensors.numpy import load

from core.errors import Refusal
from core.progress import SILENT, Progress
from core.tables.reading import Source
from core.tables.rows import Layout, Row, rows
from experiments.models.assays import CONCENTRATION
from experiments.services import run_columns
from modelling.learners import recipes
from modelling.models import TrainedModel
from modelling.services import features
from modelling.services.computing import Store
from modelling.validation.scores import HIGHEST_IE
from registry.chemistry import structures, submissions, substances
from registry.chemistry.files import read_structures
from registry.chemistry.substances import Parent
from registry.models import Compound
from registry.services import lookup, naming, registration

HEADER = ("row", "smiles", "prediction", "low", "high", "in_domain", "message")
COLUMNS = (*naming.COLUMNS, run_columns.CONCENTRATION)
# How far past the training compounds a descriptor may lie, as a share of their range.
MARGIN = 0.1


@dataclass(frozen=True)
class Prediction:
    smiles: str
    prediction: float | None = None
    low: float | None = None
    high: float | None = None
    in_domain: bool | None = None
    message: str = ""


def predict(model: TrainedModel, parents: Sequence[str], progress: Progress = SILENT) -> list[Prediction]:
    """For the SMILES of parents, at the concentration that the model was trained for."""
    names = model.feature_set.descriptors
    table = features.matrix(
        parents, names, progress.part(0, 0.9, f"Computing the descriptors of {len(parents):,} compounds")
    )
    arrays = load(bytes(model.weights))
    lowest, highest = arrays.pop("lowest_seen"), arrays.pop("highest_seen")
    defined = np.isfinite(table.values)
    values = np.full(len(parents), np.nan)
    learner = recipes.learner(model.learner, **model.parameters).restore(arrays)
    values[defined.all(axis=1)] = np.minimum(learner.predict(table.values[defined.all(axis=1)]), HIGHEST_IE)
    margin = MARGIN * (highest - lowest)
    outside = (table.values < lowest - margin) | (table.values > highest + margin)
    trained_structures, measured = zip(*model.dataset.rows.values_list("structure", "value"), strict=True)
    trained_on = set().union(*map(structures.elements, trained_structures))
    extreme = (values < min(measured)) | (values > max(measured))
    now = features.method_versions(names)
    changed = [family for family, version in now.items() if model.feature_set.methods[family] != version]
    caveat = [f"The method for {', '.join(changed)} has changed since training: retrain."] if changed else []
    half_width = model.validation["half_width"]

    def listed(marked: np.ndarray) -> str:
        return ", ".join(name for name, mark in zip(names, marked, strict=True) if mark)

    def one(row: int, smiles: str) -> Prediction:
        if not defined[row].all():
            return Prediction(smiles, message=table.failures.get(row) or f"It has no {listed(~defined[row])}.")
        doubts = [f"Outside the training range: {listed(outside[row])}."] if outside[row].any() else []
        if unseen := structures.elements(smiles) - trained_on:
            doubts.append(f"No training compound contains {', '.join(sorted(unseen))}.")
        if extreme[row]:
            doubts.append("The prediction lies beyond every training result.")
        value = float(values[row])
        high = min(value + half_width, HIGHEST_IE)
        return Prediction(smiles, value, value - half_width, high, not doubts, " ".join(doubts + caveat))

    return [one(row, smiles) for row, smiles in enumerate(parents)]


def predict_texts(model: TrainedModel, texts: Sequence[str], progress: Progress = SILENT) -> list[Prediction]:
    """For structures, or the names and ids of registered compounds. One that is neither gets a message."""
    if len(texts) > (most := _most_while_waiting(model)):
        raise Refusal(f"{model} predicts {most:,} compounds at a time here: use the predict command for more.")

    def parent(text: str) -> str | Prediction:
        try:
            return _parent_of(text)
        except Refusal as refusal:
            return Prediction(text, message=str(refusal))

    return _predict_where_possible(model, [parent(text) for text in texts], progress)


def _most_while_waiting(model: TrainedModel) -> int:
    """As many as take about a minute if none has been computed before."""
    typical_s = Store(list(features.method_versions(model.feature_set.descriptors))).typical_s
    return min(10_000, max(1, round(60 / typical_s))) if typical_s else 10_000


def predict_file(model: TrainedModel, source: Source, progress: Progress) -> Iterator[tuple[Any, ...]]:
    """The lines below HEADER. Nothing is registered."""
    table = read_structures(source, COLUMNS)
    layout = Layout.of(table, COLUMNS, {})
    if not any(column.name in layout.matches for column in naming.COLUMNS):
        raise Refusal(f"{source.name} has no column headed smiles, molfile, inchi, name or compound.")
    trained_at = model.assay.protocol.concentration_M
    parents: list[str | Prediction] = []
    remarks = []
    for row in rows(table, layout):
        molar = None
        try:
            parents.append(_parent_in(row))
            molar = row.quantity("concentration")
            CONCENTRATION.check(molar)
        except Refusal as refusal:
            parents[row.number - 1 :] = [Prediction(row.text("smiles"), message=str(refusal))]
        remarks.append(molar not in (None, trained_at))
    found = _predict_where_possible(model, parents, progress)
    for number, (one, elsewhere) in enumerate(zip(found, remarks, strict=True), 1):
        if elsewhere and one.prediction is not None:
            remark = f"The model knows only {trained_at:g} M, and predicts for that."
            one = replace(one, in_domain=False, message=f"{remark} {one.message}".strip())
        yield number, *astuple(one)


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
        except Refusal:
            raise unknown from None


def _predict_where_possible(
    model: TrainedModel, parents: Sequence[str | Prediction], progress: Progress
) -> list[Prediction]:
    answers = iter(predict(model, [parent for parent in parents if isinstance(parent, str)], progress))
    return [next(answers) if isinstance(parent, str) else parent for parent in parents]
