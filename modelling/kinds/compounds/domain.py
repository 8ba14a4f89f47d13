"""What a model of compounds was trained on, and so how far each of its predictions can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from core.progress import Progress
from core.wording import listed
from modelling.kinds.base import NEIGHBOURS, Prediction
from modelling.models import TrainedModel
from modelling.science.learners.solutions import Solutions
from modelling.science.validation import neighbours
from modelling.science.validation.influences import influences
from modelling.science.validation.recipes import Recipe
from modelling.services.features import matrices, preparing
from modelling.services.features.preparing import Data
from registry.chemistry import parents, structures

# How far past the training compounds a descriptor may lie, as a share of their range.
MARGIN = 0.1
# And by what factor a concentration may.
MOLAR_MARGIN = 1.5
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
class CompoundQuery:
    """The SMILES of a parent. Without a concentration, the model's own is meant."""

    smiles: str
    concentration_m: float | None = None


@dataclass(frozen=True)
class NearestCompound:
    name: str
    smiles: str
    similarity: float
    ie: float
    unit: str = "%"

    def __str__(self) -> str:
        value = f"{self.ie:.0f} %" if self.unit == "%" else f"{self.ie:.4g} {self.unit}".strip()
        return f"{self.name} ({value}, similarity {self.similarity:.2f})"


def record(model: TrainedModel, data: Data, recipe: Recipe, seed: int) -> dict[str, np.ndarray]:
    """Also marks the rows of the compounds that are unlike the rest."""
    from modelling.science.learners import autoencoder

    scored = len(data.scored)
    x, molar = data.x[:scored], [row.concentration_m for row in data.rows if row.assay_id == model.assay_id]
    is_key = np.isin(data.names, recipe.key_descriptors or data.names)
    unusual = autoencoder.outliers(x[:, is_key], data.groups[:scored].tolist(), seed)
    model.unusual_rows = [data.rows[at].id for at in np.flatnonzero(unusual)]
    model.concentration_M = model.assay.usual_concentration_m
    domain = Domain(
        is_key=is_key,
        lowest=x.min(axis=0),
        typical=x.mean(axis=0),
        highest=x.max(axis=0),
        molar_range=np.array([min(molar), max(molar)]),
        least_similarity=np.array([neighbours.least_similarity([row.structure for row in data.scored])]),
    )
    return vars(domain)


def predict(
    model: TrainedModel, learner: Any, queries: Sequence[CompoundQuery], progress: Progress
) -> list[Prediction]:
    computing = progress.part(0, 0.8, f"Computing the descriptors of {len(queries):,} compounds")
    smiles = [query.smiles for query in queries]
    table = preparing.descriptors(smiles, model.descriptors, model.resolved_recipe.pooled, computing)
    defined = np.isfinite(table.values)
    possible = np.flatnonzero(defined.all(axis=1)).tolist()
    progress.part(0.8, 1, "Predicting")
    answers = iter(_predict_defined(model, learner, [queries[row] for row in possible], table.values[possible]))
    return [
        next(answers)
        if has.all()
        else Prediction(query.smiles, message=table.failures.get(row) or f"It has no {_listed(model, ~has)}.")
        for row, (query, has) in enumerate(zip(queries, defined, strict=True))
    ]


def _predict_defined(
    model: TrainedModel, learner: Any, queries: Sequence[CompoundQuery], x: np.ndarray
) -> list[Prediction]:
    domain, recipe = Domain(*(learner.arrays_[field.name] for field in fields(Domain))), model.resolved_recipe
    molar = [query.concentration_m or model.usual_concentration_m for query in queries]

    def inputs(descriptors: np.ndarray) -> Any:
        return Solutions(descriptors, np.array(molar), np.zeros(len(x), int)) if recipe.pooled else descriptors

    values, boxes = map(recipe.scale.capped, learner.predict_with_boxes(inputs(x)))
    low, high = recipe.scale.around(values, model.validation["spread"])
    moved = influences(
        lambda changed: learner.predict(inputs(changed)),
        x,
        domain.typical,
        matrices.themes(model.descriptors, recipe.pooled),
    )
    known = list(model.dataset.scored_rows)
    places, alike = neighbours.nearest([one.smiles for one in queries], [row.structure for row in known], NEIGHBOURS)
    elements = set().union(*(structures.elements(row.structure) for row in known))
    lowest, highest = min(row.value for row in known), max(row.value for row in known)
    unit = model.assay.unit if model.assay.quantity else "%"
    margin = MARGIN * (domain.highest - domain.lowest) + 1e-9
    outside = domain.is_key & ((x < domain.lowest - margin) | (x > domain.highest + margin))

    def one(at: int, smiles: str) -> Prediction:
        doubts = _concentration_doubts(model, domain, molar[at])
        if parents.is_mixture(smiles):
            doubts.append("The structure is several substances, and the model knows single ones.")
        if outside[at].any():
            doubts.append(f"Outside the training range: {_listed(model, outside[at])}.")
        if unseen := structures.elements(smiles) - elements:
            doubts.append(f"No training compound contains {', '.join(sorted(unseen))}.")
        if alike[at, 0] < domain.least_similarity[0]:
            doubts.append("It resembles no training compound.")
        if not lowest <= values[at] <= highest:
            doubts.append("The prediction lies beyond every training result.")
        nearest = tuple(
            NearestCompound(known[place].name, known[place].structure, float(similarity), known[place].value, unit)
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
    return listed([model.descriptors[column] for column in np.flatnonzero(marked)], NAMES_LISTED)
