"""Nothing that is typed at the bench is lost, doubled or swapped."""

import json

import pytest

from core.admin import panels
from core.errors import Refusal
from core.models import Token
from experiments.models import Experiment, Material, Result, Run
from experiments.services import assays, bench, grid, pasting
from registry.services import curation
from tests.pages import Form, edit, text_of


def in_grid(form, row, **cells):
    lines = json.loads(form.values["flasks"])
    lines += [{"cells": {}, "shown": {}}] * (row + 1 - len(lines))
    lines[row] = lines[row] | {"cells": lines[row]["cells"] | cells}
    return json.dumps(lines)


def test_page_of_a_row_has_no_form(day, admin_client):
    for row in (day, day.runs.first(), day.assay, day.assay.material, day.runs.last().batch, Result.objects.first()):
        page = Form(admin_client, panels.page_of(row))
        assert not page.is_open and str(row) in page.text


def test_stale_page_of_a_flask_writes_only_what_was_changed_on_it(day, admin_client, api):
    run = day.runs.get(flask="F")
    opened = edit(admin_client, run)
    curve = {"times_h": [0, 10, 20], "volumes_ml": [0, 100, 305], "excluded_because": "Stopper was loose"}
    api.patch(f"/api/v1/runs/{run.id}/", curve)
    assert "Saved: pH before." in opened.send(ph_before="7.05").text
    assert Run.objects.values("ph_before", *curve).get(id=run.id) == curve | {"ph_before": 7.05}


def test_second_change_of_one_field_is_told_and_keeps_what_was_typed(day, admin_client, api):
    opened = edit(admin_client, day)
    api.patch(f"/api/v1/experiments/{day.id}/", {"notes": "Bath at 22 °C", "date": "2027-01-05"})
    told = opened.send(notes="New tubing", flasks=in_grid(opened, 0, operator="R"))
    assert "somebody changed “Notes” to “Bath at 22 °C”" in told.text and told.values["notes"] == "New tubing"
    assert day.runs.first().operator == ""
    assert not told.send().is_open
    day.refresh_from_db()
    assert (day.notes, str(day.date), day.runs.first().operator) == ("New tubing", "2027-01-05", "R")


def test_cell_that_two_people_change_is_a_conflict(day, admin_client, api):
    opened, run = edit(admin_client, day), day.runs.get(flask="F")
    api.patch(f"/api/v1/runs/{run.id}/", {"volume_ml": 305, "notes": "Foam"})
    told = opened.send(flasks=in_grid(opened, list(day.runs.all()).index(run), volume="320"))
    assert "somebody changed “H₂ (mL)” to “305”" in told.text
    assert not told.send().is_open
    assert Run.objects.values_list("volumes_ml", "notes").get(id=run.id) == ([320], "Foam")


def test_rest_notices_a_conflict_with_what_was_seen(day, api):
    address = f"/api/v1/runs/{day.runs.get(flask='F').id}/"
    seen = api.get(address).json()
    api.patch(address, {"volume_ml": 305})
    assert api.patch(address, {"notes": "Foam", "seen": seen}).status_code == 200
    refused = api.patch(address, {"volume_ml": 320, "seen": seen})
    assert (refused.status_code, refused.json()["current"]) == (409, {"volumes_ml": [305]})
    assert api.put(address, api.get(address).json() | {"operator": "R"}).json()["volumes_ml"] == [305]


def test_rest_refuses_what_it_would_not_use(day, api):
    flask = {"flask": "Z", "compound": "reference", "ph": 10}
    for response, word in (
        (api.patch(f"/api/v1/runs/{day.runs.first().id}/", {"ph": 10}), "no such field"),
        (api.post("/api/v1/experiments/", {"assay": day.assay_id, "runs": [flask]}), "no such field"),
        (api.patch(f"/api/v1/batches/{day.runs.last().batch_id}/", {"form": "Na"}), "cannot be set"),
        (api.patch(f"/api/v1/compounds/{day.runs.last().batch.compound_id}/", {"smiles": "C"}), "cannot be set"),
        (api.post("/api/v1/datasets/", {"assay": day.assay_id, "ph": 10}), "no such field"),
        (api.post(f"/api/v1/experiments/{day.id}/sign-off/", {"by": "R"}), "takes no fields"),
        (api.get(f"/api/v1/experiments/{day.id}/?flask=A"), "no parameter 'flask'"),
    ):
        assert response.status_code == 400 and word in response.text


def test_typing_survives_a_colleagues_sign_off(day, admin_client):
    opened = edit(admin_client, day)
    bench.sign_off(experiment=day)
    told = opened.send(flasks=in_grid(opened, 0, notes="Late remark"))
    assert "is signed off" in told.text and "Late remark" in told.values["flasks"]
    bench.reopen(experiment=day, reason="A remark was missing")
    assert not told.send().is_open and day.runs.first().notes == "Late remark"


