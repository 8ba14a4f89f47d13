import subprocess
import sys

import pytest
from django.core import mail
from django_celery_beat.models import PeriodicTask

from core import jobs
from core.errors import Refusal
from core.models import Job
from experiments.models import Result
from modelling.models import Schedule, TrainedModel
from modelling.services.features import matrices
from modelling.services.training import fitting, promotion, retraining, schedules
from registry.models import Compound


def test_predictions_come_row_by_row_with_their_reasons_and_register_nothing(manage, ze41, file, train):
    line = train()
    assert (line["recipe"], line["current"]) == ("best", "true")
    assert float(line["rmse"]) < 0.8 * float(line["rmse_of_mean"])
    content = (
        "smiles,concentration_M\nNCC(=O)O,\n[Na+].NCC(=O)[O-],0.05\nC(,\nFC(F)(F)Br,\nNCC(=O)O,0.0001\nNCC(=O)O,x\n"
        "[Na+].[F-],"
    )
    glycine, salt, broken, foreign, dilute, slip, inorganic = manage("predict", file(content), "--assay", "ZE41")
    assert float(glycine["low"]) < float(glycine["prediction"]) < min(float(glycine["high"]), -100)
    assert (glycine["in_domain"], salt["prediction"]) == ("true", glycine["prediction"])
    assert glycine["neighbours"].startswith("Glycine (-215 %, similarity 1.00); ")
    assert "buffers from pH 7 to 11 -" in glycine["influences"]
    assert (broken["row"], broken["prediction"], "not a valid SMILES" in broken["message"]) == ("3", "", True)
    assert (foreign["in_domain"], "Br, F" in foreign["message"], float(foreign["high"]) <= 100) == ("false", True, True)
    assert (dilute["in_domain"], dilute["message"]) == ("false", "The assay has no result below 0.03 M.")
    assert float(dilute["prediction"]) > float(glycine["prediction"]) + 50
    assert (slip["prediction"], inorganic["in_domain"]) == ("", "false")
    assert manage("predict", file("smiles\nC("), "--assay", "ZE41")[0]["prediction"] == ""
    assert Compound.objects.count() == 75
    assert float(manage("rebuild", "--assay", "ZE41")[0]["largest_difference"]) < 1e-6


def test_model_that_does_not_beat_the_mean_is_promoted_only_on_request(manage, ze41, train, scramble, admin_client):
    train()
    scramble()
    assert (train()["current"], promotion.current_model(ze41).version) == ("false", 1)
    assert "does not beat the mean" in TrainedModel.objects.get(version=2).decision
    assert train("--promote")["current"] == "true"

    third = promotion.current_model(ze41)
    address = f"/admin/modelling/trainedmodel/{third.id}/roll-back/"
    assert address in admin_client.get(f"/admin/experiments/assay/{ze41.id}/change/").text
    admin_client.post(address)
    assert promotion.current_model(ze41).version == 1
    assert "is not the current model" in admin_client.post(address).text
    with pytest.raises(Refusal, match="No model was current before"):
        manage("roll_back", "--assay", "ZE41")


def test_other_recipe_must_do_no_worse_on_the_same_folds(manage, ze41, file, train, api, admin_client):
    paper, best, exchem = (train("--recipe", name) for name in ("paper", "best", "exchem"))
    assert [line["current"] for line in (paper, best, exchem)] == ["true", "true", "false"]
    first, second, third = TrainedModel.objects.order_by("version")
    assert f"no worse than the {first.report.rmse:.1f} of v1" in second.decision
    assert f"worse than the {second.report.rmse:.1f} of v2" in third.decision
    for version in (1, 3):
        chosen = ("--assay", "ZE41", "--model", version)
        assert float(manage("rebuild", *chosen)[0]["largest_difference"]) < 1e-3
        (dilute,) = manage("predict", file("smiles,concentration_M\nCCC(N)C(=O)O,0.001"), *chosen)
        assert ("knows only 0.05 M" in dilute["message"], bool(dilute["influences"])) == (True, True)

    gap = api.post(f"/api/v1/models/{second.id}/compare/", {"version": 1}).json()
    assert gap["rmse_gap"] == pytest.approx(second.report.rmse - first.report.rmse)
    assert gap["gap_bounds"][0] < gap["rmse_gap"] < gap["gap_bounds"][1]
    assert "itself" in api.post(f"/api/v1/models/{second.id}/compare/", {"version": 2}).json()["detail"]
    assert "v2 is better" in admin_client.post(f"/admin/modelling/trainedmodel/{third.id}/compare/").text
    assert api.post(f"/api/v1/models/{third.id}/make-current/").json()["current"]
    assert [api.post(f"/api/v1/models/{one.id}/roll-back/").json()["version"] for one in (third, second)] == [2, 1]
    with pytest.raises(Refusal, match="takes no feature set"):
        train("--recipe", "best", "--feature-set", "1")


def test_recipe_that_cannot_take_the_dataset_does_not_block_its_successor(ze41, train, monkeypatch):
    train("--recipe", "exchem")
    monkeypatch.setattr(matrices, "MOST_SIMILARITIES", 10)
    assert train("--recipe", "best")["current"] == "true"
    assert "cannot be refitted" in Job.objects.latest("id").message


def test_schedule_retrains_only_when_the_data_has_changed_and_emails_the_decision(ze41, train, settings, api):
    def check():
        job = retraining.request_check(assay=ze41)
        jobs.run(job.id)
        job.refresh_from_db()
        return job.message

    train()
    settings.EMAIL_HOST = "configured"  # the test backend only collects the messages
    address = f"/api/v1/schedules/{ze41.schedule.id}/"
    assert api.patch(address, {"notify": "nobody"}).status_code == 400
    api.patch(address, {"notify": "a@example.org, b@example.org", "every": "week", "at": "03:30"})
    crontab = Schedule.objects.get().task.crontab
    assert (crontab.minute, crontab.hour, crontab.day_of_week) == ("30", "3", "0")
    assert retraining.retrain_changed.name == schedules.KIND

    assert check() == "ZE41: unchanged."
    Result.objects.filter(compound__name="Glycine").update(value=-200)
    assert [check(), check()] == ["ZE41: retraining on ZE41 dataset v2.", "ZE41: unchanged."]
    jobs.run(Job.objects.get(kind=fitting.train.name, state="queued").id)
    jobs.run(Job.objects.get(kind="email_decision").id)
    (message,) = mail.outbox
    assert (message.subject, message.to) == ("[Eudio] ZE41 model v2: made current", ["a@example.org", "b@example.org"])
    assert "beats the mean" in message.body

    promotion.roll_back(model=promotion.current_model(ze41))
    assert check() == "ZE41: unchanged."
    assert (api.delete(address).status_code, PeriodicTask.objects.count()) == (204, 0)


def test_heavy_libraries_are_not_loaded_at_start():
    check = "import sys, eudio.wsgi, eudio.urls; print({'torch', 'numba', 'sklearn', 'dscribe'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout == "set()\n"
