"""Draws an assay's landscape, and answers what lies near a point of it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np
from django.db.models import QuerySet
from safetensors.numpy import load

from core import jobs
from core.arrays import to_bytes
from core.errors import Refusal
from core.models import Job
from core.parallel import batched
from core.progress import Progress
from experiments.models import Assay
from modelling.kinds.base import Prediction
from modelling.kinds.compounds import rows as compound_rows
from modelling.kinds.compounds.domain import CompoundQuery
from modelling.models import BlindTest, Landscape, TrainedModel
from modelling.science.acquisition import water
from modelling.science.soap import landscape as science
from modelling.science.soap.landscape import Map
from modelling.services.blind_tests import blindness, proposals, sealing
from modelling.services.discovery.catalogue_columns import CatalogueColumns
from modelling.services.features import similarity
from modelling.services.training import predicting, promotion
from registry.chemistry import identifiers
from registry.models import Catalogue, Compound

HEADER = ("compound", "name", "smiles", "pc1", "pc2", "ie", "marks", "nearest_tested", "similarity")
FEWEST_TESTED, MOST_TESTED = 4, 5000
# Points near an untested compound on the map's axes, among which the kernel finds its nearest.
SHORTLIST = 400
OUTLIERS = 6


def all_landscapes() -> QuerySet[Landscape]:
    return Landscape.objects.defer("arrays").select_related("assay", "catalogue")


def _check_size(count: int) -> None:
    if not FEWEST_TESTED <= count <= MOST_TESTED:
        raise Refusal(
            f"A landscape needs from {FEWEST_TESTED} to {MOST_TESTED:,} tested compounds; there are {count:,}."
        )


def request_landscape(*, assay: Assay, catalogue: Catalogue | None = None) -> Job:
    assay.require(Assay.Kind.COMPOUNDS)
    _check_size(len(efficiencies(assay)))
    return _request(assay, catalogue)


def _request(assay: Assay, catalogue: Catalogue | None) -> Job:
    title = f"Draw the landscape of {assay}"
    return jobs.enqueue(draw_landscape, title=title, assay_id=assay.id, catalogue_id=catalogue and catalogue.id)


def follow_results(assay: Assay) -> None:
    """Draws the assay's landscapes again once other compounds are tested."""
    if not (drawn := list(all_landscapes().filter(assay=assay))):
        return
    tested = sorted(efficiencies(assay))
    waiting = Job.objects.filter(kind=draw_landscape.name, state=Job.State.QUEUED, parameters__assay_id=assay.id)
    queued = {job.parameters["catalogue_id"] for job in waiting}
    for one in drawn:
        if one.tested != tested and one.catalogue_id not in queued and FEWEST_TESTED <= len(tested) <= MOST_TESTED:
            _request(assay, one.catalogue)


def is_outdated(landscape: Landscape) -> bool:
    entries = landscape.catalogue.entries.count() if landscape.catalogue else 0
    return (landscape.tested, landscape.entries) != (sorted(efficiencies(landscape.assay)), entries)


@jobs.kind("draw_landscape", "Draw a landscape", jobs.Rights.of("modelling.landscape"))
def draw_landscape(progress: Progress, *, assay_id: int, catalogue_id: int | None) -> jobs.Finish:
    assay, catalogue = Assay.objects.filter(id=assay_id).first(), Catalogue.objects.filter(id=catalogue_id or 0).first()
    if assay is None or (catalogue_id and catalogue is None):
        raise Refusal("The assay or the catalogue has been deleted.")
    tested = [result.compound for result in proposals.tested(assay)]
    _check_size(len(tested))
    own = similarity.References([one.smiles for one in tested], progress.part(0, 0.05, "Building geometries"))
    placed = [one for one, built in zip(tested, own.geometries.built, strict=True) if built]
    _check_size(len(placed))
    ids = np.array([one.id for one in placed])
    entries = catalogue.entries.count() if catalogue else 0
    offered = CatalogueColumns(catalogue) if catalogue else None

    def projected(offered: CatalogueColumns) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        start = 0
        for block in offered.similarities([one.smiles for one in placed], progress.part(0.05, 1)):
            block_ids, start = offered.ids[start : start + len(block)], start + len(block)
            kept = np.isfinite(block).all(axis=1) & ~np.isin(block_ids, ids)
            yield block_ids[kept], block[kept]

    found, explained = science.draw(ids, own.kernel(own.geometries.atoms), projected(offered) if offered else ())
    lacking = len({*(one.id for one in tested), *(offered.ids.tolist() if offered else ())}) - len(found.ids)

    def finish() -> jobs.Outcome:
        drawn = {"tested": sorted(one.id for one in tested), "entries": entries, "explained": explained}
        landscape, _ = Landscape.objects.update_or_create(
            assay=assay, catalogue=catalogue, defaults=drawn | {"arrays": to_bytes(vars(found))}
        )
        summary = f"Placed {found.tested:,} tested compounds and {len(found.ids) - found.tested:,} others."
        return jobs.Outcome(
            summary + (f" {lacking:,} have no geometry and are left out." if lacking > 0 else ""), landscape
        )

    return finish