def test_sign_off_shows_what_it_locks_and_locks_only_that(day, admin_client, api):
    opened = Form(admin_client, f"/admin/experiments/experiment/{day.id}/sign-off/")
    assert "310 mL at 20 h" in opened.text and "It is incomplete" in opened.text
    api.patch(f"/api/v1/runs/{day.runs.get(flask='F').id}/", {"volume_ml": 31})
    again = opened.send()
    assert "check it again" in again.text and "31 mL at 20 h" in again.text
    assert "Signed off by admin" in again.send().text

    empty = Experiment(assay=day.assay, name="Empty")
    bench.save_experiment(empty, [Run(flask="R")])
    with pytest.raises(Refusal, match="no readings to sign off"):
        bench.sign_off(experiment=empty)


def test_form_that_is_sent_twice_is_acted_on_once(day, admin_client):
    opened = edit(admin_client, day)
    for form, typed in (
        (opened, {"flasks": in_grid(opened, 8, compound="Glycine")}),
        (Form(admin_client, "/admin/core/token/make/"), {}),
        (
            Form(admin_client, "/admin/experiments/result/add/"),
            {"assay": day.assay_id, "compound": "Glycine", "value": 1},
        ),
    ):
        assert "acted on once" not in form.send(**typed).text
        assert "acted on once" in form.send(**typed).text
    assert (day.runs.count(), Token.objects.count(), Result.objects.filter(origin="reported").count()) == (9, 1, 1)


def test_signed_off_experiment_keeps_its_material_medium_and_sheet(day, api, admin_client):
    Material.objects.update(metal="Mg")
    bench.sign_off(experiment=day)
    sheet = f"/admin/experiments/experiment/{day.id}/bench-sheet/"
    before, assay = text_of(admin_client, sheet), day.assay
    for address, change in (
        (f"protocols/{assay.protocol_id}", {"medium": "3.5 wt% NaCl"}),
        (f"protocols/{assay.protocol_id}", {"volume_ml": 250}),
        (f"materials/{assay.material_id}", {"metal": "Al"}),
        (f"assays/{assay.id}", {"material": Material.objects.create(name="AZ31").id}),
    ):
        assert "is signed off" in api.patch(f"/api/v1/{address}/", change).json()["detail"]
    batch = day.runs.last().batch
    batch.purity_percent = 50
    curation.save_batch(batch)
    assert api.patch(f"/api/v1/materials/{assay.material_id}/", {"name": "Renamed"}).status_code == 200
    assert text_of(admin_client, sheet) == before
    bench.reopen(experiment=day, reason="The purity was wrong")
    assert "Renamed" in text_of(admin_client, sheet)


def test_pasted_headings_are_read_with_their_units():
    block = pasting.read("Volume (L)\tFlask\tConc. (mM)\tColour\n0,098\tA\t10\tblue")
    assert dict(zip(block.columns, block.rows[0], strict=True)) == {
        "flask": "A",
        "volume": "98",
        "concentration": "0.01",
    }
    assert "Colour" in block.remark
    assert pasting.read("M\treference\nV\tGlycine") == pasting.PastedBlock(None, [["M", "reference"], ["V", "Glycine"]])
    with pytest.raises(Refusal, match="furlongs"):
        pasting.read("Flask\tConc. (furlongs)\nA\t10")


def test_leaking_reference_flags_the_results_that_it_distorts(day, api):
    api.patch(f"/api/v1/runs/{day.runs.get(flask='A').id}/", {"times_h": [0, 10, 20], "volumes_ml": [0, 70, 50]})
    for result in Result.objects.all():
        assert "2027-01-04: Reference A: Its curve falls: a leak?" in result.flags
        assert any("references scatter" in flag for flag in result.flags)


def test_not_determined_is_a_reason_to_exclude_and_no_volume(known, manage, file):
    experiment = Experiment(assay=assays.by_name("Lab"))
    grid.save(experiment, [grid.Line({"compound": "Glycine", "excluded_because": "n.d.", "operator": "NA"})])
    assert Run.objects.values_list("excluded_because", "operator").get() == ("n.d.", "NA")
    with pytest.raises(Refusal, match="' is not a number"):
        grid.save(experiment, [grid.Line({"flask": "B", "compound": "Glycine", "volume": "n.d."})])
    manage("import_runs", file("flask,compound,volume,excluded\nC,Glycine,5,n.d."), "--assay", "Lab")
    assert Run.objects.get(flask="C").excluded_because == "n.d."


def test_history_names_people_and_compounds(day, admin_client, api):
    run = day.runs.get(flask="F")
    api.patch(
        f"/api/v1/runs/{run.id}/", {"compound": "Salicylic acid", "times_h": list(range(21)), "volumes_ml": [1.5] * 21}
    )
    api.patch(f"/api/v1/runs/{run.id}/", {"volumes_ml": [1.5] * 20 + [2]})
    api.post(f"/api/v1/experiments/{day.id}/sign-off/")
    told = text_of(admin_client, f"/admin/experiments/experiment/{day.id}/history/")
    for words in ("Glycine EU-", "signed off by admin", "21 readings, from 0 to 20", "reading 21: 1.5 reading 21: 2"):
        assert words in told
