"""What a model of compounds was trained on, and so how far each of its predictions can be trusted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from core.progress import SILENT, Progress
from core.wording import listed
from experiments.efficiency.conditions import Conditions
from modelling.kinds.base import NEIGHBOURS, Prediction
from modelling.models import DatasetRow, TrainedModel
from modelling.science.learners.solutions import Solutions
from modelling.science.validation import influences, neighbours
from modelling.science.validation.recipes import Recipe
from modelling.services.features import preparing
from modelling.services.features.preparing import Data
from registry.chemistry import parents, structures

# How far past the training compounds a descriptor may lie, as a share of their range.
MARGIN = 0.1
# And by what factor a concentration may.
MOLAR_MARGIN = 1.5
NAMES_LISTED = 5
NOT_GIVEN = Conditions()


@dataclass(frozen=True)
class Domain:
    """What the training compounds span. It is stored among the weights."""

    lowest: np.ndarray
    typical: np.ndarray
    highest: np.ndarray
    molar_range: np.ndarray
    least_similarity: np.ndarray


@dataclass(frozen=True)
class CompoundQuery:
    """The SMILES of a parent. Without a concentration or a condition, the model's usual one is meant."""

    smiles: str
    concentration_m: float | None = None
    conditions: Conditions = NOT_GIVEN
    # Where reading the structure has given it already.
    fingerprint: bytes = b""


def _shown(value: float, unit: str) -> str:
    return f"{value:.0f} %" if unit == "%" else f"{value:.4g} {unit}".strip()


@dataclass(frozen=True)
class NearestCompound:
    name: str
    smiles: str
    similarity: float
    ie: float
    unit: str = "%"
    # Empty for the model's own.
    assay: str = ""

    def __str__(self) -> str:
        where = f" in {self.assay}" if self.assay else ""
        return f"{self.name} ({_shown(self.ie, self.unit)}{where}, similarity {self.similarity:.2f})"


@dataclass(frozen=True)
class KnownResult:
    assay: str
    concentration_M: float
    value: float
    unit: str

    def __str__(self) -> str:
        return f"{_shown(self.value, self.unit)} in {self.assay} at {self.concentration_M:g} M"


def record(model: TrainedModel, data: Data, recipe: Recipe, seed: int) -> dict[str, np.ndarray]:
    """Also marks the rows of the compounds that are unlike the rest."""
    model.concentration_M, model.unusual_rows = model.assay.usual_concentration_m, []
    if data.can_be_validated:
        from modelling.science.learners import autoencoder

        scored = len(data.scored)
        unusual = autoencoder.outliers(data.x[:scored], data.groups[:scored].tolist(), seed)
        model.unusual_rows = [data.rows[at].id for at in np.flatnonzero(unusual)]
    molar = [row.concentration_m for row in _telling(model, data.rows)]
    by_structure = {row.structure: values for row, values in zip(data.rows, data.x, strict=True)}
    x = np.array(list(by_structure.values()))
    domain = Domain(
        lowest=x.min(axis=0),
        typical=x.mean(axis=0),
        highest=x.max(axis=0),
        molar_range=np.array([min(molar), max(molar)]),
        least_similarity=np.array([neighbours.least_alike(neighbours.bits(list(by_structure)))]),
    )
    return vars(domain)


def learnt_rows(model: TrainedModel) -> list[DatasetRow]:
    rows = model.dataset.rows.all() if model.resolved_recipe.pooled else model.dataset.scored_rows
    return list(rows.select_related("assay"))


