"""A name leads to the bottle that it stands on, and a sheet gives that bottle's mass."""

import csv

import pytest
from rdkit import Chem

from core.errors import Refusal
from experiments.models import Experiment, Result
from experiments.services import assays, bench_sheet, grid, results
from registry.chemistry import substances
from registry.models import Batch, Compound
from registry.services import curation, exporting, lookup, merging, registration, search
from tests.pages import Form, edit, text_of

CITRIC = "OC(=O)CC(O)(CC(=O)O)C(=O)O"
CITRATE = "O.O.[Na+].[Na+].[Na+].[O-]C(=O)CC(O)(CC(=O)[O-])C(=O)[O-]"
SALICYLIC, SALICYLATE = "OC(=O)c1ccccc1O", "[Na+].[O-]C(=O)c1ccccc1O"


def planned(*names):
    experiment = Experiment(assay=assays.by_name("Lab"))
    grid.save(experiment, [grid.Line({"compound": name}) for name in names])
    return [
        (line.bottles[0].description[10:], round(line.bottles[0].mass_g, 3))
        for line in bench_sheet.of(experiment).lines
    ]


def test_sheet_names_the_batch_whose_mass_it_gives(register):
    register(CITRATE, "Trisodium citrate dihydrate", synonyms=["E331"], lot="A1", cas="6132-04-3")
    assert register(CITRIC, "Citric acid").name == "Citric acid"
    salt = ("Trisodium citrate dihydrate (3 Na, 2 H2O; lot A1; CAS 6132-04-3)", 7.352)
    assert planned("Citric acid", "trisodium citrate dihydrate", "E331", "CAS 6132-04-3") == [
        ("Citric acid", 4.803),
        salt,
        salt,
        salt,
    ]


def test_unnamed_batch_never_goes_by_another_forms_name(register):
    register(CITRATE, "Trisodium citrate dihydrate")
    register(CITRIC)
    assert planned(CITRIC) == [("", 4.803)]


def test_name_of_a_form_picks_that_form_or_is_refused(register):
    register(SALICYLIC, "Salicylic acid", synonyms=["Sodium salicylate"])
    register("OC(=O)C(=O)O", "Oxalic acid", synonyms=["Oxalic acid dihydrate"])
    for name in ("Sodium salicylate", "Oxalic acid dihydrate"):
        with pytest.raises(Refusal, match="no batch of it has that form"):
            lookup.batch(name)
    for structure in (SALICYLATE, "O.OC(=O)C(=O)O", "O.O.OC(=O)C(=O)O"):
        register(structure)
    assert [lookup.batch(name).form for name in ("Sodium salicylate", "Oxalic acid dihydrate")] == ["Na", "2 H2O"]


@pytest.mark.parametrize(
    ("structure", "name", "doubted"),
    [
        (SALICYLIC, "Sodium salicylate", True),
        ("C[N+](C)(C)C", "Tetramethylammonium", True),
        ("C[N+](C)(C)C.[Cl-]", "Tetramethyl ammonium chloride", False),
        ("O.O.[Na+].[Na+].[O-][Mo](=O)(=O)[O-]", "Sodium molybdate dihydrate", False),
        ("[Na+].[Na+].[O-]C(=O)[O-]", "Sodium carbonate", False),
        ("[Mg+2].CC(=O)[O-].CC(=O)[O-].O.O.O.O", "Magnesium acetate tetrahydrate", False),
        ("Cl.Cl.NCCN", "Ethylenediamine dihydrochloride", False),
    ],
)
def test_batch_whose_weight_may_be_wrong_says_so(register, structure, name, doubted):
    assert bool(register(structure, name).batches.get().doubts) == doubted


@pytest.mark.parametrize(
    ("typed", "form"),
    [("Sodium salicylate", ""), (SALICYLATE, ""), ("Salicylic acid", "sodium"), ("Salicylic acid", "Na+")],
)
def test_result_for_a_salt_is_stored_as_that_salt(register, admin_client, typed, form):
    register(SALICYLIC, "Salicylic acid", synonyms=["Sodium salicylate"])
    page = Form(admin_client, "/admin/experiments/result/add/")
    assert "Salicylic acid (Na)" in page.send(assay=assays.by_name("Lab").id, compound=typed, form=form, value=1).text
    assert Result.objects.get().form == "Na"


@pytest.mark.parametrize(
    ("drawn", "weight"),
    [
        (f"[Na+].{SALICYLIC}", 160.10),
        (f"[Na].{SALICYLIC}", 160.10),
        ("[O-]C(=O)c1ccccc1O", 138.12),
        ("[Cl-].NCC(=O)O", 111.53),
    ],
)
def test_charges_are_balanced_before_weighing(drawn, weight):
    assert substances.analyse(drawn).formula_weight == pytest.approx(weight, abs=0.01)


