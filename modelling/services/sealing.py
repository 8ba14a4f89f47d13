"""Seals predictions, and sees to it that each is blind."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from core import audit, jobs
from core.errors import Refusal
from core.models import Job
from core.progress import Progress
from experiments.models import Assay
from experiments.services import evaluation
from modelling.models import BlindTest, Candidate, SealedPrediction, TrainedModel
from modelling.services import blind_tests, blindness, promotion, proposals, versions
from modelling.services.proposals import Proposal
from registry.models import Catalogue, Compound

FEW, MOST_BY_HAND = 20, 1000
LARGEST_IE = 1e6


def predictor_for(assay: Assay, version: int | None = None) -> TrainedModel:
    assay.require(Assay.Kind.COMPOUNDS)
    return promotion.model_of(assay, version)


def _check_free(compounds: Iterable[Compound], obstacles: Mapping[str, str]) -> None:
    if faults := [f"{one} is {why}." for one in compounds if (why := obstacles.get(one.skeleton))]:
        raise Refusal(" ".join(faults[:10]))


def _seal(candidate: Candidate, prediction: SealedPrediction) -> None:
    prediction.candidate, prediction.sealed_by_id = candidate, audit.current_user_id()
    prediction.save()


def start(model: TrainedModel, chosen: Sequence[Proposal], **details: Any) -> BlindTest:
    """Inside the transaction that stores a job's result."""
    number = versions.next_number(model.assay.blind_tests.all(), "round")
    test = BlindTest.objects.create(assay=model.assay, round=number, model=model, **details)
    _add(test, chosen)
    return test


def _add(test: BlindTest, chosen: Sequence[Proposal]) -> None:
    evaluation.lock(test.assay)
    test.refresh_from_db()
    _check_open(test)
    _check_free((one.candidate.compound for one in chosen), blindness.obstacles(test.model))
    earlier = {one.compound.skeleton: one for one in test.candidates.select_related("compound")}
    for proposal in chosen:
        if known := earlier.get(proposal.candidate.compound.skeleton):
            known.reserve, known.dropped_because = False, ""
            known.save()
        else:
            proposal.candidate.blind_test = test
            proposal.candidate.save()
            _seal(proposal.candidate, proposal.prediction)
    blind_tests.rescore(test.assay)


def _check_open(test: BlindTest) -> None:
    if test.state not in BlindTest.OPEN:
        raise Refusal(f"{test} is {test.state}: start another blind test.")


def request_by_hand(
    *, assay: Assay, compounds: Sequence[Compound], test: BlindTest | None = None, catalogue: Catalogue | None = None
) -> Job:
    """Adds the compounds to the test, or to a new one. A candidate in reserve or dropped returns as it was sealed."""
    if not 0 < len(compounds) <= MOST_BY_HAND:
        raise Refusal(f"Name from 1 to {MOST_BY_HAND:,} compounds.")
    if test and test.assay != assay:
        raise Refusal(f"{test} belongs to another assay than {assay}.")
    if test:
        _check_open(test)
    model = test.model if test else predictor_for(assay)
    _check_free(compounds, blindness.obstacles(model))
    by_skeleton: dict[str, Compound] = {}
    for compound in compounds:
        if (first := by_skeleton.setdefault(compound.skeleton, compound)) != compound:
            raise Refusal(f"{first} and {compound} differ only in stereo: choose one.")
    return jobs.enqueue(
        add_few if len(compounds) <= FEW else add_many,
        title=f"Add candidates to {test or f'a new blind test of {assay}'}",
        model_id=model.id,
        compound_ids=[compound.id for compound in by_skeleton.values()],
        test_id=test and test.id,
        catalogue_id=catalogue.id if catalogue else test and test.catalogue_id,
    )


def _predicted(model: TrainedModel, compounds: Sequence[Compound], progress: Progress) -> list[SealedPrediction]:
    found = []
    for compound, answer in zip(compounds, proposals.predictions(model, compounds, progress), strict=True):
        if isinstance(answer, str):
            raise Refusal(f"{model} cannot predict {compound}. {answer}")
        found.append(answer)
    return found


@jobs.kind("add_few", "Add candidates", jobs.Rights.of("modelling.blindtest"), jobs.Queue.SHORT)
def add_few(progress: Progress, **parameters: Any) -> jobs.Finish:
    return add_many.handler(progress, **parameters)


@jobs.kind("add_many", "Add candidates", jobs.Rights.of("modelling.blindtest"))
def add_many(
    progress: Progress, *, model_id: int, compound_ids: list[int], test_id: int | None, catalogue_id: int | None
) -> jobs.Finish:
    model, catalogue = promotion.all_models().get(id=model_id), Catalogue.objects.filter(id=catalogue_id or 0).first()
    found = Compound.objects.select_related("merged_into").in_bulk(compound_ids)
    if len(found) < len(compound_ids):
        raise Refusal("One of the compounds has been deleted.")
    compounds = [found[one].merged_into or found[one] for one in compound_ids]
    predictions = _predicted(model, compounds, progress.part(0, 0.7))
    candidates = [Candidate(compound=compound, reason="Chosen by hand.") for compound in compounds]
    proposals.describe(model.assay, catalogue, candidates, progress.part(0.7, 1))
    chosen = list(map(Proposal, candidates, predictions))

    def finish() -> jobs.Outcome:
        if test_id:
            _add(test := BlindTest.objects.get(id=test_id), chosen)
        else:
            test = start(model, chosen, catalogue=catalogue)
        return jobs.Outcome(f"Added {len(chosen)} to the candidates of {test}.", test)

    return finish


