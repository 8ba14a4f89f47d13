"""A new material learns from the known ones, and from no others."""

import pytest

from core.errors import Refusal
from experiments.models import Assay
from modelling.models import BlindTest
from modelling.services.training import promotion

ASKED = "smiles,concentration_M\nNCC(=O)O,\nNCC(=O)O,1e-9\nCCO,\nOc1ccncc1,\nO=c1cc[nH]cc1,\nCc1cccc(C(=O)O)c1O,"


def copy(manage, file, ze41, name, *details, change=lambda value: value, count=75):
    results = ze41.results.order_by("id").values_list("compound__smiles", "value")[:count]
    if details:
        manage("add_assay", name, *details)
    lines = ["smiles,value", *(f"{smiles},{change(value)}" for smiles, value in results)]
    manage("import_results", file("\n".join(lines), f"{name}.csv"), "--assay", name)


@pytest.fixture
def new(manage, ze41, file):
    """A magnesium assay without results, and the study's compounds as a catalogue."""
    manage("add_assay", "New", "--metal", "Mg")
    structures = ze41.results.values_list("compound__smiles", flat=True)
    manage("import_compounds", file("\n".join(["smiles", *structures])), "--catalogue", "Study")
    return Assay.objects.get(name="New")


def test_default_is_the_same_metal_and_quantity_and_people_can_change_it(new, ze41, manage, file, api, admin_client):
    copy(manage, file, ze41, "AA2024", "--metal", "Al")
    copy(manage, file, ze41, "Cell", "--metal", "Mg", "--quantity", "voltage", "--unit", "V", change=lambda ie: 1.5)
    copy(manage, file, ze41, "Few", "--metal", "Mg", count=3)
    assert [row["assay"] for row in manage("relate_assays", "--assay", "New")] == ["ZE41"]
    with pytest.raises(Refusal, match="only from other assays of IE"):
        manage("relate_assays", "--assay", "New", "--add", "Cell")

    added = manage("relate_assays", "--assay", "ZE41", "--add", "AA2024", "--add", "Few")
    assert [(row["assay"], row["shared"], row["agreement"]) for row in added] == [
        ("AA2024", "74", "1"),  # the study has one compound at another concentration
        ("Few", "3", ""),
    ]
    aluminium = Assay.objects.get(name="AA2024")
    assert admin_client.get(f"/admin/experiments/assay/{ze41.id}/relate/").text.count('name="remove"') == 2
    admin_client.post(f"/admin/experiments/assay/{ze41.id}/relate/", {"remove": [aluminium.id]})
    assert "Removed by hand" in admin_client.get(f"/admin/experiments/assay/{ze41.id}/change/").text
    assert api.post(f"/api/v1/related-assays/{ze41.id}/change/", {"reset": True}).json() == {"related": []}


def test_new_material_is_trained_predicted_and_selected_for_without_results(new, ze41, manage, file, api, admin_client):
    (trained,) = manage("train", "--assay", "New")
    assert (trained["rmse"], trained["current"]) == ("", "true")
    glycine, trace, ethanol, enol, ketone, salicylate = manage("predict", file(ASKED), "--assay", "New")
    assert float(glycine["high"]) < 0 < float(salicylate["prediction"]) and abs(float(trace["prediction"])) < 1
    assert "in ZE41 at 0.05 M" in glycine["known_results"] and "does not buffer" in ethanol["influences"]
    assert float(enol["prediction"]) == pytest.approx(float(ketone["prediction"]))

    known = dict(ze41.results.values_list("compound__smiles", "value"))
    picks = manage("select_candidates", "--assay", "New", "--catalogue", "Study", "--count", 5)
    assert min(known[pick["smiles"]] for pick in picks) > 30
    manage("select_candidates", "--assay", "New", "--catalogue", "Study", "--strategy", "panel", "--count", 6, "--save")
    model, test = promotion.current_model(new), BlindTest.objects.get()
    pages = (
        f"modelling/trainedmodel/{model.id}",
        f"modelling/dataset/{model.dataset_id}",
        f"modelling/blindtest/{test.id}",
    )
    assert all(admin_client.get(f"/admin/{page}/change/").status_code == 200 for page in pages)
    assert api.get(f"/api/v1/models/{model.id}/").json()["scores"] == []
    assert "nothing of how pH 10" in api.post(f"/api/v1/models/{model.id}/predict/", {"smiles": ["CCO"], "ph": 10}).text
    with pytest.raises(Refusal, match="at least 10"):
        manage("evaluate", "--assay", "New")

    copy(manage, file, ze41, "New", change=lambda ie: ie / 2, count=4)
    assert manage("train", "--assay", "New")[0]["current"] == "true"


def test_validation_reports_new_and_known_compounds_beside_the_related_median(ze41, manage, file):
    copy(manage, file, ze41, "Half", "--metal", "Mg", change=lambda ie: ie / 2, count=40)
    unseen, known = manage("evaluate", "--assay", "Half")
    assert (unseen["split"], known["split"], known["n"]) == ("random", "known", "40")
    assert float(known["rmse"]) < 0.5 * min(float(unseen["rmse"]), float(known["rmse_of_related_median"]))
    assert 0.6 < float(unseen["coverage"]) < 0.95


def test_aim_over_two_assays_shows_the_trade_off_and_doses_stay_within_solubility(
    new, ze41, manage, file, admin_client
):
    volts = ("--quantity", "voltage", "--unit", "V")
    copy(manage, file, ze41, "Cell", "--metal", "Mg", *volts, change=lambda ie: 1.5 - ie / 1000)
    manage("train", "--assay", "New")
    asked = ("select_candidates", "--assay", "New", "--count", 8, "--seed", 1)
    alone = manage(*asked, "--catalogue", "Study")
    both = manage(*asked, "--catalogue", "Study", "--also-for", "Cell", "--save")
    assert {one["smiles"] for one in both} != {one["smiles"] for one in alone}
    assert all(1.3 < float(one["prediction: Cell"]) < 1.9 for one in both) and "true" in {
        one["unbeaten"] for one in both
    }
    assert "Trade-off" in admin_client.get(f"/admin/modelling/blindtest/{BlindTest.objects.get().id}/change/").text

    manage("import_compounds", file("smiles\nCCCCCCCO\nOCCCO"), "--catalogue", "Two")
    dosed = manage(*asked, "--catalogue", "Two", "--solubility", "soluble", "--choose-concentration")
    assert len(dosed) == 2 and all(float(one["concentration_M"]) <= float(one["solubility_M"]) for one in dosed)


def test_no_prediction_passes_the_chips_whole_yield(ze41, manage, file):
    """References of 450 mL/g leave room for an efficiency of −120 % at the most."""
    manage("add_assay", "Fast", "--metal", "Mg")
    flasks = "experiment,flask,compound,volume_mL\nDay,A,reference,225\nDay,B,reference,225\nDay,C,Salicylic acid,150"
    manage("import_runs", file(flasks), "--assay", "Fast")
    manage("sign_off", "Day", "--assay", "Fast")
    manage("train", "--assay", "Fast")
    glycine = manage("predict", file(ASKED), "--assay", "Fast")[0]
    assert float(glycine["low"]) == pytest.approx(-120) and float(glycine["prediction"]) >= -120
