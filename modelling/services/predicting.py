"""Predicts with a stored model, and says how far each prediction can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from safetensors.numpy import load

from core.progress import SILENT, Progress
from experiments.models import Assay
from modelling.learners import recipes
from modelling.models import TrainedModel
from modelling.services import features, methods, preparing
from modelling.validation import neighbours
from modelling.validation.influences import Influence, influences
from registry.chemistry import structures

# How far past the training compounds a descriptor may lie, as a share of their range.
MARGIN = 0.1
# And by what factor a concentration may.
MOLAR_MARGIN = 1.5
NEIGHBOURS = 3
NAMES_LISTED = 5


@dataclass(frozen=True)
class Domain:
    """What the training compounds span. It is stored among the weights."""

    is_key: np.ndarray
    lowest: np.ndarray
    typical: np.ndarray
    highest: np.ndarray
    molar_range: np.ndarray
    least_similarity: np.ndarray


@dataclass(frozen=True)
class Query:
    """The SMILES of a parent. Without a concentration, the model's own is meant."""

    smiles: str
    concentration_m: float | None = None


@dataclass(frozen=True)
class Neighbour:
    name: str
    smiles: str
    similarity: float
    ie: float

    def __str__(self) -> str:
        return f"{self.name} ({self.ie:.0f} %, similarity {self.similarity:.2f})"


@dataclass(frozen=True)
class Prediction:
    smiles: str
    prediction: float | None = None
    low: float | None = None
    high: float | None = None
    in_domain: bool | None = None
    message: str = ""
    # A reaction's are those of `reaction_predicting`.
    neighbours: tuple[Any, ...] = ()
    influences: tuple[Influence, ...] = ()
    # The least, the quartiles and the greatest of the ensemble's members.
    box: tuple[float, ...] = ()


def learner_of(model: TrainedModel) -> Any:
    methods.require_unchanged(model)
    return recipes.learner(model.learner, **model.parameters).restore(load(bytes(model.weights)))


def restored(model: TrainedModel) -> tuple[Any, Domain]:
    learner = learner_of(model)
    return learner, Domain(**{field.name: learner.arrays_.pop(field.name) for field in fields(Domain)})


def predict(model: TrainedModel, queries: Sequence[Query], progress: Progress = SILENT) -> list[Prediction]:
    model.assay.require(Assay.Kind.COMPOUNDS)
    methods.require_unchanged(model)
    computing = progress.part(0, 0.8, f"Computing the descriptors of {len(queries):,} compounds")
    smiles = [query.smiles for query in queries]
    table = preparing.descriptors(smiles, model.descriptors, model.resolved_recipe.pooled, computing)
    defined = np.isfinite(table.values)
    possible = np.flatnonzero(defined.all(axis=1)).tolist()
    progress.part(0.8, 1, "Predicting")
    answers = iter(_predict_defined(model, [queries[row] for row in possible], table.values[possible]))
    return [
        next(answers)
        if has.all()
        else Prediction(query.smiles, message=table.failures.get(row) or f"It has no {_listed(model, ~has)}.")
        for row, (query, has) in enumerate(zip(queries, defined, strict=True))
    ]


def _predict_defined(model: TrainedModel, queries: Sequence[Query], x: np.ndarray) -> list[Prediction]:
    (learner, domain), recipe = restored(model), model.resolved_recipe
    molar = [query.concentration_m or model.usual_concentration_m for query in queries]
    inputs = preparing.inputs(recipe, x, molar, [0] * len(x))
    values, boxes = map(recipe.scale.capped, learner.predict_with_boxes(inputs))
    low, high = recipe.scale.around(values, model.validation["spread"])
    moved = influences(learner.predict, inputs, domain.typical, features.themes(model.descriptors, recipe.pooled))
    known = list(model.dataset.scored_rows)
    places, alike = neighbours.nearest([one.smiles for one in queries], [row.structure for row in known], NEIGHBOURS)
    elements = set().union(*(structures.elements(row.structure) for row in known))
    lowest, highest = min(row.value for row in known), max(row.value for row in known)
    margin = MARGIN * (domain.highest - domain.lowest) + 1e-9
    outside = domain.is_key & ((x < domain.lowest - margin) | (x > domain.highest + margin))

    def one(at: int, smiles: str) -> Prediction:
        doubts = _concentration_doubts(model, domain, molar[at])
        if outside[at].any():
            doubts.append(f"Outside the training range: {_listed(model, outside[at])}.")
        if unseen := structures.elements(smiles) - elements:
            doubts.append(f"No training compound contains {', '.join(sorted(unseen))}.")
        if alike[at, 0] < domain.least_similarity[0]:
            doubts.append("It resembles no training compound.")
        if not lowest <= values[at] <= highest:
            doubts.append("The prediction lies beyond every training result.")
        nearest = tuple(
            Neighbour(known[place].name, known[place].structure, float(similarity), known[place].value)
            for place, similarity in zip(places[at], alike[at], strict=True)
        )
        value, bottom, top = float(values[at]), float(low[at]), float(high[at])
        box = tuple(boxes[at].tolist())
        return Prediction(smiles, value, bottom, top, not doubts, " ".join(doubts), nearest, moved[at], box)

    return [one(at, query.smiles) for at, query in enumerate(queries)]


def _concentration_doubts(model: TrainedModel, domain: Domain, molar: float) -> list[str]:
    if not model.resolved_recipe.pooled:
        own = model.usual_concentration_m
        return [] if np.isclose(molar, own) else [f"The model knows only {own:g} M, and predicts for that."]
    least, most = domain.molar_range
    if least / MOLAR_MARGIN <= molar <= most * MOLAR_MARGIN:
        return []
    return [f"The assay has no result {f'below {least:g}' if molar < least else f'above {most:g}'} M."]


def _listed(model: TrainedModel, marked: np.ndarray) -> str:
    names = [model.descriptors[column] for column in np.flatnonzero(marked)]
    return ", ".join(names[:NAMES_LISTED]) + f" and {len(names) - NAMES_LISTED} more" * (len(names) > NAMES_LISTED)
