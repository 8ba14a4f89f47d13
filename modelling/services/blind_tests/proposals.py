"""What is worked out for a compound before it becomes a candidate, however it was chosen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.progress import SILENT, Progress
from experiments.models import Assay, Result
from modelling.kinds.compounds import rows as compound_rows
from modelling.kinds.compounds.domain import CompoundQuery
from modelling.models import Candidate, SealedPrediction, TrainedModel
from modelling.science.acquisition import water
from modelling.services.blind_tests import blindness, supply
from modelling.services.features import similarity
from modelling.services.training import predicting
from registry.models import Catalogue, Compound
from registry.services import completing

NEUTRAL_PH = 7.0


@dataclass(frozen=True)
class Proposal:
    """A candidate and its prediction, before either is stored."""

    candidate: Candidate
    prediction: SealedPrediction


def tested(assay: Assay) -> list[Result]:
    """One for each compound, in an order that database ids do not affect."""
    results = assay.results.select_related("compound")
    taken, _ = compound_rows.one_per_compound(results, assay.usual_concentration_m, assay.usual_conditions)
    return sorted(taken.values(), key=lambda result: (result.compound.inchikey, result.compound.smiles))


def usual_ph(assay: Assay) -> float:
    """For estimates of solubility. Where it is not known, the solution is taken to be neutral."""
    ph = assay.usual_conditions.ph
    return NEUTRAL_PH if ph is None else ph


def predictions(
    model: TrainedModel, asked: Sequence[tuple[Compound, float]], progress: Progress = SILENT
) -> list[SealedPrediction | str]:
    """For each compound at its concentration: a prediction to seal, or why there is none."""
    queries = [CompoundQuery(compound.smiles, molar) for compound, molar in asked]
    answers, known = predicting.predict(model, queries, progress), blindness.knowledge(model)
    return [
        one.message
        if one.prediction is None
        else SealedPrediction(
            model=model,
            predictor=str(model),
            structure=one.smiles,
            value=one.prediction,
            low=one.low,
            high=one.high,
            in_domain=one.in_domain,
            box=list(one.box),
            known_from=known.get(compound.skeleton, []),
        )
        for (compound, _), one in zip(asked, answers, strict=True)
    ]


def describe(
    assay: Assay, catalogue: Catalogue | None, candidates: Sequence[Candidate], progress: Progress = SILENT
) -> None:
    """Gives each its solubility and similarity. One that lacks a batch or a parent gets the best and the nearest."""
    completing.add_missing_names(one.compound_id for one in candidates if not one.compound.name)
    for candidate in candidates:
        candidate.compound.refresh_from_db(fields=["name"])
    known = [result.compound for result in tested(assay)]
    structures = [candidate.compound.smiles for candidate in candidates]
    similarities = np.zeros((len(candidates), 0))
    if known:
        references = similarity.References([compound.smiles for compound in known], progress)
        similarities = np.nan_to_num(references.similarities(similarity.geometries(structures)))
    batches = supply.choices([candidate.compound_id for candidate in candidates], catalogue)
    solubilities = 10.0 ** water.behaviour(structures, usual_ph(assay))[:, 0].astype(float)
    for candidate, row, solubility in zip(candidates, similarities, solubilities.tolist(), strict=True):
        found = supply.best(batches.get(candidate.compound_id, ()), candidate.concentration_M, assay.protocol)
        candidate.batch = candidate.batch or (found.batch if found else None)
        candidate.solubility_M, candidate.doubtful = solubility, solubility < candidate.concentration_M
        if row.any():
            at = known.index(candidate.parent) if candidate.parent in known else int(row.argmax())
            candidate.parent, candidate.similarity = known[at], round(float(row[at]), 5)
