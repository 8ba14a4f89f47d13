"""Seals predictions, and sees to it that each is blind."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from core import audit, jobs
from core.errors import Refusal
from core.models import Job
from core.progress import Progress
from experiments.models import Assay
from experiments.models.assays import CONCENTRATION
from experiments.models.setup import Setup
from experiments.services import evaluation
from modelling.models import BlindTest, Candidate, SealedPrediction, TrainedModel
from modelling.services.blind_tests import blindness, lifecycle, manifests, proposals, scoring
from modelling.services.blind_tests.proposals import Proposal
from modelling.services.datasets import versions
from modelling.services.training import methods, promotion
from registry.chemistry import parents
from registry.models import Batch, Catalogue, Compound

FEW, MOST_BY_HAND = 20, 1000


def predictor_for(assay: Assay, version: int | None = None) -> TrainedModel:
    assay.require(Assay.Kind.COMPOUNDS)
    model = promotion.model_of(assay, version)
    methods.require_unchanged(model)
    return model


def _check_free(compounds: Iterable[Compound], obstacles: Mapping[str, str]) -> None:
    if faults := [f"{one} is {why}." for one in compounds if (why := obstacles.get(one.skeleton))]:
        raise Refusal(" ".join(faults[:10]))


def seal(candidate: Candidate, prediction: SealedPrediction) -> None:
    prediction.candidate, prediction.sealed_by_id = candidate, audit.current_user_id()
    prediction.save()


def start(model: TrainedModel, chosen: Sequence[Proposal], **details: Any) -> BlindTest:
    """Creates the blind test. Call it inside the transaction that stores a job's result."""
    evaluation.lock(model.assay)
    number = versions.next_number(model.assay.blind_tests.all(), "round")
    details |= {"conditions": asdict(Setup.of(model.assay)), "usual_conditions": model.assay.usual_conditions.given}
    test = BlindTest.objects.create(assay=model.assay, round=number, model=model, **details)
    _add(test, chosen)
    return test


def _add(test: BlindTest, chosen: Sequence[Proposal]) -> None:
    lifecycle.lock(test)
    lifecycle.require_open(test)
    lifecycle.require_sealed_conditions(test)
    if merged := Compound.objects.filter(
        id__in=[one.candidate.compound_id for one in chosen], merged_into__isnull=False
    ).first():
        raise Refusal(f"{merged.code} has just been merged into {merged.merged_into}: choose again.")
    _check_free((one.candidate.compound for one in chosen), blindness.obstacles(test.model))
    earlier = {one.compound.skeleton: one for one in test.candidates.select_related("compound")}
    for proposal in chosen:
        if known := earlier.get(proposal.candidate.compound.skeleton):
            _check_same_question(known, proposal.candidate)
            known.reserve, known.dropped_because = False, ""
            known.save()
        else:
            proposal.candidate.blind_test = test
            proposal.candidate.save()
            seal(proposal.candidate, proposal.prediction)
    manifests.record(test)
    scoring.rescore(test.assay)


def _check_same_question(sealed: Candidate, asked: Candidate) -> None:
    if (sealed.compound, sealed.concentration_M) != (asked.compound, asked.concentration_M):
        raise Refusal(
            f"{sealed.blind_test} has sealed {sealed.compound} at {sealed.concentration_M:g} M: "
            f"start another blind test for {asked.compound} at {asked.concentration_M:g} M."
        )


def question_for(assay: Assay, test: BlindTest | None) -> tuple[TrainedModel, float]:
    """The model and the concentration that a candidate of the test, or of a new one, is sealed with."""
    if test is None:
        return predictor_for(assay), assay.usual_concentration_m
    if test.assay != assay:
        raise Refusal(f"{test} belongs to another assay than {assay}.")
    return test.model, max(test.candidates.values_list("concentration_M", flat=True))


def request_by_hand(
    *,
    assay: Assay,
    compounds: Sequence[Compound | Batch],
    test: BlindTest | None = None,
    catalogue: Catalogue | None = None,
    version: int | None = None,
    concentration_M: float | None = None,
) -> Job:
    """Adds the compounds to the test, or to a new one. A candidate in reserve or dropped returns as it was sealed.

    `version` and `concentration_M` are those whose predictions the user has been shown, if any. A compound that is
    given as a batch keeps that batch.
    """
    batch_ids = [one.id for one in compounds if isinstance(one, Batch)]
    wanted = [one.compound if isinstance(one, Batch) else one for one in compounds]
    if not 0 < len(compounds) <= MOST_BY_HAND:
        raise Refusal(f"Name from 1 to {MOST_BY_HAND:,} compounds.")
    CONCENTRATION.check(concentration_M)
    model, usual_m = question_for(assay, test)
    if test:
        lifecycle.require_open(test)
        lifecycle.require_sealed_conditions(test)
        if version not in (None, model.version):
            raise Refusal(f"{test} seals the predictions of {model}, not of v{version}: start another blind test.")
    model = predictor_for(assay, version or model.version)
    _check_free(wanted, blindness.obstacles(model))
    by_skeleton: dict[str, Compound] = {}
    for compound in wanted:
        if not compound.smiles or parents.is_mixture(compound.smiles):
            raise Refusal(f"{compound} is no single structure, so no model can predict it.")
        if (first := by_skeleton.setdefault(compound.skeleton, compound)) != compound:
            raise Refusal(f"{first} and {compound} differ only in stereo: choose one.")
    return jobs.enqueue_once(
        add_few if len(compounds) <= FEW else add_many,
        title=f"Add candidates to {test or f'a new blind test of {assay}'}",
        model_id=model.id,
        compound_ids=[compound.id for compound in by_skeleton.values()],
        test_id=test and test.id,
        catalogue_id=catalogue.id if catalogue else test and test.catalogue_id,
        concentration_m=concentration_M or usual_m,
        batch_ids=batch_ids,
    )


