"""Follows a blind test as its results arrive, and scores it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet

from core import jobs
from core.models import Job
from core.progress import Progress
from experiments.models import Assay
from experiments.models.setup import Setup
from experiments.services import evaluation
from modelling.models import BlindTest, Candidate, Dataset, Schedule, SealedPrediction, TrainedModel
from modelling.science.validation import scores
from modelling.services.blind_tests import blindness, matching
from modelling.services.training import promotion, retraining

NEW, KNOWN_ELSEWHERE = "new", "known elsewhere"
MATCHED = ("measured", "measured_on", "results")


@dataclass(frozen=True)
class ScoredGroup:
    """One predictor's answered predictions, for the compounds that were either new or known from other assays."""

    compounds: str
    predictions: list[SealedPrediction]

    @property
    def predictor(self) -> str:
        return self.predictions[0].predictor


def candidates_of(test: BlindTest) -> QuerySet[Candidate]:
    return test.candidates.select_related("compound", "parent", "batch__compound").prefetch_related("predictions")


def by_predictor(candidates: Sequence[Candidate]) -> list[list[SealedPrediction]]:
    """The test's own model comes first."""
    found: dict[int | str, list[SealedPrediction]] = {}
    for candidate in candidates:
        for sealed in candidate.predictions.all():
            found.setdefault(sealed.model_id or sealed.predictor, []).append(sealed)
    return list(found.values())


def scored_groups(test: BlindTest, candidates: Sequence[Candidate]) -> list[ScoredGroup]:
    """A user's predictions are divided as those of the test's own model, so that the two can be compared."""
    groups = []
    for predictions in by_predictor(candidates):
        known = blindness.knowledge(promotion.all_models().get(id=predictions[0].model_id or test.model_id))
        answered = [one for one in predictions if one.is_answered]
        for compounds, is_known in ((NEW, False), (KNOWN_ELSEWHERE, True)):
            if own := [one for one in answered if (one.candidate.compound.skeleton in known) == is_known]:
                groups.append(ScoredGroup(compounds, own))
    return groups


def rescore(assay: Assay) -> None:
    """A test is scored while every remaining candidate has a result that answers what was sealed."""
    for test in assay.blind_tests.all():
        _rescore(test, Setup.of(assay))


@jobs.kind("rescore_all", "Score the blind tests by today's rules", jobs.Rights.of("modelling.blindtest"))
def rescore_all(progress: Progress) -> jobs.Finish:
    def finish() -> jobs.Outcome:
        before = dict(BlindTest.objects.values_list("id", "scores__rmse"))
        for assay in Assay.objects.filter(blind_tests__isnull=False).distinct().order_by("id"):
            evaluation.lock(assay)
            rescore(assay)
        changed = []
        for test in BlindTest.objects.select_related("assay"):
            if (rmse := before[test.id]) not in (None, test.scores and test.scores["rmse"]):
                now = scores.shown(test.scores["rmse"]) if test.scores else "none"
                changed.append(f"{test} had an RMSE of {scores.shown(rmse)}, and now has {now}: its page says why.")
        return jobs.Outcome("\n".join(changed) or "No score has changed.")

    return finish


def _rescore(test: BlindTest, today: Setup) -> None:
    candidates, earlier_scores = list(candidates_of(test)), test.scores
    results = defaultdict(list)
    for result in test.assay.results.filter(compound__in=[candidate.compound_id for candidate in candidates]):
        results[result.compound_id].append(result)
    answered = set()
    for candidate in candidates:
        before = [getattr(candidate, name) for name in MATCHED]
        if matching.match(candidate, results[candidate.compound_id], today):
            answered.add(candidate)
        if before != [getattr(candidate, name) for name in MATCHED]:
            candidate.save(update_fields=MATCHED)
    test.state = _state(test, [candidate for candidate in candidates if candidate.remains], answered)
    found = []
    if test.state == BlindTest.State.SCORED:
        drops = _drops(test, candidates)
        found = [_scores(group) | drops for group in scored_groups(test, candidates)]
    test.scores, test.other_scores = found[0] if found else None, found[1:]
    test.save(update_fields=["scores", "other_scores", "state"])
    if test.scores and test.scores != earlier_scores:
        _retrain(test.assay)


def _state(test: BlindTest, remaining: Sequence[Candidate], answered: set[Candidate]) -> BlindTest.State:
    if test.cancelled_at:
        return BlindTest.State.CANCELLED
    if remaining and all(candidate.measured is not None for candidate in remaining):
        return BlindTest.State.SCORED
    if remaining and answered.issuperset(remaining):
        return BlindTest.State.MEASURED
    begun = test.ordered_at or any(candidate.results for candidate in remaining)
    return BlindTest.State.ORDERED if begun else BlindTest.State.PROPOSED


def dropped_and_revealed(test: BlindTest, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The drops that could flatter the score. It makes no difference whether the drop or the reading came first."""
    dropped = [one for one in candidates if one.dropped_because and not one.reserve]
    revealed = blindness.revealed(test.assay) if dropped else set()
    return [one for one in dropped if one.compound.skeleton in revealed]


def _drops(test: BlindTest, candidates: Sequence[Candidate]) -> dict[str, int]:
    return {
        "dropped": sum(bool(one.dropped_because) and not one.reserve for one in candidates),
        "dropped_and_measured": len(dropped_and_revealed(test, candidates)),
    }


def _scores(group: ScoredGroup) -> dict[str, Any]:
    measured = [one.candidate.measured or 0 for one in group.predictions]
    inside = [
        one.low <= value <= one.high
        for one, value in zip(group.predictions, measured, strict=True)
        if one.low is not None and one.high is not None
    ]
    found = asdict(scores.score(measured, [one.value for one in group.predictions]))
    coverage = sum(inside) / len(inside) if inside else None
    return {"predictor": group.predictor, "compounds": group.compounds, **found, "coverage": coverage}


def _retrain(assay: Assay) -> None:
    switched_off = Schedule.objects.filter(assay=assay, enabled=False).exists()
    if not switched_off and not retraining.checks_of(assay).filter(state=Job.State.QUEUED).exists():
        retraining.request_check(assay=assay)


def model_that_followed(test: BlindTest) -> TrainedModel | None:
    """The first that was trained on the results of all its remaining candidates."""
    holding = Dataset.objects.filter(assay=test.assay)
    compounds = set(test.candidates.remaining().values_list("compound", flat=True))
    learnt = Count("rows__compound", filter=Q(rows__compound__in=compounds, rows__auxiliary=False), distinct=True)
    whole = holding.filter(created_at__gt=test.created_at).alias(learnt=learnt).filter(learnt=len(compounds))
    return promotion.all_models().filter(dataset__in=whole).last()
