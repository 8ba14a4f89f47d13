"""Any import can be taken back, unless something rests on it."""

import pytest
from django.apps import apps
from django.core.files.base import ContentFile

from core import imports, jobs
from core.errors import Refusal
from core.models import Import, Job
from experiments.models import Assay, Experiment, Result, Run
from experiments.services import bench
from harness.reactions import SN2
from modelling.services.datasets import freezing
from registry.models import Batch, Compound
from registry.services import curation, importing, solvents
from tests import cases
from tests.pages import Form

RUNS = "flask,compound,smiles,time,volume\nA,ref,,20,100\nB,Glycine,NCC(=O)O,10,30"


def everything():
    labels = [
        model for app in ("registry", "experiments", "modelling") for model in apps.get_app_config(app).get_models()
    ]
    tables = {model.__name__: list(model.objects.values_list()) for model in labels if "Event" not in model.__name__}
    return {name: sorted(map(repr, rows)) for name, rows in tables.items()}


@pytest.fixture
def undo(manage):
    return lambda *options, which=None: manage("undo_import", which or Import.objects.first().id, *options)


@pytest.mark.parametrize(
    "arguments",
    [
        [
            "compounds",
            "smiles,name\nCCO,Ethanol\nCCN,Ethylamine\nNCC(=O)[O-].[Na+],Sodium glycinate",
            "--catalogue=Shelf",
        ],
        ["results", "smiles,IE,alloy\nCCO,40,AZ31\nCCCN,50,WE43", "--assay", ""],
        ["runs", RUNS, "--assay", "New"],
        ["runs", "flask,compound,mass,time,volume\nB,,0.51,20,60\nC,CCCCO,0.49,20,70", "--experiment=input"],
        ["reactions", f"reaction,solvent,T_K,logk\n{SN2},water,298,-2", "--assay=Rates", "--value=logk"],
        ["descriptors", "smiles,a\nCCCCO,1", "--table=Own"],
    ],
    ids=["compounds", "results", "runs", "extended runs", "reactions", "descriptors"],
)
def test_undoing_leaves_the_lab_as_it_was(load, undo, register, arguments):
    solvents.add_standard()
    register("CCO")
    load("runs", RUNS)
    before = everything()
    load(*arguments)
    assert everything() != before
    undo()
    assert everything() == before
    with pytest.raises(Refusal, match="already undone"):
        undo()
    assert "new" in {one["status"] for one in load(*arguments)}


def test_what_rests_on_an_import_is_named_and_nothing_is_undone(load, undo, glycine):
    load("compounds", "smiles\nCCO")
    load("results", "smiles,IE\nCCO,40")
    load("runs", cases.FOLDER.joinpath("files/runs_zero_noise.csv").read_text())
    runs, results, compounds = Import.objects.values_list("id", flat=True)
    freezing.freeze(assay=Assay.objects.get())
    bench.sign_off(experiment=Experiment.objects.get())
    before = everything()
    for which, named in (
        (compounds, "the result '.* on Lab'"),
        (results, "Lab dataset v1"),
        (runs, "experiment 'input'"),
    ):
        with pytest.raises(Refusal, match=f"rest on it: .*{named}"):
            undo(which=which)
    assert everything() == before


def test_imports_are_undone_in_turn_and_an_assay_in_use_stays(load, undo):
    load("runs", RUNS)
    load("runs", "flask,time,volume\nB,20,60", "--experiment", "input")
    load("results", "smiles,IE\nCCO,40")
    _, second, first = Import.objects.values_list("id", flat=True)
    with pytest.raises(Refusal, match="edited since: the run 'Flask B'"):
        undo(which=first)
    undo(which=second)
    undo(which=first)
    assert not Run.objects.exists() and list(Result.objects.values_list("assay__name", "value")) == [("Lab", 40)]
    assert "kept: the assay 'Lab'" in Job.objects.first().message


def test_edits_are_lost_only_on_request(load, undo):
    load("compounds", "smiles,name\nCCO,Ethanol")
    curation.rename(compound=Compound.objects.get(), name="Spirit")
    with pytest.raises(Refusal, match=r"edited since: .*Spirit"):
        undo()
    undo("--discard-edits")
    assert not Compound.objects.exists()


def test_cancelled_import_says_what_it_kept_and_can_be_undone(transactional_db, undo, monkeypatch):
    monkeypatch.setattr("core.tables.parsing.BATCH_ROWS", 2)
    monkeypatch.setattr(importing.CompoundImporter, "on_all_cores", False)
    content = "smiles\n" + "\n".join("C" * length for length in range(1, 7))
    job = imports.start(imports.upload(kind="compounds", file=ContentFile(content.encode(), name="a.csv"), options={}))

    def cancel_after_two_batches(fraction, step):
        if Compound.objects.count() == 4:
            jobs.cancel(job=job)
            raise jobs.runner.Superseded

    jobs.run(job.id, cancel_after_two_batches)
    job.refresh_from_db()
    assert job.message == "Cancelled. It kept what its first 4 rows made: 4 compounds, 4 batches. That can be undone."
    undo()
    assert not Batch.objects.exists()


def test_page_links_to_what_was_made_and_rest_undoes_it(load, admin_client, api, person):
    load("results", "smiles,IE\n" + "\n".join(f"{'C' * n}O,{10 * n}" for n in range(1, 8)))
    load("results", "smiles,IE\nCCN,5")
    upload = Import.objects.last()
    page = admin_client.get(f"/admin/core/import/{upload.id}/change/")
    assert f"result/?made_by_import={upload.id}" in page.content.decode() and b"/undo/" in page.content
    assert (
        len(admin_client.get(f"/admin/experiments/result/?made_by_import={upload.id}").context["cl"].result_list) == 7
    )
    address = f"/api/v1/imports/{upload.id}/"
    assert person("Viewer").post(f"{address}undo/").status_code == 403
    jobs.run(api.post(f"{address}undo/").json()["id"])
    assert api.get(address).json()["undone_at"] and Result.objects.count() == 1


def test_preview_asks_shows_the_rows_as_they_will_be_stored_and_loads(transactional_db, admin_client):
    content = ContentFile(b"Screening\nSMILES;Zugabe;IE\nCCO;10;0,38", name="a.csv")
    upload = imports.upload(kind="results", file=content, options={"assay": "Lab"})
    page = Form(admin_client, f"/admin/core/import/{upload.id}/preview/").send()
    assert "Does 'Zugabe' hold the concentration?" in page.text and Import.objects.get().job is None
    answers = {"column-concentration": "Zugabe", "unit-concentration": "mM", "unit-ie": "fraction"}
    page = page.send(**answers, **{"option-assay": "WE43"}, refresh="")
    assert "The assay WE43 is new" in page.text and "Row 3 WE43 New: CCO 0.01 M 38" in page.text
    assert not Compound.objects.exists()
    page.send()
    jobs.run(Import.objects.get().job_id)
    assert list(Result.objects.values_list("assay__name", "concentration_M", "value")) == [("WE43", 0.01, 38)]
