"""Mixtures, substances without a structure, conditions and other quantities. The figures can be checked by hand."""

import csv
import io

import pytest

from core import jobs
from core.errors import Refusal
from core.imports import undoing
from core.models import Import
from experiments.efficiency import effects
from experiments.efficiency.effects import Measured
from experiments.models import Assay, Experiment, Result, ResultComponent, Run
from experiments.services import bench, bench_sheet, grid, relations
from modelling.services.datasets import freezing
from registry.chemistry import parents, substances
from registry.models import Batch, Compound
from registry.services import exporting, lookup, merging, registration

SALICYLIC, NITRATE = "OC(=O)c1ccccc1O", "[Na+].[O-][N+](=O)[O-]"
BOTH = f"[Na+].[O-]C(=O)c1ccccc1O.{NITRATE}"
MIXTURE = f"""smiles,name,concentration_M,smiles_2,name_2,concentration_2_M,ie,sd,n
{SALICYLIC},Salicylic acid,0.05,,,,50,4,4
{NITRATE},Sodium nitrate,0.01,,,,20,8,4
{NITRATE},,0.01,{SALICYLIC},,0.05,80,2,4
"""


@pytest.fixture
def load(manage, file):
    def run(text, assay="Lab", kind="results", **how):
        return manage(f"import_{kind}", file(text), *(["--assay", assay] if assay else []), **how)

    return run


@pytest.fixture
def exported(manage):
    return lambda assay="Lab": manage("export_results", "--assay", assay)


def as_csv(lines):
    text = io.StringIO()
    writer = csv.DictWriter(text, lines[0])
    writer.writeheader()
    writer.writerows(lines)
    return text.getvalue()


@pytest.mark.parametrize(
    ("smiles", "is_mixture"),
    [
        (BOTH, True),
        (f"{SALICYLIC}.O[N+](=O)[O-]", True),
        ("NCC(=O)O.[Na+].[Cl-]", True),
        ("[Na+].[O-]C(=O)c1ccccc1O.[Na+].[O-]C(=O)c1ccccc1", True),
        ("[Na+].[O-]C(=O)c1ccccc1O.NCCO", True),
        (f"{SALICYLIC}.c1ccc2[nH]nnc2c1", True),
        (f"[Na+].[F-].{NITRATE}", True),
        ("NCCO.OC(=O)c1ccccc1", False),
        ("NCC(=O)O.O[N+](=O)[O-]", False),
        ("NC(N)=O.Cl", False),
        ("[K+].[Na+].O.[O-]C(=O)C(O)C(O)C(=O)[O-]", False),
        ("[Ce+3].[Cl-].[Cl-].[Cl-]", False),
        ("CCn1cc[n+](C)c1.F[P-](F)(F)(F)(F)F", False),
        ("[NH4+].[O-][N+](=O)[O-]", False),
    ],
)
def test_structure_that_is_two_substances_is_told_from_a_salt(smiles, is_mixture):
    found = substances.analyse(smiles)
    assert parents.is_mixture(found.parent.smiles, found.form) == is_mixture
    assert substances.analyse(found.parent.smiles).parent.keys == found.parent.keys


def test_two_substances_in_one_structure_never_replace_one_of_them(ze41, load):
    (outcome,) = load(f"smiles,ie\n{BOTH},85", "ZE41")
    assert outcome["compound"] != lookup.compound(SALICYLIC).code and "several substances" in outcome["message"]
    dataset = freezing.freeze(assay=ze41)
    assert (dataset.size, dataset.rows.get(structure="O=C(O)c1ccccc1O").value) == (75, 37)


def test_mixture_has_its_synergy_and_stays_out_of_datasets(load, exported, admin_client):
    load(MIXTURE)
    mixture = next(line for line in exported() if line["compound_2"])
    # 0.5 · 0.8 / 0.2, and 2 · √((2/50)² + (4/80)² + (1/20)²).
    assert (float(mixture["synergy"]), float(mixture["synergy_se"])) == pytest.approx((2, 0.16248), rel=1e-4)
    assert (mixture["name_2"], mixture["concentration_2_M"]) == ("Salicylic acid", "0.05")
    assert sorted(freezing.freeze(assay=Assay.objects.get()).rows.values_list("value", flat=True)) == [20, 50]
    page = admin_client.get(f"/admin/experiments/result/{Result.objects.get(is_mixture=True).id}/change/")
    assert "2.00 ± 0.16" in page.text
    assert {one["status"] for one in load(as_csv(exported()))} == {"existing"}
    assert {one["status"] for one in load(as_csv(exported()), "Copy")} == {"new"}
    assert [line["synergy"] for line in exported("Copy")] == [line["synergy"] for line in exported()]


