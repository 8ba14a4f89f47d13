"""Files of compounds, reactions and descriptors are read as they were saved."""

import numpy as np
import pytest
from django.db import connection
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from core.errors import Refusal
from experiments.models import ReactionResult, Result
from experiments.services import assays, result_export, results
from harness.reactions import SN2
from modelling.models import ImportedValues
from registry.chemistry import identifiers
from registry.models import Batch, Compound, Reaction, Synonym
from registry.services import curation, exporting, merging, registration, search, solvents
from tests import cases


def batches(*fields):
    return list(Batch.objects.order_by("id").values_list(*fields, flat=len(fields) == 1))


def exported(file_type="csv"):
    return b"".join(exporting.export(search.Search({}), file_type))


@pytest.mark.parametrize("name", ["compounds_padded_title.csv", "compounds_title_block.xlsx"])
def test_header_is_found_below_a_title_block(load, name):
    assert len(load("compounds", name)) == 9
    assert batches("label", "cas")[0] == ("2-Mercaptobenzothiazole", "149-30-4")


@pytest.mark.parametrize(
    "arguments",
    [
        ["compounds_legend_sheet.xlsx", "--column", "smiles=SMILES_1"],
        *([f"compounds_{name}"] for name in ("quoted_racemate.csv", "cell_ends_in_newline.csv", "legacy.xls")),
        *([f"compounds_{name}"] for name in ("libreoffice.ods", "strict.xlsx", "odd_styles.xlsx")),
    ],
    ids=lambda arguments: arguments[0],
)
def test_file_gives_its_two_rows(load, arguments):
    assert [one["status"] for one in load("compounds", *arguments)] == ["new", "new"]


def test_pubchems_headings_give_names_and_stereo(load):
    load("compounds", "compounds_pubchem_headings.csv")
    load("compounds", "compounds_pubchem_fields.sdf")
    assert batches("compound__name") == ["Fumaric acid", "Maleic acid", "furan-3-carboxylic acid"]
    inchi = '"InChI=1S/C4H4O4/c5-3(6)1-2-4(7)8/h1-2H,(H,5,6)(H,7,8)/b2-1+"'
    assert load("compounds", f"canonical smiles,inchi\nOC(=O)C=CC(=O)O,{inchi}")[0]["status"] == "existing"


def test_bad_side_field_is_flagged_and_costs_no_structure(load):
    outcomes = load("compounds", "compounds_side_fields.csv")
    assert batches("cas", "purity_percent") == [("88-14-2", 98), ("59-67-6", None), ("1619-34-7", 99), ("", 99)]
    assert "check digit" in outcomes[3]["message"] and batches("extra")[3] == {"cas": "65-85-1"}
    (outcome,) = load("compounds", f"smiles,purity,name,synonyms\nCCO,101,{'x' * 2001},Ethanol")
    assert "purity of 101" in outcome["message"] and "names are left out" in outcome["message"]


def test_cas_number_that_became_a_date_is_recovered_where_that_is_certain(load):
    outcomes = load("compounds", "compounds_cas_as_date.xlsx")
    assert batches("cas") == ["75-09-2", "", ""]
    assert [bool(one["message"]) for one in outcomes] == [True, True, False]
    assert identifiers.cas_number_from_date("02.09.1975") == "75-09-2"


def test_compound_has_a_limit_of_names(load):
    for start in (0, 1500):
        (outcome,) = load("compounds", f"smiles,synonyms\nCCO,{'|'.join(f'n{start + n}' for n in range(1500))}")
    assert Synonym.objects.count() == 2000 and "2,000 names" in outcome["message"]


def test_sd_files_oddities(load):
    assert "only labelled 'COOH'" in load("compounds", "compounds_atom_alias.sdf")[0]["message"]
    assert [one["status"] for one in load("compounds", "compounds_blank_line.sdf")] == ["new"]
    load("compounds", "compounds_unnamed_field.sdf")
    assert batches("cas", "extra")[1] == ("64-17-5", {"DT12": "foo"})
    assert all("atropisomer" in one["message"] for one in load("compounds", "compounds_atropisomers.sdf"))


def test_descriptor_that_failed_is_missing(load):
    assert len(load("descriptors", "descriptors_error_text.csv", "--table", "Mordred")) == 3
    found = np.array([np.frombuffer(one.content) for one in ImportedValues.objects.order_by("id")])
    assert np.argwhere(np.isnan(found)).tolist() == [[0, 1], [1, 2]]


def test_reactions_need_no_conditions_without_an_assay(load):
    assert load("reactions", "reactions_odd_temperature_field.rdf")[0]["status"] == "new"


def test_each_variation_of_a_reaction_is_a_row(load):
    solvents.add_standard()
    drawing = (cases.FOLDER / "files/reactions_odd_temperature_field.rdf").read_text().partition("$DTYPE")[0]
    fields = [("RXN:solvent", "water")]
    fields += [(f"RXN:VARIATION({n}):{name}", value) for n in (1, 2) for name, value in (("T_K", 290 + n), ("logk", n))]
    content = drawing + "".join(f"$DTYPE {name}\n$DATUM {value}\n" for name, value in fields)
    outcomes = load("reactions", content, "--assay", "Rates", "--value", "logk", name="a.rdf")
    assert outcomes[1]["place"] == "Record 1, variation 2"
    assert list(ReactionResult.objects.values_list("temperature_K", "value")) == [(291, 1), (292, 2)]