def _predicted(model: TrainedModel, candidates: Sequence[Candidate], progress: Progress) -> list[SealedPrediction]:
    found, asked = [], [(candidate.compound, candidate.concentration_M) for candidate in candidates]
    for candidate, answer in zip(candidates, proposals.predictions(model, asked, progress), strict=True):
        if isinstance(answer, str):
            raise Refusal(f"{model} cannot predict {candidate}. {answer}")
        found.append(answer)
    return found


@jobs.kind("add_few", "Add candidates", jobs.Rights.of("modelling.blindtest"), jobs.Queue.SHORT)
def add_few(progress: Progress, **parameters: Any) -> jobs.Finish:
    return add_many.handler(progress, **parameters)


@jobs.kind("add_many", "Add candidates", jobs.Rights.of("modelling.blindtest"))
def add_many(
    progress: Progress,
    *,
    model_id: int,
    compound_ids: list[int],
    test_id: int | None,
    catalogue_id: int | None,
    concentration_m: float | None = None,
    batch_ids: Sequence[int] = (),
) -> jobs.Finish:
    model, catalogue = promotion.all_models().get(id=model_id), Catalogue.objects.filter(id=catalogue_id or 0).first()
    found = Compound.objects.select_related("merged_into").in_bulk(compound_ids)
    if len(found) < len(compound_ids):
        raise Refusal("One of the compounds has been deleted.")
    compounds = [found[one].merged_into or found[one] for one in compound_ids]
    molar = concentration_m or model.assay.usual_concentration_m
    batches = {batch.compound_id: batch for batch in Batch.objects.filter(id__in=batch_ids)}
    candidates = [
        Candidate(compound=one, batch=batches.get(one.id), concentration_M=molar, reason="Chosen by hand.")
        for one in compounds
    ]
    predictions = _predicted(model, candidates, progress.part(0, 0.7))
    proposals.describe(model.assay, catalogue, candidates, progress.part(0.7, 1))
    chosen = list(map(Proposal, candidates, predictions))

    def finish() -> jobs.Outcome:
        if test_id:
            _add(test := BlindTest.objects.get(id=test_id), chosen)
        else:
            test = start(model, chosen, catalogue=catalogue)
        return jobs.Outcome(f"Added {len(chosen)} to the candidates of {test}.", test)

    return finish


def unrevealed(test: BlindTest) -> list[Candidate]:
    """Those that a prediction can still be sealed for, the reserve included."""
    revealed = blindness.revealed(test.assay)
    candidates = test.candidates.filter(dropped_because="").select_related("compound")
    return [one for one in candidates if one.compound.skeleton not in revealed]


def request_rival(*, test: BlindTest, version: int) -> Job:
    """Has another of the assay's models predict the candidates too."""
    model = predictor_for(test.assay, version)
    _left_for(test, model)
    return jobs.enqueue_once(seal_rival, title=f"Seal the predictions of {model}", test_id=test.id, model_id=model.id)


def _left_for(test: BlindTest, model: TrainedModel) -> list[Candidate]:
    lifecycle.require_open(test)
    seen = blindness.seen_by(model)
    for candidate in test.candidates.remaining().select_related("compound"):
        if candidate.compound.skeleton in seen:
            raise Refusal(f"{model} has seen the result of {candidate}, so it cannot predict {test}.")
    done = set(test.candidates.filter(predictions__model=model))
    left = [one for one in unrevealed(test) if one not in done and one.compound.skeleton not in seen]
    if not any(one.remains for one in left):
        raise Refusal(f"{test} has no unmeasured candidate that {model} has not predicted.")
    return left


@jobs.kind("seal_rival", "Seal a model's predictions", jobs.Rights.of("modelling.sealedprediction"))
def seal_rival(progress: Progress, *, test_id: int, model_id: int) -> jobs.Finish:
    test, model = BlindTest.objects.get(id=test_id), promotion.all_models().get(id=model_id)
    candidates = _left_for(test, model)
    predictions = dict(zip(candidates, _predicted(model, candidates, progress), strict=True))

    def finish() -> jobs.Outcome:
        lifecycle.lock(test)
        for candidate in _left_for(test, model):
            if candidate in predictions:
                seal(candidate, predictions[candidate])
        manifests.record(test)
        return jobs.Outcome(f"Sealed the predictions of {model} in {test}.", test)

    return finish
