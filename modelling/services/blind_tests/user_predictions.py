"""Seals the predictions that a user has made elsewhere."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction

from core.errors import Refusal
from modelling.models import BlindTest, SealedPrediction
from modelling.services.blind_tests import blindness, lifecycle, manifests
from modelling.services.blind_tests.sealing import seal, unrevealed
from registry.models import Compound

LARGEST_IE = 1e6


@dataclass(frozen=True)
class UserPrediction:
    """A user's own prediction of IE in %, with its 80 % interval if there is one."""

    value: float
    low: float | None = None
    high: float | None = None

    def __post_init__(self) -> None:
        if not all(abs(number) < LARGEST_IE for number in vars(self).values() if number is not None):
            raise Refusal("The prediction and its bounds must be values of the assay: efficiencies in %, say.")
        if (self.low is None) != (self.high is None):
            raise Refusal("An interval needs both low and high.")
        if self.low is not None and self.high is not None and not self.low <= self.value <= self.high:
            raise Refusal(f"The prediction {self.value:g} is not between {self.low:g} and {self.high:g}.")


class PredictionSealer:
    """Takes one predictor's predictions, inside a transaction."""

    def __init__(self, test: BlindTest, predictor: str) -> None:
        lifecycle.lock(test)
        if test.cancelled_at:
            raise Refusal(f"{test} is cancelled.")
        self.test, self.predictor = test, predictor
        self.candidates = {one.compound.skeleton: one for one in test.candidates.select_related("compound")}
        self.revealed = blindness.revealed(test.assay)
        earlier = SealedPrediction.objects.filter(candidate__blind_test=test, model=None, predictor=predictor)
        self.sealed = {one.candidate_id: UserPrediction(one.value, one.low, one.high) for one in earlier}

    def put(self, compound: Compound, prediction: UserPrediction) -> bool:
        """Seals the prediction, and returns whether it is new."""
        candidate = self.candidates.get(compound.skeleton)
        if candidate is None:
            raise Refusal(f"{compound} is no candidate of {self.test}.")
        if candidate.id in self.sealed:
            if self.sealed[candidate.id] != prediction:
                raise Refusal(f"'{self.predictor}' has sealed another prediction for {compound}, which stands.")
            return False
        if compound.skeleton in self.revealed:
            raise Refusal(f"{compound} has been measured, so a prediction would not be blind.")
        seal(candidate, SealedPrediction(predictor=self.predictor, structure=compound.smiles, **vars(prediction)))
        self.sealed[candidate.id] = prediction
        return True

    def close(self) -> None:
        """A predictor that could leave out the hard compounds would flatter its score."""
        if missing := [str(one) for one in unrevealed(self.test) if one.remains and one.id not in self.sealed]:
            raise Refusal(f"Every unmeasured candidate needs a prediction; missing are {', '.join(missing[:10])}.")
        manifests.record(self.test)


@transaction.atomic
def seal_user_predictions(
    *, test: BlindTest, predictor: str, predictions: Iterable[tuple[Compound, UserPrediction]]
) -> None:
    sealer = PredictionSealer(test, predictor)
    for compound, prediction in predictions:
        sealer.put(compound, prediction)
    sealer.close()
