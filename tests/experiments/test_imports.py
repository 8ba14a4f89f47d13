import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core import audit, jobs
from experiments.models import Assay, Result, Run
from experiments.services import assays, bench
from registry.models import Compound
from tests import cases

RUNS = (cases.FOLDER / "runs.csv").read_text()
HEADER = RUNS.splitlines()[0]


def test_one_days_flasks_give_the_figures_worked_out_by_hand(day, manage):
    salicylic, glycine = manage("export_results", "--assay", "Lab")
    figures = [float(salicylic[name]) for name in ("concentration_M", "ie", "ie_sd", "n", "power_db")]
    assert figures == pytest.approx([0.05, 38, 2, 3, 2.078], abs=5e-4)
    assert (float(glycine["ie"]), glycine["n"], day.references.mean) == (-215, "2", 200)
    assert "flask H: It is incomplete" in glycine["flags"]
    assert "Only 2 of 3 replicates" in glycine["flags"]


def test_importing_twice_adds_nothing_even_after_sign_off(day, manage, file):
    bench.sign_off(experiment=day)
    trail = audit.history(Run)
    respelt = RUNS.replace("2027-01-04", "4.1.2027").replace(",", ";").replace("0.", "0,")
    assert {one["status"] for one in manage("import_runs", file(respelt), "--assay", "lab")} == {"existing"}
    assert audit.history(Run) == trail
    (late,) = manage("import_runs", file(f"{HEADER}\n2027-01-04,H,Glycine,,,20,300"), "--assay", "Lab", fails=True)
    assert "signed off" in late["message"]


def test_later_file_completes_a_curve(day, manage, file, averages):
    manage("import_runs", file(f"{HEADER}\n2027-01-04,H,,,,20,315"), "--assay", "Lab")
    assert averages()[0] == ("Glycine", -215, 3)


def test_file_with_errors_changes_nothing_and_lists_each(known, manage, file, averages):
    faults = {
        "I,Unobtainium,0.05,0.5,20,1": "No compound is known",
        "J,Glycine,0.05,0.5,20,lots": "'lots' is not a number",
        "K,Glycine,0.05,0,20,1": "chip mass must be above 0",
        "L,Glycine,0.05,0.5,20,-3": "volume must be from 0",
        "M,,,0.5,20,1": "must name a compound",
        "N,Glycine,50,0.5,20,1": "concentration must be",
        "F,Glycine,0.05,0.5,20,311": "two volumes at 20 h",
        "F,Salicylic acid,0.05,0.5,21,320": "It holds",
        "G,Glycine,0.05,0.6,21,330": "already given as 0.5",
    }
    path = file(RUNS + "".join(f"2027-01-04,{line}\n" for line in [*faults, "O,CCCCO,0.05,0.5,6,1"]))
    outcomes = manage("import_runs", path, "--assay", "Lab", fails=True)
    assert [one["status"] for one in outcomes] == ["skipped"] * 12 + ["rejected"] * len(faults) + ["skipped"]
    for outcome, cause in zip(outcomes[12:], faults.values(), strict=False):
        assert cause in outcome["message"]
    assert (Run.objects.count(), Assay.objects.count(), Compound.objects.count()) == (0, 0, 2)

    manage("import_runs", path, "--assay", "Lab", "--partial")
    assert averages() == [("Glycine", -215, 2), ("Salicylic acid", 38, 3)]


@pytest.mark.parametrize(
    "content",
    [
        "time_h,ref 1,ref 2,Glycine 1,Glycine 2\n0,0,0,0,0\n10,50,50,,150\n20,98,102,310,320",
        "Time (min),Reference (L),Reference (L),Glycine [L],Glycine [L]\n1140,.097,.101,.3,.31\n1260,.099,.103,.32,.33",
        "t / s;A;B;C;D\ncompound;reference;reference;Glycine;NCC(=O)O\nmass_g;;;0,25;0,5\n72000;98;102;155;320",
        "Time,ref 1,ref 2,Glycine 1,Glycine 2\n14:00,0,0,0,0\n23:30,50,50,150,150\n10:00,98,102,310,320",
        "Timestamp,ref 1,ref 2,Glycine 1,Glycine 2\n2027-01-04 14:00,0,0,0,0\n2027-01-05 10:00,98,102,310,320",
        "Flask,Compound,Volume (mL)\n1,blank,98\n2,blank,102\n3,glycine,310\n4,GLYCINE,320",
    ],
    ids=["hours", "minutes-litres", "described", "clock", "timestamps", "final-volumes"],
)
def test_loggers_forms_give_the_same_result(known, manage, file, averages, content):
    manage("import_runs", file(content), "--assay", "Lab")
    assert averages() == [("Glycine", -215, 2)]
    assert {one["status"] for one in manage("import_runs", file(content), "--assay", "Lab")} == {"existing"}


