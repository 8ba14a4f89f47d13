"""What can happen to a blind test once it is sealed: drops, cancelling and merges. Also its tables."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from core import audit
from core.errors import Refusal
from experiments.models import Assay, Experiment, Result
from experiments.models.bench import has_measurements
from experiments.models.setup import Setup
from experiments.services import bench, evaluation, ever_measured
from modelling.models import BlindTest, Candidate, SealedPrediction
from modelling.science.acquisition import water
from modelling.services.blind_tests import blindness, matching, scoring
from registry.chemistry.hazards import Hazards
from registry.models import Compound, Merge
from registry.services import safety

HEADER = (
    *("compound", "smiles", "parent", "similarity", "prediction", "low", "high", "in_domain", "name", "cas"),
    *("solubility_M", "doubtful", "reason", "reserve", "measured", "dropped_because"),
    *("concentration_M", "model", "known_from", "not_scored", "hazards", "solubility_is_cap"),
)
# How the reason starts when a merge or a correction drops a candidate.
NOT_BLIND = "It proved to"
PREDICTIONS_HEADER = (
    *("compound", "smiles", "predictor", "prediction", "low", "high", "sealed_at", "sealed_by"),
    *("measured", "scored", "concentration_M", "known_from"),
)


def of_round(assay: Assay, number: int) -> BlindTest:
    if (test := assay.blind_tests.filter(round=number).first()) is None:
        raise Refusal(f"{assay} has no blind test {number}.")
    return test


def lock(test: BlindTest) -> None:
    """Waits for the assay's other writers, and reads the test afresh."""
    evaluation.lock(test.assay)
    test.refresh_from_db()


def require_open(test: BlindTest) -> None:
    if test.state not in BlindTest.OPEN:
        raise Refusal(f"{test} is {test.state}: start another blind test.")


def require_sealed_conditions(test: BlindTest) -> None:
    if changes := test.sealed_conditions.changes_to(Setup.of(test.assay)):
        raise Refusal(
            f"Since {test} was sealed, {test.assay} has {' and '.join(changes)}: change that back, or cancel the test."
        )


@transaction.atomic
def drop(
    *, test: BlindTest, compound: Compound, reason: str, insoluble: bool = False, without_replacement: bool = False
) -> Candidate | None:
    """Drops the candidate, and returns the reserve that takes its place."""
    lock(test)
    if test.cancelled_at:
        raise Refusal(f"{test} is cancelled.")
    candidate = test.candidates.filter(compound=compound, dropped_because="").first()
    if candidate is None:
        raise Refusal(f"{compound} is no candidate of {test}.")
    if not reason.strip():
        raise Refusal("Dropping a candidate needs a reason.")
    if candidate.remains and matching.match(
        candidate, test.assay.results.filter(compound=compound), Setup.of(test.assay)
    ):
        raise Refusal(f"{compound} has a result, and dropping it now would flatter the score.")
    successor = _next_reserve(test) if candidate.remains and not without_replacement else None
    candidate.dropped_because, candidate.insoluble = reason, insoluble
    candidate.save()
    if successor:
        successor.reserve = False
        successor.reason = f"It replaces {compound.code}. {successor.reason}"
        successor.save()
    _remove_empty_flasks(candidate)
    scoring.rescore(test.assay)
    return successor


@transaction.atomic
def unmark_insoluble(*, test: BlindTest, compound: Compound) -> None:
    """The drop stands, but the compound can be chosen again."""
    lock(test)
    if not test.candidates.filter(compound=compound, insoluble=True).update(insoluble=False):
        raise Refusal(f"{compound} is not marked insoluble in {test}.")


@transaction.atomic
def cancel(*, test: BlindTest, reason: str) -> None:
    """The test stays on record, with its predictions and any results. Its unmeasured compounds are free again."""
    lock(test)
    if test.state not in BlindTest.OPEN:
        raise Refusal(f"{test} is {test.state}, so it cannot be cancelled.")
    if not reason.strip():
        raise Refusal("Cancelling a blind test needs a reason.")
    test.state, test.cancelled_because = BlindTest.State.CANCELLED, reason
    test.cancelled_at, test.cancelled_by_id = timezone.now(), audit.current_user_id()
    test.save()
    for candidate in test.candidates.exclude(experiment=None):
        _remove_empty_flasks(candidate)
    for experiment in Experiment.objects.filter(id__in=test.candidates.values("experiment"), signed_off_at=None):
        in_use = experiment.runs.filter(Q(batch__isnull=False) | has_measurements())
        if not (experiment.notes or in_use.exists() or experiment.attachments.exists()):
            bench.delete_experiment(experiment)


def _remove_empty_flasks(candidate: Candidate) -> None:
    if candidate.experiment and not candidate.experiment.signed_off_at:
        untouched: dict[str, Any] = {"times_h": [], "deviation": "", "notes": "", "ph_before": None}
        for run in candidate.experiment.runs.filter(batch__compound=candidate.compound, **untouched):
            if not (run.has_readings or run.further):
                bench.delete_run(run)


def _next_reserve(test: BlindTest) -> Candidate | None:
    """A reserve is not held back, so another test may have taken it since."""
    gone = blindness.not_to_propose(test.model)
    reserve = test.candidates.filter(reserve=True, dropped_because="").select_related("compound")
    return next((one for one in reserve if one.compound.skeleton not in gone), None)


