"""Follows a blind test as its results arrive, and scores it."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from core.errors import Refusal
from core.models import Job
from experiments.models import Assay
from experiments.services import bench, evaluation
from modelling.models import BlindTest, Candidate, Schedule, SealedPrediction
from modelling.services import blindness, datasets, retraining
from modelling.validation import scores
from registry.models import Compound
from registry.services.curation import Merge

HEADER = (
    *("compound", "smiles", "parent", "similarity", "prediction", "low", "high", "in_domain", "name", "cas"),
    *("solubility_M", "doubtful", "reason", "reserve", "measured", "dropped_because"),
)
PREDICTIONS_HEADER = (
    *("compound", "smiles", "predictor", "prediction", "low", "high", "sealed_at", "sealed_by"),
    *("measured", "scored"),
)


def candidates_of(test: BlindTest) -> QuerySet[Candidate]:
    return test.candidates.select_related("compound", "parent", "batch").prefetch_related("predictions")


def by_predictor(candidates: Sequence[Candidate]) -> list[list[SealedPrediction]]:
    """The test's own model comes first."""
    found: dict[int | str, list[SealedPrediction]] = {}
    for candidate in candidates:
        for sealed in candidate.predictions.all():
            found.setdefault(sealed.model_id or sealed.predictor, []).append(sealed)
    return list(found.values())


def rescore(assay: Assay) -> None:
    """A test is scored while every remaining candidate has a result that a dataset would take."""
    for test in assay.blind_tests.all():
        candidates, before = list(candidates_of(test)), test.scores
        results = list(assay.results.filter(compound__in=[candidate.compound for candidate in candidates]))
        taken, _ = datasets.one_per_compound(results, assay.protocol.concentration_M)
        for candidate in candidates:
            measured = taken[candidate.compound_id].value if candidate.compound_id in taken else None
            if measured != candidate.measured:
                candidate.measured = measured
                candidate.save(update_fields=["measured"])
        remaining = [candidate for candidate in candidates if candidate.remains]
        test.state = _state(test, remaining, {result.compound_id for result in results})
        found = list(map(_scores, by_predictor(remaining))) if test.state == BlindTest.State.SCORED else []
        test.scores, test.other_scores = found[0] if found else None, found[1:]
        test.save(update_fields=["scores", "other_scores", "state"])
        if test.scores and test.scores != before:
            _retrain(assay)


def _state(test: BlindTest, remaining: Sequence[Candidate], with_result: set[int | None]) -> BlindTest.State:
    begun = [candidate.compound_id in with_result for candidate in remaining]
    if remaining and all(candidate.measured is not None for candidate in remaining):
        return BlindTest.State.SCORED
    if remaining and all(begun):
        return BlindTest.State.MEASURED
    return BlindTest.State.ORDERED if test.ordered_at or any(begun) else BlindTest.State.PROPOSED


def _scores(predictions: Sequence[SealedPrediction]) -> dict[str, Any]:
    measured = [one.candidate.measured or 0 for one in predictions]
    inside = [
        one.low <= value <= one.high
        for one, value in zip(predictions, measured, strict=True)
        if one.low is not None and one.high is not None
    ]
    found = asdict(scores.score(measured, [one.value for one in predictions]))
    return {"predictor": predictions[0].predictor, **found, "coverage": sum(inside) / len(inside) if inside else None}


def _retrain(assay: Assay) -> None:
    switched_off = Schedule.objects.filter(assay=assay, enabled=False).exists()
    if not switched_off and not retraining.checks_of(assay).filter(state=Job.State.QUEUED).exists():
        retraining.request_check(assay=assay)


@transaction.atomic
def drop(
    *, test: BlindTest, compound: Compound, reason: str, insoluble: bool = False, without_replacement: bool = False
) -> Candidate | None:
    """Gives the reserve that takes its place."""
    evaluation.lock(test.assay)
    candidate = test.candidates.filter(compound=compound, dropped_because="").first()
    if candidate is None:
        raise Refusal(f"{compound} is no candidate of {test}.")
    if not reason.strip():
        raise Refusal("Dropping a candidate needs a reason.")
    if candidate.remains and test.assay.results.filter(compound=compound).exists():
        raise Refusal(f"{compound} has a result, and dropping it now would flatter the score.")
    successor = _next_reserve(test) if candidate.remains and not without_replacement else None
    candidate.dropped_because = reason
    candidate.insoluble = insoluble or reason.casefold().startswith("insoluble")
    candidate.save()
    if successor:
        successor.reserve = False
        successor.reason = f"It replaces {compound.code}. {successor.reason}"
        successor.save()
    if candidate.experiment and not candidate.experiment.signed_off_at:
        for run in candidate.experiment.runs.filter(batch__compound=compound, times_h=[], deviation=""):
            bench.delete_run(run)
    rescore(test.assay)
    return successor


def _next_reserve(test: BlindTest) -> Candidate | None:
    """A reserve is not held back, so another test may have taken it since."""
    gone = blindness.not_to_propose(test.model)
    reserve = test.candidates.filter(reserve=True, dropped_because="").select_related("compound")
    return next((one for one in reserve if one.compound.skeleton not in gone), None)


def follow_merge(merge: Merge) -> None:
    Candidate.objects.filter(compound=merge.alias).update(compound=merge.kept)
    Candidate.objects.filter(parent=merge.alias).update(parent=merge.kept)
    for test in BlindTest.objects.filter(candidates__compound=merge.kept).distinct():
        same = test.candidates.filter(compound=merge.kept, dropped_because="").order_by("reserve", "id")
        if merge.kept.skeleton in blindness.seen_by(test.model):
            same.update(dropped_because=f"It proved to be a compound whose result {test.model} had seen.")
        same.filter(id__in=list(same.values_list("id", flat=True))[1:]).update(
            dropped_because="It proved to be the same compound as another candidate."
        )
        rescore(test.assay)


def line(candidate: Candidate, sealed: SealedPrediction) -> tuple[Any, ...]:
    """Below HEADER."""
    compound, parent = candidate.compound, candidate.parent
    return (
        *(compound.code, sealed.structure, parent and parent.code, candidate.similarity),
        *(sealed.value, sealed.low, sealed.high, sealed.in_domain),
        *(compound.name, candidate.batch and candidate.batch.cas),
        *(float(f"{candidate.solubility_M:.2g}"), candidate.doubtful, candidate.reason, candidate.reserve),
        *(candidate.measured, candidate.dropped_because),
    )


def table(test: BlindTest) -> Iterator[tuple[Any, ...]]:
    return (line(candidate, candidate.prediction) for candidate in candidates_of(test))


def predictions_table(test: BlindTest) -> Iterator[tuple[Any, ...]]:
    """The lines below PREDICTIONS_HEADER."""
    sealed = SealedPrediction.objects.filter(candidate__blind_test=test)
    for one in sealed.select_related("candidate__compound", "sealed_by"):
        yield (
            *(one.candidate.compound.code, one.structure, one.predictor, one.value, one.low, one.high),
            *(one.sealed_at.isoformat(), one.sealed_by and one.sealed_by.username),
            *(one.candidate.measured, one.candidate.remains and test.scores is not None),
        )