def test_values_of_another_quantity_do_not_join_an_assay(load, manage, file, admin_client):
    solvents.add_standard()
    content = f"reaction,solvent,T (°C),logk,dG,lg k\n{SN2},water,25,-2,20,-3"
    load("reactions", content, "--assay", "Rates", "--value", "logk")
    with pytest.raises(Refusal, match="holds values of 'logk', and these are headed 'dG'"):
        load("reactions", content, "--assay", "Rates", "--value", "dG")
    load("reactions", content, "--assay", "Rates", "--value", "lg k", "--same-quantity")
    assert ReactionResult.objects.values_list("value", "extra").first() == (-2, {"dG": "20", "lg k": "-3"})
    back = admin_client.get("/admin/experiments/reactionresult/", {"export": "csv"}).getvalue()
    assert [one["status"] for one in load("reactions", back, "--assay", "Rates")] == ["existing"] * 2
    assert Reaction.objects.count() == 1


SHELF = "smiles,name,Nr,lot\nCCO,Ethanol,64-17-5,A1"


def test_file_that_comes_again_after_an_edit_adds_nothing(load):
    load("compounds", SHELF)
    before = exported()
    batch = Batch.objects.get()
    batch.lot = "A7"
    curation.save_batch(batch)
    for content in (SHELF, before):
        (outcome,) = load("compounds", content)
        assert (batches("lot"), "edited since" in outcome["message"]) == (["A7"], True)
    (outcome,) = load("compounds", SHELF.replace("A1", "B2"))
    assert "a new batch" in outcome["message"] and batches("lot") == ["A7", "B2"]


def test_file_that_comes_again_with_other_columns_corrects_its_batches(load):
    load("compounds", SHELF)
    load("compounds", SHELF, "--column", "cas=Nr")
    assert batches("cas", "extra") == [("64-17-5", {})]


@pytest.mark.parametrize("by_merge", [False, True])
def test_structure_that_was_corrected_does_not_come_back(load, register, admin_client, by_merge):
    files = {"compounds": "smiles,name\nCCC(=O)[O-].[Na+],Sodium acetate", "results": "smiles,name,IE\nCCC(=O)O,x,40"}
    for kind, content in files.items():
        load(kind, content)
    exports = {"compounds": exported(), "results": admin_client.get("/admin/experiments/result/?export=csv").getvalue()}
    wrong = Compound.objects.get()
    if by_merge:
        merging.merge(compound=wrong, into=register("CC(=O)O"), structure_was_wrong=True)
    else:
        curation.correct_structure(compound=wrong, structure="CC(=O)O")
    before = batches("smiles"), Compound.objects.count()
    for kind, content in (*files.items(), *exports.items()):
        outcome, *_ = load(kind, content)
        assert (outcome["status"], "corrected since" in outcome["message"]) == ("existing", True)
    assert (batches("smiles"), Compound.objects.count()) == before


STRUCTURES = [
    *("C[C@H](N)C(=O)O |&1:1|", "C[C@H](N)C(=O)O", "OC(=O)[C@H](O)[C@@H](O)C(=O)O |&1:3,5|", "OC(=O)/C=C\\C(=O)O"),
    *("[Na+].[O-]C(=O)c1ccccc1O", "OC(=O)c1ccccc1O", "CC(=O)[O-].CC(=O)[O-].[Ca+2].O", "NCC(=O)O.Cl", "[Na+].[F-]"),
]
TEXT = st.one_of(st.text("a1é\"',;|\n =-@>$\t", max_size=8), st.sampled_from(["NA", "-", "$$$$", "007", "1e5"]))
BOTTLES = st.fixed_dictionaries(
    {"structure": st.sampled_from(STRUCTURES), "name": TEXT, "synonyms": st.lists(TEXT, max_size=2)}
    | {"supplier": TEXT, "lot": TEXT, "purity_percent": st.none() | st.floats(50, 100)}
)


# Each example empties the tables itself.
@settings(max_examples=20, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(BOTTLES, TEXT, st.floats(-1, 1) | st.floats(-300, 100)), min_size=1, max_size=5),
    st.sampled_from(exporting.FILE_TYPES),
)
def test_every_export_imports_back_as_nothing_new(load, rows, file_type):
    with connection.cursor() as cursor:
        cursor.execute("TRUNCATE registry_compound, core_import CASCADE")
    for bottle, text, value in rows:
        batch = Batch.objects.get(id=registration.register(**bottle).batch_id)
        Batch.objects.filter(id=batch.id).update(extra={"CAS no": text, "conc": text})
        fields = {"form": batch.form, "value": value, "source": text, "extra": {"Amount": text}}
        results.save_reported(Result(assay=assays.by_name("Lab"), compound=batch.compound, **fields))
    counts = [model.objects.count() for model in (Compound, Batch, Synonym, Result)]
    of_results = b"".join(exporting.structure_table(file_type, *result_export.table(Result.objects.all())))
    for kind, content in (("compounds", exported(file_type)), ("results", of_results)):
        assert {one["status"] for one in load(kind, content, name=f"export.{file_type}")} == {"existing"}
    assert [model.objects.count() for model in (Compound, Batch, Synonym, Result)] == counts