def test_correction_opens_with_the_structure_and_takes_the_salt(register, admin_client):
    compound = register("OC(=O)c1cccc(O)c1", "Salicylate")
    page = Form(admin_client, f"/admin/registry/compound/{compound.id}/correct-structure/")
    assert page.values["structure"] == compound.smiles
    page.send(structure=SALICYLATE)
    assert Batch.objects.values_list("form", "formula_weight").get() == ("Na", 160.104)
    assert "cannot form" in page.send(structure="CCCCCC").text
    register(SALICYLIC)
    assert "correct a batch's form" in page.send(structure=f"O.{SALICYLIC}").text
    curation.correct_form(batch=Batch.objects.get(form=""), structure=f"O.{SALICYLIC}")
    assert sorted(Batch.objects.values_list("form", flat=True)) == ["H2O", "Na"]


def test_stale_page_of_a_compound_keeps_merged_and_former_names(register, admin_client):
    kept, other = register("CCO", "Ethanol", synonyms=["Spirit"]), register("CCCO", "Alcohol")
    opened, of_other = edit(admin_client, kept), edit(admin_client, other)
    merging.merge(compound=other, into=kept)
    opened.send(name="Ethyl alcohol", synonyms="EtOH")
    assert set(kept.synonyms.values_list("name", flat=True)) == {"Ethyl alcohol", "Ethanol", "EtOH", "Alcohol"}
    told = of_other.send(name="Propanol")
    assert "has been merged into" in told.text and told.values["name"] == "Propanol"


@pytest.mark.parametrize("was_wrong", ["on", None])
def test_merge_shows_both_first_and_can_be_undone(register, admin_client, was_wrong):
    kept, other = register("NCC(=O)O", "Glycine"), register(SALICYLATE, "Sodium salicylate", synonyms=["SaNa"])
    experiment = Experiment(assay=assays.by_name("Lab"))
    flasks = [("reference", "100"), ("Glycine", "50"), ("SaNa", "60")]
    grid.save(experiment, [grid.Line({"compound": name, "volume": volume}) for name, volume in flasks])
    results.save_reported(Result(assay=experiment.assay, compound=other, value=5))

    def everything():
        exported = b"".join(exporting.export(search.Search({}), "csv"))
        return exported, sorted(Result.objects.values_list("compound", "form", "value")), lookup.by_structure(SALICYLIC)

    before = everything()
    shown = Form(admin_client, f"/admin/registry/compound/{other.id}/merge/").send(into="Glycine")
    assert "Their formulas differ" in shown.text and everything() == before
    shown.address = f"/admin/registry/compound/{other.id}/confirm-merge/"
    assert "Undo the merge" in shown.send(structure_was_wrong=was_wrong).text and everything() != before
    Form(admin_client, f"/admin/registry/compound/{kept.id}/undo-merge/?alias={other.id}").send()
    assert everything() == before
    assert [hit.compound for hit in search.Search({"q": "c1ccccc1", "mode": "substructure"}).page(0, 9)] == [other]


def test_known_cas_number_on_another_structure_is_remarked(register):
    first = register(SALICYLIC, cas="69-72-7")
    assert f"also on {first.code}" in registration.register(structure="CCO", cas="69-72-7").remark


def test_exported_sdf_marks_an_enantiomer_as_one(register):
    for structure in ("C[C@H](N)C(=O)O", "C[C@H](N)C(=O)O |&1:1|", "CCO"):
        register(structure)
    records = b"".join(exporting.export(search.Search({}), "sdf")).decode().split("$$$$\n")[:3]
    assert [Chem.MolFromMolBlock(record).GetUnsignedProp("_MolFileChiralFlag") for record in records] == [1, 0, 0]


def test_similarity_search_exports_its_best_hits_in_order(ze41, api):
    def exported(**more):
        answer = api.get("/api/v1/compounds/export/csv/", {"q": SALICYLIC, "mode": "similar", **more})
        return [float(row["similarity_to_query"]) for row in csv.DictReader(answer.getvalue().decode().splitlines())]

    found = exported()
    assert (len(found), found[0], found) == (50, 1, sorted(found, reverse=True))
    assert exported(min_similarity=0.5) == [one for one in found if one >= 0.5]


def test_searches_find_what_was_meant_or_say_why_not(register, admin_client):
    register(SALICYLIC, "Salicylic acid", cas="69-72-7", lot="BX-77", supplier="Acme Fine Chemicals")
    register("NCC(=O)O", "Glycine")
    register("CCS", "Ethanethiol")

    def names(**asked):
        return [hit.compound.name for hit in search.Search(asked).page(0, 9)]

    assert names(only_elements="CHNO") == ["Salicylic acid", "Glycine"]
    assert names(q="CAS 69-72-7") == names(q="cas no. 69-72-7") == ["Salicylic acid"]
    for asked in ({"tested": "no", "min_ie": 5}, {"with_elements": "Xx"}, {"min_weight": 9, "max_weight": 1}):
        with pytest.raises(Refusal):
            names(**asked)
    for text in ("bx-77", "lot BX-77", "acme"):
        found = text_of(admin_client, "/admin/registry/batch/", q=text)
        assert "Salicylic acid" in found and "Glycine" not in found
    with pytest.raises(Refusal, match="unclosed ring"):
        lookup.compound("c1ccccc1C1CC(=O)O")
    assert Compound.objects.count() == 3
