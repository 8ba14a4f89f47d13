from dataclasses import replace
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import DatabaseError

from core import audit
from core.errors import Refusal
from experiments.models import Experiment, Result, Run
from experiments.services import assays, bench, evaluation, grid
from registry.services import merging


def enter(name, *flasks, **more):
    experiment = Experiment(assay=assays.by_name("Lab"), name=name, **more)
    grid.save(
        experiment, [grid.Line(dict(zip(("compound", "volume", "concentration"), one, strict=False))) for one in flasks]
    )
    return Experiment.objects.get(id=experiment.id)


def test_results_follow_a_correction_by_any_interface(day, api, averages):
    run = day.runs.get(flask="F")
    assert api.patch(f"/api/v1/runs/{run.id}/", {"volume_ml": 300}).json()["ie"] == -200
    assert averages()[0] == ("Glycine", -210, 2)

    api.patch(f"/api/v1/runs/{day.runs.get(flask='B').id}/", {"excluded_because": "Stopper was loose"})
    assert averages()[0] == ("Glycine", round(100 - 310 / 0.98, 6), 2)

    api.patch(f"/api/v1/protocols/{day.assay.protocol_id}/", {"duration_h": 6})
    assert averages()[0] == ("Glycine", round(100 - 150 / 0.294, 6), 1)
    (change,) = [change for change in audit.history(Run, id=run.id) if change.field == "volumes (mL)"]
    assert (change.who, change.old, change.new) == ("admin", "310", "300")


def test_each_replicate_counts_against_its_own_experiments_references(known, averages):
    enter("Monday", ("reference", "100"), ("Glycine", "50"))
    enter("Friday", ("reference", "200"), ("Glycine", "120"))
    assert averages() == [("Glycine", 45, 2)]


def test_concentrations_and_salts_are_kept_apart_but_hydrates_are_not(known):
    flasks = [("Glycine", "50"), ("O.NCC(=O)O", "60"), ("Glycine", "70", "0,01"), ("Cl.NCC(=O)O", "80")]
    enter("Monday", ("reference", "100"), *flasks)
    found = Result.objects.values_list("form", "concentration_M", "value", "n")
    assert list(found) == [("", 0.05, 45, 2), ("", 0.01, 30, 1), ("Cl", 0.05, 20, 1)]
    assert "adds chloride" in Result.objects.last().flags[-1]


def test_merged_compounds_replicates_are_averaged_together(known, averages):
    enter("Monday", ("reference", "100"), ("Glycine", "50"), ("Salicylic acid", "60"))
    merging.merge(compound=known[0], into=known[1])
    assert averages() == [("Glycine", 45, 2)]


def test_drifting_references_are_flagged(known):
    for number, volume in enumerate((100, 101, 99, 150), 1):
        flasks = [("reference", str(volume))] * 3 + [("Glycine", "50")]
        last = enter(f"Day {number}", *flasks, date=date(2027, 1, number))
    assert evaluation.warnings(last) == [
        "The references give 300 mL/g and drift from their history of 180 to 220 mL/g."
    ]
    assert Result.objects.get().flags == ["The references of Day 4 drift from their history."]


def test_signed_off_experiment_is_locked_until_reopened_with_a_reason(day, api):
    run, address = day.runs.first(), f"/api/v1/experiments/{day.id}/"
    assert api.post(f"{address}sign-off/").json()["signed_off_by"]
    for refused in (
        api.patch(f"/api/v1/runs/{run.id}/", {"notes": "x"}),
        api.delete(f"/api/v1/runs/{run.id}/"),
        api.post("/api/v1/runs/", {"experiment": day.id, "flask": "Z", "compound": "reference"}),
        api.patch(address, {"notes": "x"}),
        api.delete(address),
        api.patch(f"/api/v1/protocols/{day.assay.protocol_id}/", {"duration_h": 6}),
    ):
        assert (refused.status_code, "reopen" in refused.json()["detail"]) == (400, True)
    with pytest.raises(DatabaseError, match="signed off"):
        Run.objects.update(chip_mass_g=1)

    assert api.post(f"{address}reopen/", {"reason": " "}).status_code == 400
    assert api.post(f"{address}reopen/", {"reason": "Typing slip"}).status_code == 200
    assert api.patch(f"/api/v1/runs/{run.id}/", {"notes": "x"}).status_code == 200
    assert "Typing slip" in [change.new for change in audit.history(Experiment, id=day.id)]


def test_flask_with_readings_cannot_vanish_without_a_reason(day):
    with pytest.raises(Refusal, match="exclude it with a reason"):
        bench.delete_run(day.runs.first())
    with pytest.raises(Refusal, match="needs a reason"):
        grid.save(day, [replace(line, cells=line.cells | {"excluded_because": "x"}) for line in grid.lines(day)])


def test_measured_result_cannot_be_written(day, api):
    address = f"/api/v1/results/{Result.objects.first().id}/"
    assert [api.patch(address, {"value": 1}).status_code, api.delete(address).status_code] == [400, 400]


def test_grid_names_every_bad_row_and_stores_nothing(known):
    with pytest.raises(Refusal, match=r"Row 2: No compound.*\nRow 3: volume: 'x' is not a number"):
        enter("Monday", ("CCCCO", "100"), ("Glycin", "50"), ("Glycine", "x"))
    assert not Experiment.objects.exists()
    assert not Run.objects.exists()


def test_two_peoples_edits_of_one_grid_both_survive(day):
    opened = grid.lines(day)
    for edit in ({"ph_after": "10.5"}, {"operator": "R"}):
        grid.save(day, [replace(opened[0], cells=opened[0].cells | edit), *opened[1:]])
    run = day.runs.first()
    assert (run.ph_after, run.operator, run.volumes_ml) == (10.5, "R", [0, 98])


def test_curve_is_pasted_on_the_flasks_page(day, admin_client, averages):
    run = day.runs.get(flask="H")
    fields = {"flask": "H", "batch": run.batch_id, "readings": "21\t330,5\n0\t0\n19\t299,5"}
    assert admin_client.post(f"/admin/experiments/run/{run.id}/edit/", fields).status_code == 302
    assert averages()[0] == ("Glycine", -215, 3)


def test_insoluble_compound_is_on_record_without_a_result(known, admin_client):
    experiment = Experiment(assay=assays.by_name("Lab"))
    grid.save(experiment, [grid.Line({"compound": "Glycine", "deviation": "insoluble"})])
    assert not Result.objects.exists()
    assert "Insoluble in the experiment" in admin_client.get(f"/admin/registry/compound/{known[1].id}/change/").text


def test_bench_sheet_gives_the_mass_to_weigh(register, admin_client):
    register("[Mg+2].CC(=O)[O-].CC(=O)[O-].O.O.O.O", "Magnesium acetate", purity_percent=98)
    experiment = enter("Monday", ("reference",), ("Magnesium acetate",))
    assert "2.7354" in admin_client.get(f"/admin/experiments/experiment/{experiment.id}/bench-sheet/").text


def test_attachment_comes_back_as_a_download(day, api):
    upload = {"file": SimpleUploadedFile("photo.html", b"<script>"), "flask": "a"}
    attachment = api.post(f"/api/v1/experiments/{day.id}/attach/", upload, format="multipart").json()
    response = api.get(f"/api/v1/attachments/{attachment['id']}/content/")
    assert (response.getvalue(), response["Content-Type"]) == (b"<script>", "application/octet-stream")