def test_synergy_needs_each_component_at_the_same_amount_and_conditions(load):
    load(MIXTURE)
    Result.objects.filter(value=20).update(ph=10)
    assert relations.synergy(Result.objects.get(is_mixture=True)).value is None
    assert effects.synergy(Measured(100), [Measured(50), Measured(20)]) is None


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("CCO,0.05,CCO,0.01", "twice"),
        ("CCO,0.05,CCN,", "its own concentration"),
        ("CCO,0.05,,0.01", "names no compound"),
    ],
)
def test_faulty_mixture_is_refused(load, row, cause):
    (outcome,) = load(f"smiles,concentration_M,smiles_2,concentration_2_M,ie\n{row},5", fails=True)
    assert cause in outcome["message"] and not Result.objects.exists()


def test_mixture_follows_a_merge_and_its_import_can_be_undone(load, register):
    load(MIXTURE)
    acid, twin = lookup.compound(SALICYLIC), register("OC(=O)c1cccc(O)c1")
    with pytest.raises(Refusal, match="one mixture"):
        merging.merge(compound=acid, into=lookup.compound(NITRATE))
    merging.merge(compound=acid, into=twin)
    assert ResultComponent.objects.get().compound == twin
    merging.undo(alias=acid)
    assert ResultComponent.objects.get().compound == acid
    jobs.run(undoing.request_undo(upload=Import.objects.get(), discard_edits=True).id)
    assert not Result.objects.exists() and not ResultComponent.objects.exists()


def test_flasks_of_a_mixture_are_weighed_averaged_and_locked(load, exported, api):
    load(
        f"""flask,compound,concentration_M,smiles_2,concentration_2_M,volume_ml
R,reference,,,,100
A,{SALICYLIC},0.05,,,50
B,{NITRATE},0.01,,,80
M1,{SALICYLIC},0.05,{NITRATE},0.01,18
M2,{NITRATE},0.01,{SALICYLIC},0.05,22
""",
        kind="runs",
    )
    mixture = next(line for line in exported() if line["compound_2"])
    assert (float(mixture["ie"]), mixture["n"], float(mixture["synergy"])) == pytest.approx((80, "2", 2))
    run = Run.objects.get(flask="M1")
    # 0.5 L of 0.05 M at 138.12 g/mol, and of 0.01 M at 84.99 g/mol.
    assert bench_sheet.masses_g(run) == pytest.approx([3.453, 0.425], abs=0.001)
    changed = {"further_components": [{"compound": NITRATE, "concentration_M": 0.02}]}
    assert api.patch(f"/api/v1/runs/{run.id}/", changed).json()["masses_to_weigh_g"][1] == pytest.approx(
        0.85, abs=0.001
    )
    assert Result.objects.filter(is_mixture=True).count() == 2
    bench.sign_off(experiment=run.experiment)
    assert api.patch(f"/api/v1/runs/{run.id}/", {"further_components": []}).status_code == 400


def test_reported_mixture_is_written_over_rest_and_sent_back_whole(api, register):
    assay = api.post("/api/v1/assays/", {"name": "Lab"}).json()["id"]
    further = [{"compound": register(NITRATE).id, "concentration_M": 0.01}]
    given = {"assay": assay, "compound": register(SALICYLIC).id, "concentration_M": 0.05, "value": 80, "ph": 9}
    stored = api.post("/api/v1/results/", given | {"further_components": further}).json()
    assert stored["is_mixture"] and stored["synergy"] == {"value": None, "error": None}
    assert api.put(f"/api/v1/results/{stored['id']}/", stored).json() == stored
    assert not api.patch(f"/api/v1/results/{stored['id']}/", {"further_components": []}).json()["is_mixture"]


