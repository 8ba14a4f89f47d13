"""Any order of a lab's ordinary steps keeps blind tests blind, and leaves the current model alone on unchanged data.

The results are simulated.
"""

from contextlib import suppress
from datetime import date
from itertools import count

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from core import jobs
from core.errors import Refusal
from core.models import Job
from experiments.models import Assay, Material, Result
from experiments.services import assays, results
from modelling.models import Candidate, SealedPrediction
from modelling.science.learners import autoencoder
from modelling.science.validation import report
from modelling.services.blind_tests import lifecycle, scoring, sealing, user_predictions
from modelling.services.datasets import freezing
from modelling.services.training import fitting, promotion, retraining

KNOWN = [f"{'C' * length}{end}" for length in range(1, 5) for end in ("C(=O)O", "CN", "CO")]
UNTESTED = ["OCCO", "NCCO", "OCC(=O)O"]
NOT_TO_BE_SCORED = 7.77
untested = st.sampled_from(range(len(UNTESTED)))
numbers = count()


def run_jobs():
    while job := Job.objects.filter(state="queued").last():
        jobs.run(job.id)
    assert not Job.objects.filter(message__startswith="An unexpected").exists()


class Lab(RuleBasedStateMachine):
    """It keeps its own account of what was revealed before each seal, and of the data at each choice of model."""

    def __init__(self, known, compounds, seen):
        super().__init__()
        self.compounds, self.seen = compounds, seen
        # On a metal of its own, so that no earlier example's assay is related to it.
        name = f"Simulated {next(numbers)}"
        self.assay = Assay(name=name, material=Material.objects.create(name=name, metal=name))
        assays.save_assay(self.assay)
        for compound in known:
            results.save_reported(
                Result(assay=self.assay, compound=compound, value=-90 if "N" in compound.smiles else 40)
            )
        self.revealed, self.checked_seals = set(), set()
        for recipe in ("exchem", "best"):
            self.train(recipe, promote=True, on_first_dataset=False)

    def current(self):
        return promotion.current_model(self.assay)

    def open_test(self):
        return self.assay.blind_tests.filter(cancelled_at=None).first()

    @rule(
        at=untested,
        molar=st.sampled_from([0.05, 0.05, 0.05, 0.001]),
        day=st.sampled_from([None, None, None, date(2020, 1, 1)]),
    )
    def enter_result(self, at, molar, day):
        value = 10 * at if (molar, day) == (0.05, None) else NOT_TO_BE_SCORED
        results.save_reported(
            Result(assay=self.assay, compound=self.compounds[at], value=value, concentration_M=molar, date=day)
        )
        self.revealed.add(self.compounds[at].id)

    @rule(step=st.sampled_from([-1, 1]))
    def correct_result(self, step):
        result = self.assay.results.first()
        result.value += step
        results.save_reported(result)

    @rule(at=untested)
    def delete_results(self, at):
        for result in self.assay.results.filter(compound=self.compounds[at]):
            results.delete_reported(result)

    @rule(at=untested, into_open_test=st.booleans())
    def seal(self, at, into_open_test):
        with suppress(Refusal):
            test = self.open_test() if into_open_test else None
            jobs.run(sealing.request_by_hand(assay=self.assay, compounds=[self.compounds[at]], test=test).id)

    @rule()
    def seal_own_predictions(self):
        with suppress(Refusal):
            if test := self.open_test():
                guesses = [(one.compound, user_predictions.UserPrediction(1)) for one in test.candidates.remaining()]
                user_predictions.seal_user_predictions(
                    test=test, predictor=f"Mine {next(numbers)}", predictions=guesses
                )

    @rule(at=untested)
    def drop(self, at):
        with suppress(Refusal):
            if test := self.open_test():
                lifecycle.drop(test=test, compound=self.compounds[at], reason="Spilt")

    @rule(recipe=st.sampled_from(["best", "exchem"]), promote=st.booleans(), on_first_dataset=st.booleans())
    def train(self, recipe, promote, on_first_dataset):
        before, today = self.current(), freezing.todays_hash(self.assay)
        dataset = self.assay.datasets.last() if on_first_dataset else None
        jobs.run(fitting.request_training(assay=self.assay, recipe=recipe, promote=promote, dataset=dataset).id)
        if self.current() != before:
            if before and not promote:
                assert self.current().dataset.hash == today
                assert recipe != before.recipe or today != self.data_when_chosen
            self.data_when_chosen = today

    @rule()
    def roll_back(self):
        with suppress(Refusal):
            promotion.roll_back(model=self.current())
            self.data_when_chosen = freezing.todays_hash(self.assay)
            self.seen.add("roll back")

    @rule()
    def nightly_check(self):
        before, today = self.current(), freezing.todays_hash(self.assay)
        retraining.request_check(assay=self.assay)
        run_jobs()
        if self.current() != before:
            assert today != self.data_when_chosen
            self.data_when_chosen = today
            self.seen.add("retraining")
        versions = self.assay.trainedmodels.count()
        retraining.request_check(assay=self.assay)
        run_jobs()
        assert self.assay.trainedmodels.count() == versions

    @invariant()
    def nothing_revealed_is_sealed_or_scored(self):
        # No step both reveals and seals, so a seal that is new is late exactly if its compound is revealed by now.
        for sealed in SealedPrediction.objects.filter(candidate__blind_test__assay=self.assay).exclude(
            id__in=self.checked_seals
        ):
            assert sealed.candidate.compound_id not in self.revealed
            self.checked_seals.add(sealed.id)
        assert not Candidate.objects.filter(measured=NOT_TO_BE_SCORED).exists()
        for test in self.assay.blind_tests.exclude(scores=None):
            candidates = list(scoring.candidates_of(test))
            dropped = {one.compound_id for one in candidates if one.dropped_because}
            assert test.scores["n"] == len(candidates) - len(dropped)
            assert test.scores["dropped_and_measured"] == len(dropped & self.revealed)
            self.seen.add("score")

    def teardown(self):
        Job.objects.filter(state="queued").delete()


def test_no_order_of_steps_breaks_a_promise(transactional_db, register, small_recipes, monkeypatch):
    # None of these has a say in a promise, and they would take most of the time.
    monkeypatch.setattr("modelling.kinds.compounds.kind.FOLDS", 3)
    monkeypatch.setattr(report, "CURVE_SHARES", ())
    monkeypatch.setattr(autoencoder, "outliers", lambda x, groups, seed: np.zeros(len(x), bool))
    known, compounds, seen = list(map(register, KNOWN)), list(map(register, UNTESTED)), set()
    # One order by hand shows that the steps reach each of the promises, whichever orders are drawn.
    lab = Lab(known, compounds, seen)
    lab.seal(0, into_open_test=False)
    lab.nothing_revealed_is_sealed_or_scored()
    lab.enter_result(0, molar=0.05, day=None)
    lab.nightly_check()
    lab.roll_back()
    lab.nothing_revealed_is_sealed_or_scored()
    assert seen == {"roll back", "retraining", "score"}
    run_state_machine_as_test(
        lambda: Lab(known, compounds, seen), settings=settings(max_examples=15, stateful_step_count=25)
    )