def test_wide_file_fills_flasks_that_were_entered_before(day, manage, file, averages):
    manage("import_runs", file("time,h (mL)\n20,315"), "--assay", "Lab", "--experiment", "2027-01-04")
    assert averages()[0] == ("Glycine", -215, 3)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("time,ref\n1200,100", "in h, min or s?"),
        ("time,ref\n10:00,100", "must be the start"),
        ("time,A\n20,100", "compound is not known"),
    ],
)
def test_unclear_wide_file_is_refused(manage, file, content, cause):
    assert cause in manage("import_runs", file(content), "--assay", "Lab", fails=True)[0]["message"]


def test_bulk_import_is_in_the_trail_under_its_user(transactional_db, known, api):
    upload = {"file": SimpleUploadedFile("runs.csv", RUNS.encode()), "assay": "Lab"}
    jobs.run(api.post("/api/v1/runs/import/", upload, format="multipart").json()["id"])
    assert [(change.who, change.field) for change in audit.history(Run)] == [("admin", "created")] * 8


def test_reported_results_load_once_and_stay_distinguishable(day, manage, file):
    path = file("Name;SMILES;IE / %;SD;n;Conc (mM);Citation\nglycine;;-200;10;4;50;X 2020\nNew;CCN;155;;;;\n" * 2)
    outcomes = manage("import_results", path, "--assay", "Lab")
    assert [one["status"] for one in outcomes] == ["new", "new", "existing", "existing"]
    assert "above 100" in outcomes[1]["message"]
    lines = [line for line in manage("export_results", "--assay", "Lab") if line["name"] == "Glycine"]
    assert [(line["origin"], line["concentration_M"]) for line in lines] == [("measured", "0.05"), ("reported", "0.05")]
    assert (lines[1]["ie_se"], lines[1]["source"]) == ("5", "X 2020")


@pytest.mark.parametrize(
    ("spellings", "tidy"),
    [
        (["0.5% NaCl", "0.5 wt.% NaCl", "0,50 wt % NaCl"], "0.5 wt% NaCl"),
        (["1.0M HCl", "1 mol/L HCl", "1 MHCl"], "1 M HCl"),
        (["50 mM NaCl", "50mM NaCl"], "50 mM NaCl"),
        (["1M HCl; 2.5% NaCl", "1 M HCl, 2.5 wt.% NaCl"], "1 M HCl, 2.5 wt% NaCl"),
        (["5 vol% H2SO4"], "5 vol% H2SO4"),
    ],
)
def test_spellings_of_a_medium_are_one(spellings, tidy):
    assert {assays.tidy_medium(text) for text in spellings} == {tidy}


def test_literature_table_loads_in_one_go(manage, shared):
    outcomes = manage("import_results", shared / "data/excorr.csv")
    assert len(outcomes) == 4669
    assert 277 <= sum(one["status"] == "existing" for one in outcomes) == 4669 - Result.objects.count()
    assert Assay.objects.filter(material__alloy="ZE41").count() == 1
    assert Assay.objects.filter(material__alloy="pure").values("material__metal").distinct().count() == 3
    assert not Result.objects.filter(source="").exists()


@pytest.mark.parametrize("file_type", ["csv", "xlsx", "sdf"])
def test_exported_results_import_back_as_nothing_new(ze41, manage, file, admin_client, file_type):
    exported = admin_client.get("/admin/experiments/result/", {"export": file_type, "q": "salicylic"}).getvalue()
    outcomes = manage("import_results", file(exported, f"results.{file_type}"))
    assert [one["status"] for one in outcomes] == ["existing"] * 7


def test_temperature_nearest_to_the_protocols_time_corrects_a_curve(known, manage, file):
    curve = "".join(f"A,reference,{hours},{5 * hours},{warmth}\n" for hours, warmth in ((0, 30), (19, 30), (23, 10)))
    manage("import_runs", file("flask,compound,time_h,volume_mL,T (°C)\n" + curve), "--assay", "Lab")
    assert Run.objects.get().evaluation.volume_ml_per_g == pytest.approx(200 * 293.15 / 303.15)
