"""Only a result that answers the sealed question, and that came afterwards, is scored as blind."""

from datetime import date

import pytest

from core import jobs
from core.errors import Refusal
from core.models import Job
from experiments.models import Experiment, Result, Run
from experiments.services import assays, bench, results
from modelling.models import BlindTest
from modelling.services.blind_tests import lifecycle, ordering, sealing, user_predictions
from modelling.services.discovery import landscapes
from modelling.services.training import promotion
from registry.services import curation, lookup, merging


@pytest.fixture
def test(select):
    select("--count", 4, "--reserve", 1, "--save")
    return BlindTest.objects.get()


def measure(candidate, **details):
    """Simulated: 3 points below the prediction, unless told otherwise."""
    details = {"value": candidate.prediction.value - 3} | details
    result = Result(assay=candidate.blind_test.assay, compound=candidate.compound, **details)
    results.save_reported(result)
    return result


def fresh(row):
    return type(row).objects.get(id=row.id)


def finished(job):
    jobs.run(job["id"] if isinstance(job, dict) else job.id)
    return Job.objects.get(id=job["id"] if isinstance(job, dict) else job.id)


@pytest.mark.parametrize(
    ("details", "fault"),
    [({"concentration_M": 0.0005}, "at 0.0005 M"), ({"date": date(2020, 5, 1)}, "dated 2020-05-01, before")],
)
def test_result_that_answers_another_question_is_listed_and_not_scored(test, admin_client, details, fault):
    odd, *others = test.chosen
    for candidate in others:
        measure(candidate)
    measure(odd, value=-400, **details)
    assert (fresh(test).scores, fresh(odd).measured) == (None, None)
    assert fault in admin_client.get(f"/admin/modelling/blindtest/{test.id}/change/").text

    measure(odd, concentration_M=0.0499)
    assert (fresh(test).scores["n"], fresh(test).scores["rmse"]) == (4, pytest.approx(3))
    assert fault in fresh(odd).results[0]["fault"]


def test_protocol_that_changes_after_sealing_scores_nothing_new_and_unscores_nothing_old(test, ze41):
    first, second, *_ = test.chosen
    measure(first)
    protocol = ze41.protocol
    protocol.ph, protocol.concentration_M = 10, 0.01
    assays.save_protocol(protocol)
    measure(second, concentration_M=0.05)
    with pytest.raises(Refusal, match="has pH 10 instead of pH 7"):
        ordering.set_up_experiments(test=test)
    protocol.ph = 7
    assays.save_protocol(protocol)
    assert fresh(first).measured is not None and fresh(second).measured is None
    assert fresh(second).results[0]["fault"] == "It was entered with pH 10 instead of pH 7."
    ordering.set_up_experiments(test=test)
    assert set(Run.objects.exclude(batch=None).values_list("concentration_M", flat=True)) == {0.05}


@pytest.mark.parametrize(("day", "ph", "fault"), [(date(2020, 1, 1), 7, "dated 2020"), (None, 10, "at pH 10")])
def test_flasks_of_an_earlier_day_or_another_ph_do_not_score(test, ze41, day, ph, fault):
    candidate, read = test.chosen[0], {"times_h": [20], "volumes_ml": [90]}
    experiment = Experiment(assay=ze41, **({"date": day} if day else {}))
    bench.save_experiment(
        experiment, [Run(flask="R", **read), Run(flask="A", batch=candidate.batch, ph_before=ph, **read)]
    )
    bench.sign_off(experiment=experiment)
    assert fresh(candidate).measured is None and fault in fresh(candidate).results[0]["fault"]


def test_candidate_stays_revealed_once_its_result_is_deleted(test, ze41, admin_client):
    seen, *others = test.chosen
    results.delete_reported(measure(seen, value=-400))
    with pytest.raises(Refusal, match="would not be blind"):
        user_predictions.seal_user_predictions(
            test=test, predictor="Mine", predictions=[(seen.compound, user_predictions.UserPrediction(-400))]
        )
    lifecycle.drop(test=test, compound=seen.compound, reason="Spilt", without_replacement=True)
    with pytest.raises(Refusal, match="tested already"):
        sealing.request_by_hand(assay=ze41, compounds=[seen.compound])
    for candidate in others:
        measure(candidate)
    assert [fresh(test).scores[name] for name in ("n", "dropped", "dropped_and_measured")] == [3, 1, 1]
    page = admin_client.get(f"/admin/modelling/blindtest/{test.id}/change/").text
    assert "has been measured, and is not in the score" in page and "-400.0 %: It has been deleted." in page


def test_reading_in_a_deleted_experiment_has_revealed_its_compound(test, ze41):
    reserve, experiment = test.in_reserve[0], Experiment(assay=ze41)
    bench.save_experiment(experiment, [Run(flask="A", batch=reserve.batch, times_h=[1], volumes_ml=[5])])
    bench.delete_experiment(experiment)
    assert lifecycle.drop(test=test, compound=test.chosen[0].compound, reason="Not delivered") is None


