import subprocess
import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from core import jobs
from experiments.models import Result
from modelling.models import TrainedModel
from modelling.services import training
from modelling.validation import splits
from registry.models import Compound


def scramble(assay):
    results = list(assay.results.all())
    for result, value in zip(results, np.random.default_rng(0).normal(-50, 40, len(results)), strict=True):
        Result.objects.filter(id=result.id).update(value=value)


def test_predictions_come_row_by_row_and_register_nothing(manage, ze41, file, train):
    assert train()["current"] == "true"
    content = "smiles,concentration_M\nNCC(=O)O,\n[Na+].NCC(=O)[O-],0.05\nC(,\nFC(F)(F)Br,\nNCC(=O)O,0.001\nNCC(=O)O,x"
    glycine, salt, broken, foreign, dilute, slip = manage("predict", file(content), "--assay", "ZE41")
    assert float(glycine["low"]) < float(glycine["prediction"]) < min(float(glycine["high"]), -50)
    assert (glycine["in_domain"], salt["prediction"]) == ("true", glycine["prediction"])
    assert (broken["row"], broken["prediction"], "not a valid SMILES" in broken["message"]) == ("3", "", True)
    assert (foreign["in_domain"], "Br, F" in foreign["message"], float(foreign["high"]) <= 100) == ("false", True, True)
    assert (dilute["in_domain"], slip["prediction"]) == ("false", "")
    assert Compound.objects.count() == 75


def test_on_noise_validation_shows_no_skill_and_the_model_is_not_promoted(manage, ze41, train, api):
    train()
    scramble(ze41)
    second = train()
    assert float(second["rmse"]) > float(second["rmse_of_mean"])
    assert (second["current"], training.current_model(ze41).version) == ("false", 1)
    for split in ("scaffold", "date"):
        assert float(manage("evaluate", "--assay", "ZE41", "--recipe", "quick", "--split", split)[0]["q2"]) < 0.1
    assert api.post(f"/api/v1/models/{TrainedModel.objects.get(version=2).id}/make-current/").json()["current"]


def test_schedule_retrains_only_when_the_data_has_changed(ze41, train):
    def fire():
        job = jobs.enqueue(training.retrain_changed)
        jobs.run(job.id)
        job.refresh_from_db()
        return job.message

    train()
    assert fire() == "ZE41: unchanged."
    scramble(ze41)
    assert [fire(), fire()] == ["ZE41: retraining on ZE41 dataset v2.", "ZE41: unchanged."]


@given(st.lists(st.integers(0, 30), min_size=2).filter(lambda groups: len(set(groups)) > 1), st.integers(0, 99))
def test_no_group_is_on_both_sides_of_a_fold(groups, seed):
    folds = splits.pairs(splits.at_random(groups, 10, seed))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(groups)))
    for training_rows, test in folds:
        assert len(test)
        assert not {groups[row] for row in training_rows} & {groups[row] for row in test}


def test_heavy_libraries_are_not_loaded_at_start():
    check = "import sys, eudio.wsgi, eudio.urls; print({'torch', 'numba', 'sklearn', 'dscribe'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout == "set()\n"
