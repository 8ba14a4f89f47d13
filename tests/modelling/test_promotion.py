"""Which model is current."""

import pytest
from django.db.models import F

from core import jobs
from core.models import Job
from experiments.models import Result
from modelling.models import TrainedModel
from modelling.services.training import promotion, retraining


@pytest.fixture
def nightly(ze41, small_recipes):
    """Runs the check and any training that it asks for, and gives the current version."""

    def run():
        retraining.request_check(assay=ze41)
        while job := Job.objects.filter(state="queued").last():
            jobs.run(job.id)
        assert not Job.objects.filter(state="failed").exists()
        return promotion.current_model(ze41).version

    return run


def correct_glycine():
    Result.objects.filter(compound__name="Glycine").update(value=F("value") + 5)


def model(version):
    return TrainedModel.objects.get(version=version)


def test_older_dataset_never_displaces_the_current_model(ze41, train, api, nightly):
    train()
    correct_glycine()
    assert nightly() == 2
    jobs.run(api.post("/api/v1/models/", {"assay": ze41.id, "dataset": model(1).dataset_id}).json()["id"])
    assert model(3).decision == "Not made current: ZE41 dataset v1 does not hold today's results."
    assert nightly() == 2


def test_same_recipe_on_the_same_data_changes_nothing(ze41, train):
    assert [train()["current"], train("--seed", 1)["current"]] == ["true", "false"]


@pytest.mark.parametrize("wrong", [F("value") / 100, -F("value") / 5], ids=["fractions", "wrong sign"])
def test_bad_import_does_not_replace_a_good_model_overnight(ze41, train, nightly, wrong):
    train()
    Result.objects.update(value=wrong)
    assert [nightly(), nightly()] == [1, 1]
    assert model(2).report.rmse < model(2).report.mean.rmse and "clearly worse" in model(2).decision
    assert TrainedModel.objects.count() == 2


def test_roll_back_stands_until_the_data_changes(ze41, train, manage, nightly):
    manage("select_features", "--assay", "ZE41", "--pool", "2d", "--method", "anova", "--seeds", 1)
    train()
    correct_glycine()
    assert nightly() == 2
    manage("roll_back", "--assay", "ZE41")
    assert train("--feature-set", 1)["current"] == "false"
    assert (nightly(), TrainedModel.objects.count()) == (1, 3)
    correct_glycine()
    assert nightly() == 4


def test_trying_another_recipe_does_not_stop_the_retraining(train, nightly):
    train()
    correct_glycine()
    assert train("--recipe", "exchem")["current"] == "false"
    assert (nightly(), model(3).recipe) == (3, "best")


def test_results_that_are_withdrawn_are_unlearnt(train, nightly):
    train()
    correct_glycine()
    assert nightly() == 2
    Result.objects.filter(compound__name="Glycine").update(value=-215)
    assert (nightly(), model(3).dataset) == (3, model(1).dataset)


def test_roll_back_takes_back_the_latest_choice_and_both_pages_tell_it(ze41, train, admin_client, api):
    for _ in range(3):
        train("--promote")
    for _ in range(2):
        promotion.make_current(model=model(1))
    assert [promotion.roll_back(model=model(version)).version for version in (1, 3)] == [3, 2]
    train()
    told = api.get(f"/api/v1/models/{model(1).id}/history/").json()
    assert [(one["version"], one["became_current"]) for one in told] == [(4, False)] + [
        (v, True) for v in (2, 3, 1, 3, 2, 1)
    ]
    for address in (f"experiments/assay/{ze41.id}", f"modelling/trainedmodel/{model(3).id}"):
        page = admin_client.get(f"/admin/{address}/change/").text
        assert page.index("Did not become current") < page.index("v3 was rolled back") < page.index("first model")
        assert "Made current" not in page