def _unrevealed(test: BlindTest) -> list[Candidate]:
    """Those that a prediction can still be sealed for, the reserve included."""
    revealed = blindness.revealed(test.assay)
    candidates = test.candidates.filter(dropped_because="").select_related("compound")
    return [one for one in candidates if one.compound.skeleton not in revealed]


def request_rival(*, test: BlindTest, version: int) -> Job:
    """Has another of the assay's models predict the candidates too."""
    model = promotion.model_of(test.assay, version)
    _left_for(test, model)
    return jobs.enqueue(seal_rival, title=f"Seal the predictions of {model}", test_id=test.id, model_id=model.id)


def _left_for(test: BlindTest, model: TrainedModel) -> list[Candidate]:
    seen = blindness.seen_by(model)
    for candidate in test.candidates.remaining().select_related("compound"):
        if candidate.compound.skeleton in seen:
            raise Refusal(f"{model} has seen the result of {candidate}, so it cannot predict {test}.")
    done = set(test.candidates.filter(predictions__model=model))
    left = [one for one in _unrevealed(test) if one not in done and one.compound.skeleton not in seen]
    if not any(one.remains for one in left):
        raise Refusal(f"{test} has no unmeasured candidate that {model} has not predicted.")
    return left


@jobs.kind("seal_rival", "Seal a model's predictions", jobs.Rights.of("modelling.sealedprediction"))
def seal_rival(progress: Progress, *, test_id: int, model_id: int) -> jobs.Finish:
    test, model = BlindTest.objects.get(id=test_id), promotion.all_models().get(id=model_id)
    candidates = _left_for(test, model)
    predictions = dict(zip(candidates, _predicted(model, [one.compound for one in candidates], progress), strict=True))

    def finish() -> jobs.Outcome:
        evaluation.lock(test.assay)
        for candidate in _left_for(test, model):
            if candidate in predictions:
                _seal(candidate, predictions[candidate])
        return jobs.Outcome(f"Sealed the predictions of {model} in {test}.", test)

    return finish


@dataclass(frozen=True)
class Guess:
    """A user's own prediction of IE in %, with its 80 % interval if there is one."""

    value: float
    low: float | None = None
    high: float | None = None

    def __post_init__(self) -> None:
        if not all(abs(number) < LARGEST_IE for number in vars(self).values() if number is not None):
            raise Refusal("The prediction and its bounds must be efficiencies in %.")
        if (self.low is None) != (self.high is None):
            raise Refusal("An interval needs both low and high.")
        if self.low is not None and self.high is not None and not self.low <= self.value <= self.high:
            raise Refusal(f"The prediction {self.value:g} is not between {self.low:g} and {self.high:g}.")


class Envelope:
    """Takes one predictor's guesses, inside a transaction."""

    def __init__(self, test: BlindTest, predictor: str) -> None:
        evaluation.lock(test.assay)
        self.test, self.predictor = test, predictor
        self.candidates = {one.compound.skeleton: one for one in test.candidates.select_related("compound")}
        self.revealed = blindness.revealed(test.assay)
        earlier = SealedPrediction.objects.filter(candidate__blind_test=test, model=None, predictor=predictor)
        self.sealed = {one.candidate_id: Guess(one.value, one.low, one.high) for one in earlier}

    def put(self, compound: Compound, guess: Guess) -> bool:
        """Whether it is new."""
        candidate = self.candidates.get(compound.skeleton)
        if candidate is None:
            raise Refusal(f"{compound} is no candidate of {self.test}.")
        if candidate.id in self.sealed:
            if self.sealed[candidate.id] != guess:
                raise Refusal(f"'{self.predictor}' has sealed another prediction for {compound}, which stands.")
            return False
        if compound.skeleton in self.revealed:
            raise Refusal(f"{compound} has been measured, so a prediction would not be blind.")
        _seal(candidate, SealedPrediction(predictor=self.predictor, structure=compound.smiles, **vars(guess)))
        self.sealed[candidate.id] = guess
        return True

    def close(self) -> None:
        """A predictor that could leave out the hard compounds would flatter its score."""
        if missing := [str(one) for one in _unrevealed(self.test) if one.remains and one.id not in self.sealed]:
            raise Refusal(f"Every unmeasured candidate needs a prediction; missing are {', '.join(missing[:10])}.")


@transaction.atomic
def seal_guesses(*, test: BlindTest, predictor: str, guesses: Iterable[tuple[Compound, Guess]]) -> None:
    envelope = Envelope(test, predictor)
    for compound, guess in guesses:
        envelope.put(compound, guess)
    envelope.close()