def follow_merge(merge: Merge) -> None:
    own, children = Candidate.objects.filter(compound=merge.alias), Candidate.objects.filter(parent=merge.alias)
    standing = Candidate.objects.filter(compound__in=[merge.alias, merge.kept], dropped_because="")
    moved = {"candidates": own, "children": children, "standing": standing}
    merge.moved |= {name: list(rows.values_list("id", flat=True)) for name, rows in moved.items()}
    own.update(compound=merge.kept)
    children.update(parent=merge.kept)
    follow_correction(merge.kept)


def follow_undone_merge(merge: Merge) -> None:
    Candidate.objects.filter(id__in=merge.moved["candidates"]).update(compound=merge.alias)
    Candidate.objects.filter(id__in=merge.moved["children"]).update(parent=merge.alias)
    affected = Candidate.objects.filter(compound__in=[merge.alias, merge.kept])
    affected.filter(id__in=merge.moved["standing"], dropped_because__startswith=NOT_BLIND).update(dropped_because="")
    for candidate in affected:
        # The other compound's results are not deleted ones of its own.
        elsewhere = Result.objects.filter(id__in=[one["id"] for one in candidate.results]).exclude(
            compound=candidate.compound
        )
        gone = set(elsewhere.values_list("id", flat=True))
        affected.filter(id=candidate.id).update(results=[one for one in candidate.results if one["id"] not in gone])
    for assay in Assay.objects.filter(blind_tests__candidates__in=affected).distinct():
        scoring.rescore(assay)


def follow_correction(compound: Compound) -> None:
    """Drops the candidates that have turned out not to be blind."""
    for test in BlindTest.objects.filter(candidates__compound=compound).distinct():
        lock(test)
        same = test.candidates.filter(compound=compound, dropped_because="").order_by("reserve", "id")
        if compound.skeleton in blindness.seen_by(test.model):
            same.update(dropped_because=f"{NOT_BLIND} be a compound whose result {test.model} had seen.")
        for candidate in same.all():
            if ever_measured.had_result(test.assay, compound, before=candidate.prediction.sealed_at):
                same.filter(id=candidate.id).update(dropped_because=f"{NOT_BLIND} have had a result before sealing.")
        same.filter(id__in=list(same.values_list("id", flat=True))[1:]).update(
            dropped_because=f"{NOT_BLIND} be the same compound as another candidate."
        )
        scoring.rescore(test.assay)


def known_from(sealed: SealedPrediction) -> str:
    """What the model had learnt of the compound, such as `AZ31: 45 % at 0.05 M`."""
    shown = sealed.model.assay.shown if sealed.model and sealed.known_from else str
    return "; ".join(
        f"{row['assay']}: {shown(row['value'])}"
        + (f" at {row['concentration_M']:g} M" if row["concentration_M"] else "")
        for row in sealed.known_from or ()
    )


def not_scored(candidate: Candidate) -> list[str]:
    return [
        f"{candidate.blind_test.assay.shown(one['value'])}: {one['fault']}" for one in candidate.results if one["fault"]
    ]


def _line(candidate: Candidate, sealed: SealedPrediction, hazards: Hazards) -> tuple[Any, ...]:
    compound, parent = candidate.compound, candidate.parent
    return (
        *(compound.code, sealed.structure, parent and parent.code, candidate.similarity),
        *(sealed.value, sealed.low, sealed.high, sealed.in_domain),
        *(compound.name, candidate.batch and candidate.batch.cas),
        *(float(f"{candidate.solubility_M:.2g}"), candidate.doubtful, candidate.reason, candidate.reserve),
        *(candidate.measured, candidate.dropped_because),
        *(candidate.concentration_M, sealed.predictor, known_from(sealed), " ".join(not_scored(candidate))),
        *(str(hazards), candidate.solubility_M >= 10**water.MISCIBLE),
    )


def lines(chosen: Sequence[tuple[Candidate, SealedPrediction]]) -> list[dict[str, Any]]:
    """For each candidate: the columns of HEADER, and those of a selection that aimed at several assays."""
    hazards, found = safety.of(candidate.compound for candidate, _ in chosen), []
    others = list(dict.fromkeys(one["assay"] for candidate, _ in chosen for one in candidate.elsewhere))
    for candidate, sealed in chosen:
        line = dict(zip(HEADER, _line(candidate, sealed, hazards[candidate.compound_id]), strict=True))
        expected = {one["assay"]: one["prediction"] for one in candidate.elsewhere}
        line |= {f"prediction: {name}": expected.get(name) for name in others}
        found.append(line | {"unbeaten": candidate.unbeaten} if others else line)
    return found


def table(test: BlindTest) -> tuple[list[str], list[list[Any]]]:
    found = lines([(candidate, candidate.prediction) for candidate in scoring.candidates_of(test)])
    return list(found[0]), [list(line.values()) for line in found]


def predictions_table(test: BlindTest) -> Iterator[tuple[Any, ...]]:
    """A line for each sealed prediction, with the columns of PREDICTIONS_HEADER."""
    sealed = SealedPrediction.objects.filter(candidate__blind_test=test)
    for one in sealed.select_related("candidate__compound", "sealed_by"):
        yield (
            *(one.candidate.compound.code, one.structure, one.predictor, one.value, one.low, one.high),
            *(one.sealed_at.isoformat(), one.sealed_by and one.sealed_by.username),
            *(one.candidate.measured, one.is_answered and test.scores is not None),
            *(one.candidate.concentration_M, known_from(one)),
        )
