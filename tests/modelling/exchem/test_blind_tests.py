import csv

import pytest
from django.db import DatabaseError

from core import jobs
from core.errors import Refusal
from core.models import Job
from experiments.models import Experiment, Result, Run
from experiments.services import bench, results
from modelling.models import BlindTest, Candidate, SealedPrediction
from modelling.services.blind_tests import lifecycle, sealing
from registry.services import lookup, merging


@pytest.fixture
def test(select):
    select("--count", 3, "--reserve", 2, "--save")
    return BlindTest.objects.get()


def remaining(test):
    return list(test.candidates.remaining())


def state():
    return BlindTest.objects.last().state


def finished(job_id):
    jobs.run(job_id)
    return Job.objects.get(id=job_id)


def test_life_from_proposal_to_retraining(test, api, admin_client, select):
    address = f"/api/v1/blind-tests/{test.id}/"
    dropped, first_reserve = remaining(test)[0], test.in_reserve[0]
    assert state() == "proposed"
    order = list(csv.DictReader(api.get(address + "order-list/").getvalue().decode("utf-8-sig").splitlines()))
    assert [line["compound"] for line in order] == [one.compound.code for one in remaining(test)]
    assert float(order[0]["needed_g"]) == pytest.approx(3 * 0.05 * 0.5 * dropped.compound.weight, rel=0.01)

    assert api.post(address + "set-up/", {"per_experiment": 2}).json()["state"] == "ordered"
    assert [one.runs.count() for one in Experiment.objects.order_by("id")] == [9, 6]
    assert api.post(address + "set-up/", {}).status_code == 400
    api.post(address + "drop/", {"compound": dropped.compound.code, "reason": "Cloudy", "insoluble": True})
    assert first_reserve in remaining(test) and len(remaining(test)) == 3
    assert not Run.objects.filter(batch__compound=dropped.compound).exists()
    assert dropped.compound.code not in {line["compound"] for line in select()}
    assert "insoluble" in api.post(address + "add/", {"compounds": [dropped.compound.code]}).json()["detail"]
    api.post(address + "set-up/", {})

    guesses = [{"compound": one.compound.code, "prediction": one.prediction.value - 7} for one in remaining(test)]
    assert "missing" in api.post(address + "seal/", {"predictor": "mine", "predictions": guesses[1:]}).json()["detail"]
    assert api.post(address + "seal/", {"predictor": "mine", "predictions": guesses}).status_code == 200

    # Simulated: each result lies 3 points below its prediction.
    volumes = {one.compound_id: 100 - (one.prediction.value - 3) for one in remaining(test)}
    for run in Run.objects.all():
        run.times_h, run.volumes_ml = [20], [volumes[run.batch.compound_id] if run.batch else 100]
        bench.save_run(run)
    assert state() == "measured"
    assert "not be blind" in api.post(address + "seal/", {"predictor": "late", "predictions": guesses}).json()["detail"]
    with pytest.raises(Refusal, match="flatter"):
        lifecycle.drop(test=test, compound=first_reserve.compound, reason="An outlier")
    assert not Job.objects.filter(kind="retrain_changed").exists()

    for experiment in Experiment.objects.all():
        bench.sign_off(experiment=experiment)
    scored = api.get(address).json()
    assert (scored["state"], scored["scores"]["rmse"], scored["scores"]["coverage"]) == ("scored", pytest.approx(3), 1)
    assert [(one["predictor"], one["rmse"]) for one in scored["other_scores"]] == [("mine", pytest.approx(4))]
    assert "retraining on" in finished(Job.objects.get(kind="retrain_changed").id).message
    assert "Blind error, round by round" in admin_client.get("/admin/").text
    assert "Rank correlation" in admin_client.get(f"/admin/modelling/blindtest/{test.id}/change/").text

    bench.reopen(experiment=experiment, reason="A misread burette")
    assert (state(), BlindTest.objects.get().scores) == ("measured", None)


def test_correction_rescores(test, ze41):
    for candidate in remaining(test):
        result = Result(assay=ze41, compound=candidate.compound, value=candidate.prediction.value - 3)
        results.save_reported(result)
    result.value -= 6
    results.save_reported(result)
    assert BlindTest.objects.get().scores["mae"] == pytest.approx(5)
    assert Job.objects.filter(kind="retrain_changed").count() == 1


def test_database_guards_what_is_sealed(test, train):
    train()
    for change in (
        lambda: SealedPrediction.objects.update(value=0),
        lambda: SealedPrediction.objects.all().delete(),
        lambda: Candidate.objects.update(compound=lookup.compound("Glycine")),
        lambda: BlindTest.objects.update(model=test.assay.trainedmodels.first()),
    ):
        with pytest.raises(DatabaseError, match="Cannot"):
            change()
    merged = remaining(test)[0]
    merging.merge(compound=merged.compound, into=lookup.compound("Glycine"), structure_was_wrong=True)
    merged.refresh_from_db()
    assert "had seen" in merged.dropped_because


def test_no_model_predicts_what_it_has_seen_in_the_assay(test, ze41, train):
    train()
    results.save_reported(Result(assay=ze41, compound=remaining(test)[0].compound, value=1))
    train()
    with pytest.raises(Refusal, match="has seen the result"):
        sealing.request_rival(test=test, version=3)
    assert finished(sealing.request_rival(test=test, version=2).id).state == "done"
    assert SealedPrediction.objects.filter(model__version=2).count() == 4


def test_reserve_that_another_test_took_replaces_nobody(test, api, ze41):
    taken, free = test.in_reserve
    started = api.post("/api/v1/blind-tests/by-hand/", {"assay": ze41.id, "compounds": [taken.compound.smiles]})
    assert finished(started.json()["id"]).result.candidates.get().compound == taken.compound
    assert lifecycle.drop(test=test, compound=remaining(test)[0].compound, reason="Not delivered") == free
    assert lifecycle.drop(test=test, compound=free.compound, reason="Not delivered") is None


def test_file_of_predictions_is_sealed_whole_or_not_at_all(test, manage, file):
    def load(lines, **expected):
        content = file("\n".join(["SMILES;Prediction (%);low;high", *lines]))
        return manage("import_predictions", content, "--assay", "ZE41", "--round", 1, "--predictor", "GP", **expected)

    lines = [f"{one.compound.smiles};1,5;0;9" for one in remaining(test)]
    report = load([*lines, "Glycine;1;;", f"{test.in_reserve[0].compound.code};5;6;7"], fails=True)
    assert "no candidate" in report[3]["message"] and "not between" in report[4]["message"]
    with pytest.raises(Refusal, match="missing"):
        load(lines[1:])
    assert not SealedPrediction.objects.filter(predictor="GP").exists()
    assert [line["status"] for line in load(lines) + load(lines)] == ["new"] * 3 + ["existing"] * 3
    assert "which stands" in load([lines[0].replace("1,5", "2,5")], fails=True)[0]["message"]
    assert set(SealedPrediction.objects.filter(predictor="GP").values_list("value", "high")) == {(1.5, 9)}