def _telling(model: TrainedModel, rows: Sequence[DatasetRow]) -> Sequence[DatasetRow]:
    """Those that show the assay's range: its own, once there are enough."""
    own = [row for row in rows if row.assay_id == model.assay_id]
    return own if len(own) >= preparing.FEWEST_ROWS else rows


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

    rows, unit = learnt_rows(model), model.assay.unit if model.assay.quantity else "%"
    results = np.array([row.value for row in _telling(model, rows)])
    if recipe.pooled:
        solutions = Solutions.of(x, molar, [query.conditions for query in queries])
        found = learner.predict_fully(solutions)
        moved = influences.of_chemistry(learner, solutions, domain.typical, results.std())
        known_results = _known_results(model, rows, x, unit)
    else:
        found, known_results = learner.predict_fully(x), [()] * len(x)
        moved = influences.of_descriptors(learner, x, domain.typical, model.descriptors, results.std())
    values, boxes = map(recipe.scale.capped, (found.values, found.boxes))
    if found.intervals is None:
        low, high = recipe.scale.around(values, model.validation["spread"])
    else:
        low, high = recipe.scale.capped(found.intervals).T
    # The assay's own rows come first, and so stand for their compounds.
    known = list({row.structure: row for row in reversed(rows)}.values())[::-1]
    asked = neighbours.bits([one.smiles for one in queries], [one.fingerprint for one in queries])
    places, alike = neighbours.most_alike(asked, neighbours.bits([row.structure for row in known]), NEIGHBOURS)
    elements = set().union(*(structures.elements(row.structure) for row in known))
    lowest, highest = results.min(), results.max()
    margin = MARGIN * (domain.highest - domain.lowest) + 1e-9
    outside = (x < domain.lowest - margin) | (x > domain.highest + margin)
    by_conditions = {one: condition_doubts(rows, one) for one in {query.conditions for query in queries}}
    by_molar = {one: _concentration_doubts(model, domain, one) for one in set(molar)}

    def neighbour(row: DatasetRow, similarity: float) -> NearestCompound:
        where = "" if row.assay_id == model.assay_id else row.assay.name
        return NearestCompound(row.name, row.structure, similarity, row.value, unit, where)

    def one(at: int, smiles: str) -> Prediction:
        doubts = by_molar[molar[at]] + by_conditions[queries[at].conditions]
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
        nearest = tuple(map(neighbour, (known[place] for place in places[at]), alike[at].tolist()))
        value, bottom, top = float(values[at]), float(low[at]), float(high[at])
        box = tuple(boxes[at].tolist())
        return Prediction(
            smiles, value, bottom, top, not doubts, " ".join(doubts), nearest, moved[at], box, known_results[at]
        )

    return [one(at, query.smiles) for at, query in enumerate(queries)]


def _known_results(
    model: TrainedModel, rows: Sequence[DatasetRow], x: np.ndarray, unit: str
) -> list[tuple[KnownResult, ...]]:
    """To the model, compounds with the same descriptors are one, whatever their tautomer or chirality."""
    table = preparing.descriptors([row.structure for row in rows], model.descriptors, True, SILENT).values
    by_descriptors = defaultdict(list)
    for row, values in zip(rows, table.round(6) + 0.0, strict=True):
        by_descriptors[values.tobytes()].append(KnownResult(row.assay.name, row.concentration_m, row.value, unit))
    return [tuple(by_descriptors.get(values.tobytes(), ())) for values in x.round(6) + 0.0]


def condition_doubts(rows: Sequence[DatasetRow], asked: Conditions, *, only_unvaried: bool = False) -> list[str]:
    """For each condition that is asked for: whether the training rows span it."""
    doubts = []
    for name, value in asked.given.items():
        seen = sorted({row.conditions[name] for row in rows if name in row.conditions})
        ends = [Conditions(**{name: end}) for end in seen[:1] + seen[-1:]]
        if seen and (seen[0] <= value <= seen[-1] or not all(map(asked.differences, ends))):
            continue
        if not seen or not ends[0].differences(ends[1]):
            doubts.append(f"The model has learnt nothing of how {asked.only([name])} changes a result.")
        elif not only_unvaried:
            doubts.append(f"The training results are only from {ends[0]} to {ends[1]}.")
    return doubts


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