def map_of(landscape: Landscape) -> Map:
    return _stored_map(landscape.id, landscape.drawn_at)


@lru_cache(maxsize=2)
def _stored_map(landscape_id: int, drawn_at: datetime) -> Map:
    return Map(**load(bytes(Landscape.objects.values_list("arrays", flat=True).get(id=landscape_id))))


def efficiencies(assay: Assay, only: Compound | None = None) -> dict[int, float]:
    results = assay.results.filter(compound=only) if only else assay.results.all()
    taken, _ = compound_rows.one_per_compound(
        results.select_related("compound"), assay.usual_concentration_m, assay.usual_conditions
    )
    return {compound: result.value for compound, result in taken.items()}


def best_tested(landscape: Landscape) -> Compound:
    found, measured = map_of(landscape), efficiencies(landscape.assay)
    sign = landscape.assay.sign
    return Compound.objects.get(
        id=max(found.ids[: found.tested].tolist(), key=lambda one: sign * measured.get(one, -sign * np.inf))
    )


def marks(assay: Assay) -> dict[str, set[int]]:
    """The latest blind test's parents and children, and the compounds that the current model misses most."""
    test, model = assay.blind_tests.filter(cancelled_at=None).first(), promotion.current_model(assay)
    family = list(test.candidates.remaining().values_list("parent", "compound")) if test else []
    missed = sorted(model.held_out(), key=lambda pair: -abs(pair[0].value - pair[1].predicted)) if model else []
    return {
        "parent": {parent for parent, _ in family if parent},
        "child": {child for _, child in family},
        "outlier": {row.compound_id for row, _ in missed[:OUTLIERS] if row.compound_id},
    }


def table(landscape: Landscape) -> Iterator[tuple[Any, ...]]:
    """A line for each point, with the columns of HEADER."""
    found, measured = map_of(landscape), efficiencies(landscape.assay)
    marked = defaultdict(list)
    for mark, ids in marks(landscape.assay).items():
        for one in ids:
            marked[one].append(mark)
    numbers = np.column_stack([found.coordinates[:, :2], found.similarities]).astype(float).round(5).tolist()
    for points in batched(zip(found.ids.tolist(), found.parents.tolist(), numbers, strict=True), 5000):
        compounds = Compound.objects.filter(id__in=[point[0] for point in points])
        named = {row[0]: row[1:] for row in compounds.values_list("id", "name", "smiles")}
        for one, parent, (x, y, alike) in points:
            if one in named:
                what = (measured.get(one), " ".join(marked.get(one, ())))
                yield identifiers.code(one), *named[one], x, y, *what, identifiers.code(parent), alike


@dataclass(frozen=True)
class NearbyCompound:
    compound: Compound
    similarity: float
    prediction: Prediction
    solubility_m: float
    # Why it cannot join a blind test, if so.
    obstacle: str


@dataclass(frozen=True)
class Neighbourhood:
    """With the model and the concentration that the predictions are for, which are those that a pick would seal."""

    neighbours: list[NearbyCompound]
    model: TrainedModel | None
    concentration_m: float


def nearest(landscape: Landscape, compound: Compound, test: BlindTest | None = None) -> Neighbourhood:
    """The catalogue's untested compounds that are most like this one, itself included if it is such.

    They are predicted as the test would seal them, or else as a new one would.
    """
    found, assay = map_of(landscape), landscape.assay
    if not len(points := np.flatnonzero(found.ids == compound.id)):
        raise Refusal(f"{compound} is not on the {landscape}: draw it again.")
    near = Compound.objects.filter(id__in=found.near(int(points[0]), SHORTLIST).tolist(), merged_into=None)
    shortlist = list(near.order_by("id"))
    geometries = similarity.geometries([one.smiles for one in shortlist])
    alike = np.nan_to_num(similarity.References([compound.smiles]).similarities(geometries)[:, 0])
    order = np.argsort(-alike, kind="stable")[: science.NEIGHBOURS]
    structures = [shortlist[at].smiles for at in order]
    model, molar = None, assay.usual_concentration_m
    predictions = list(map(Prediction, structures))
    if test or promotion.current_model(assay):
        model, molar = sealing.question_for(assay, test)
        predictions = predicting.predict(model, [CompoundQuery(smiles, molar) for smiles in structures])
    obstacles = blindness.obstacles(model) if model else {}
    solubilities = 10 ** water.behaviour(structures, proposals.usual_ph(assay))[:, 0].astype(float)
    neighbours = [
        NearbyCompound(
            shortlist[at], float(alike[at]), prediction, dissolves, obstacles.get(shortlist[at].skeleton, "")
        )
        for at, prediction, dissolves in zip(order, predictions, solubilities.tolist(), strict=True)
    ]
    return Neighbourhood(neighbours, model, molar)