def test_substance_without_a_structure_is_measured_and_ranked_but_never_modelled(ze41, load, manage, file, exported):
    with pytest.raises(Refusal, match="has a structure"):
        registration.register(name="Glycine", without_structure=True)
    listed = manage("import_compounds", file("name\nChitosan\nchitosan\nPVP"), "--without-structure")
    assert [one["status"] for one in listed] == ["new", "existing", "new"]
    assert "in g/L" in load("name,concentration_M,ie\nChitosan,0.01,5", "ZE41", fails=True)[0]["message"]
    load("name,Conc. (ppm),ie\nChitosan,500,99", "ZE41")
    assert str(ze41.results.order_by(ze41.best_first).first()).startswith("Chitosan at 0.5 g/L")
    assert {one["status"] for one in load(as_csv(exported("ZE41")), "ZE41")} == {"existing"}
    assert freezing.freeze(assay=ze41).left_out[0]["reason"] == "It has no structure."
    assert "Chitosan" not in {one["name"] for one in manage("search", "*", "--mode", "smarts", "--limit", "500")}

    experiment = Experiment(assay=ze41)
    grid.save(experiment, [grid.Line({"compound": "PVP + Glycine", "concentration": "2 g/L + 10 mM"})])
    assert bench_sheet.masses_g(experiment.runs.get()) == pytest.approx([1, 0.3753], abs=1e-4)
    again = manage("import_compounds", file(b"".join(exporting.export_batches(Batch.objects.all(), "csv"))))
    assert {one["status"] for one in again} == {"existing"} and Compound.objects.filter(smiles="").count() == 2


def test_flasks_under_other_conditions_are_never_averaged(load):
    lines = ["R,reference,7,100", "A,CCCO,7,50", "B,CCCO,7.05,54", "R10,reference,10,50", "C,CCCO,10,40"]
    load("\n".join(["flask,compound,pH,volume_ml", *lines]), kind="runs")
    assert sorted(Result.objects.values_list("ph", "value", "n")) == [
        (pytest.approx(7.03, abs=0.01), 48, 2),
        (10, 20, 1),
    ]


def test_table_with_its_own_conditions_loads_whole_and_a_dataset_freezes_them(shared, manage, exported):
    outcomes = manage("import_results", shared / "data" / "aa2024_conditions.xlsx", "--assay", "AA2024")
    assert [one["status"] for one in outcomes] == ["new"] * 515
    first = Result.objects.first()
    assert (str(first.conditions), first.concentration_M) == ("pH 4, 24 h, 0.1 M salt", 0.001)
    assay = first.assay
    assert (assay.usual_concentration_m, assay.material.metal) == (0.001, "")
    frozen = freezing.freeze(assay=assay).rows.all()
    assert len(frozen) > 480 and all({"ph", "time_h", "salt_M"} <= row.conditions.keys() for row in frozen)


def test_what_a_file_does_not_say_stays_unknown(load, exported):
    load("assay,metal,method,medium,smiles,ie\nAcid,aluminium,weight loss,10 M HCl,CCO,40", assay="")
    (line,) = exported("Acid")
    assert [line[name] for name in ("metal", "medium", "ph", "time_h", "concentration_M")] == [
        "Al",
        "10 M HCl",
        "",
        "",
        "",
    ]
    load("smiles,ie\nCCO,40")
    assert [exported()[0][name] for name in ("metal", "ph", "not_given")] == ["", "", "concentration_M"]


@pytest.mark.parametrize(
    ("heading", "cell"), [("value", "1.62"), ("Voltage (mV)", "1620"), ("value_V", "1.62"), ("voltage", "1620 mV")]
)
def test_another_quantity_keeps_its_unit(manage, load, exported, heading, cell):
    manage("add_assay", "Cell", "--metal", "magnesium", "--quantity", "voltage", "--unit", "V")
    load(f"smiles,{heading}\nCCO,{cell}", "Cell")
    (line,) = exported("Cell")
    assert [line[name] for name in ("value", "value_unit", "ie", "power_db", "metal")] == ["1.62", "V", "", "", "Mg"]
    assert load(as_csv([line]), "Cell")[0]["status"] == "existing"
    assert "measures voltage" in load("smiles,ie\nCCO,40", "Cell", fails=True)[0]["message"]
    assert "its unit is 'mAh'" in load("smiles,value (mAh)\nCCO,40", "Cell", fails=True)[0]["message"]


def test_value_never_becomes_an_efficiency_unasked(load):
    assert "does not say what is measured" in load("smiles,value\nCCO,1.62", "New", fails=True)[0]["message"]
    with pytest.raises(Refusal, match="no column headed ie"):
        load("smiles,IE (V)\nCCO,1.62")
    assert not Assay.objects.exists()