def test_compound_known_from_another_assay_is_recorded_and_scored_apart(shelf, ze41, manage, file, train, api):
    known = [f"{smiles},{value}" for smiles, value in ze41.results.values_list("compound__smiles", "value")[:9]]
    manage("add_assay", "ZE41 batch 2", "--metal", "Mg")
    manage("import_results", file("\n".join(["smiles,ie", *known, f"{shelf[0]},12"])), "--assay", "ZE41 batch 2")
    train("--promote")
    test = finished(sealing.request_by_hand(assay=ze41, compounds=list(map(lookup.compound, shelf[:3])))).result
    sealed = [
        one["prediction"]["known_from"] for one in api.get(f"/api/v1/blind-tests/{test.id}/").json()["candidates"]
    ]
    assert [[(row["assay"], row["value"]) for row in rows] for rows in sealed] == [[("ZE41 batch 2", 12)], [], []]
    for candidate in test.chosen:
        measure(candidate)
    scores = [fresh(test).scores, *fresh(test).other_scores]
    assert [(one["compounds"], one["n"]) for one in scores] == [("new", 2), ("known elsewhere", 1)]


def test_landscape_shows_what_it_seals(test, ze41, train, manage, api, admin_client):
    train("--recipe", "exchem", "--promote")
    manage("export_landscape", "--assay", "ZE41", "--catalogue", "Shelf")
    landscape = landscapes.all_landscapes().get()
    address = f"/api/v1/landscapes/{landscape.id}/nearest/"
    assert {one["model"] for one in api.get(address).json()} == {2}
    shown = next(one for one in api.get(address, {"test": test.id}).json() if not one["obstacle"])
    assert (
        "ZE41 model v1</a> at 0.05 M"
        in admin_client.get(f"/admin/modelling/landscape/{landscape.id}/nearest/?test={test.id}").text
    )

    compounds = [lookup.compound(shown["compound"])]
    with pytest.raises(Refusal, match="not of v2"):
        sealing.request_by_hand(assay=ze41, compounds=compounds, test=test, version=2)
    finished(sealing.request_by_hand(assay=ze41, compounds=compounds, test=test, version=shown["model"]))
    assert test.candidates.get(compound=compounds[0]).prediction.value == pytest.approx(shown["prediction"])


def test_asking_twice_makes_one_test_and_cancelling_frees_its_compounds(shelf, ze41, api, select):
    asked = {"assay": ze41.id, "catalogue": lookup.compound(shelf[0]).catalogue_entries.get().catalogue_id, "count": 8}
    first, second = (api.post("/api/v1/blind-tests/", asked).json() for _ in range(2))
    assert first["id"] == second["id"]
    test = finished(first).result
    ordering.set_up_experiments(test=test)
    address = f"/api/v1/blind-tests/{test.id}/"
    assert api.post(address + "cancel/", {"reason": " "}).status_code == 400
    cancelled = api.post(address + "cancel/", {"reason": "Wrong catalogue"}).json()
    assert (cancelled["state"], cancelled["cancelled_because"]) == ("cancelled", "Wrong catalogue")
    assert not Experiment.objects.exists()
    assert {line["compound"] for line in select()} == {one.compound.code for one in test.chosen}
    for candidate in test.chosen:
        measure(candidate)
    assert (fresh(test).state, fresh(test).scores) == ("cancelled", None)


def test_only_the_switch_marks_a_compound_insoluble_and_it_can_be_undone(test, api):
    address, (asked, marked, *_) = f"/api/v1/blind-tests/{test.id}/", (one.compound.code for one in test.chosen)
    api.post(address + "drop/", {"compound": asked, "reason": "Insoluble?"})
    api.post(address + "drop/", {"compound": marked, "reason": "Cloudy", "insoluble": True})
    assert api.post(address + "add/", {"compounds": [asked]}).status_code == 202
    assert (
        "marked insoluble in ZE41 blind test 1" in api.post(address + "add/", {"compounds": [marked]}).json()["detail"]
    )
    api.post(address + "unmark-insoluble/", {"compound": marked})
    assert api.post(address + "add/", {"compounds": [marked]}).status_code == 202


def test_candidate_whose_identity_changes_is_not_scored_as_if_it_had_not(test, ze41, register):
    corrected = test.chosen[0]
    curation.correct_structure(compound=corrected.compound, structure="CCCCCCCO")
    measure(fresh(corrected))
    assert "structure has been corrected" in fresh(corrected).results[0]["fault"]

    earlier = register("CCCCCCCCO")
    results.save_reported(Result(assay=ze41, compound=earlier, value=5))
    later = finished(sealing.request_by_hand(assay=ze41, compounds=[register("CCCCCCCCCO")])).result.chosen[0]
    merging.merge(compound=earlier, into=later.compound, structure_was_wrong=True)
    assert "had a result before sealing" in fresh(later).dropped_because


def test_scored_test_names_the_model_that_it_led_to(test, ze41, train, admin_client):
    for candidate in test.chosen:
        measure(candidate)
    train()
    Result.objects.filter(compound__name="Glycine").update(value=-200)
    train()
    assert promotion.current_model(ze41).version == 3
    page = admin_client.get(f"/admin/modelling/blindtest/{test.id}/change/").text
    assert "ZE41 model v2</a>. Became current" in page and "v3" not in page.partition("Retraining")[2][:300]