def test_loop_runs_for_a_quantity_of_which_less_is_better(manage, load, file):
    manage("add_assay", "Rate", "--metal", "Mg", "--quantity", "corrosion rate", "--unit", "µm/y", "--better", "lower")
    load("smiles,value\n" + "".join(f"{'C' * n}{end},{100 * n}\n" for n in (2, 3, 4, 6, 7, 8) for end in "ON"), "Rate")
    manage("train", "--assay", "Rate")
    manage("import_compounds", file("smiles\nCO\nCCCCCO\nCCCCCCCCCO"), "--catalogue", "Shelf")
    options = ("--strategy", "exploit", "--count", "3", "--solubility", "any", "--save")
    picks = manage("select_candidates", "--assay", "Rate", "--catalogue", "Shelf", *options)
    assert [one["smiles"] for one in picks] == ["CO", "CCCCCO", "CCCCCCCCCO"] and float(picks[2]["prediction"]) > 400
    load("smiles,value\nCO,100\nCCCCCO,500\nCCCCCCCCCO,900", "Rate")
    assert Assay.objects.get().blind_tests.get().scores["spearman"] == pytest.approx(1)


def test_other_measures_give_efficiencies_and_hydrogen_a_corrosion_rate(load, api):
    load(
        """flask,compound,mass loss (mg),corrosion current (µA),polarisation resistance (Ω),volume_ml,area (cm2)
R,reference,10,50,200,20,24
A,CCCO,4,10,800,10,24
""",
        kind="runs",
    )
    found = dict(Result.objects.values_list("measure", "value"))
    assert sorted(found.values()) == pytest.approx([50, 60, 75, 80]) and found["mass loss"] == pytest.approx(60)
    # 1 mL/cm² a day is 1.010 mg of magnesium, or 5.81 µm at 1.738 g/cm³.
    assert api.get("/api/v1/runs/?flask=R").json()["results"][0]["corrosion_rate_mm_per_y"] == pytest.approx(
        2.123, rel=1e-3
    )


def test_langmuir_curve_is_fitted_only_where_the_data_carry_one():
    doses = [0.001, 0.003, 0.01, 0.03]
    fit = effects.langmuir(doses, [90 * dose / (dose + 0.002) for dose in doses])
    assert (fit.plateau, fit.half) == pytest.approx((90, 0.002), rel=0.01)
    assert effects.langmuir(doses[:2], [30, 54]) is None and effects.langmuir(doses, [40, -20, 60, -90]) is None


def test_contradictions_are_found_across_assays_on_one_alloy(ze41, load, api, admin_client):
    header = "metal,alloy,method,medium,name,concentration_M,ie\n"
    rows = "Mg,{},H2 evolution,0.5% NaCl,{},0.05,{}\n"
    cases = [("ZE41", '"3,5-Dinitrosalicylic acid"', -38), ("ZE41", "Salicylic acid", 30), ("AZ31", "Glycine", 50)]
    load(header + "".join(rows.format(*case) for case in cases), assay="")
    pairs = api.get("/api/v1/results/contradictions/").json()
    assert [(pair["one"]["value"], pair["other"]["value"]) for pair in pairs] == [(38, -38)]
    assert "Contradictions" in admin_client.get(f"/admin/experiments/assay/{ze41.id}/change/").text


def test_overview_finds_what_inhibits_on_several_alloys(load, api, admin_client):
    values = {"AZ31": (60, 70, 10), "AZ91": (55, -20, 30), "WE43": (-90, 0, 0)}
    lines = [
        f"Mg,{alloy},{smiles},{ie}" for alloy, own in values.items() for smiles, ie in zip("NOS", own, strict=True)
    ]
    load("\n".join(["metal,alloy,smiles,ie", *lines]), assay="")
    table = b"".join(api.get("/api/v1/results/overview/?materials=az31,AZ91&metal=Mg&at_least=0")).decode("utf-8-sig")
    assert [line[2:] for line in csv.reader(table.splitlines())] == [
        ["smiles", "Mg AZ31", "Mg AZ91"],
        ["N", "60", "55"],
        ["S", "10", "30"],
    ]
    assert "3 compounds in 3 assays" in admin_client.get("/admin/experiments/result/overview/?metal=Mg").text
