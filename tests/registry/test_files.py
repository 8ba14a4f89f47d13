import gzip
import io
from collections import Counter

import openpyxl
import pytest
from django.core.management import call_command
from rdkit import Chem

from core import files
from core.errors import Refusal
from core.models import Import
from registry.models import Batch, Catalogue, Compound, Synonym
from registry.services import exporting, search

AWKWARD = """name,synonyms,smiles,cas,purity,vendor,Shelf,Name of owner
=SUM(A1),"one; two|three",[Na+].[O-]C(=O)c1ccccc1O,54-21-7,99.5,@corp,"two
lines",Ö
'=quoted,,C[C@H](N)C(=O)O |&1:1|,,≥98%,,-5 °C,
,,OC(=O)C=CC(=O)O,,,,$$$$,
Maleic acid,a;b |,OC(=O)/C=C\\C(=O)O,,,,007,
"""


def everything():
    batches = ("compound__smiles", "compound__name", "smiles", "cas", "supplier", "purity_percent", "extra")
    return list(Batch.objects.order_by("id").values_list(*batches)), list(Synonym.objects.values_list("name"))


def test_each_row_gets_one_outcome_and_bad_rows_can_be_downloaded(manage, file):
    content = (
        "smiles,name,cas\nCCO,Ethanol,64-17-5\nC(,Broken,\n\nOCC,Alcohol,\n,Nothing,\nCCC,Propane,74-98-7\nN,x,y,z"
    )
    outcomes = manage("import_compounds", file(content))
    assert [(one["row"], one["status"]) for one in outcomes] == [
        ("1", "new"), ("2", "rejected"), ("3", "existing"), ("4", "rejected"), ("5", "new"), ("6", "rejected"),
    ]  # fmt: skip
    assert outcomes[0]["compound"] == outcomes[2]["compound"]
    rejects = b"".join(files.chunks(Import.objects.get().rejects)).decode().splitlines()
    assert rejects[1] == "C(,Broken,,Row 3: 'C(' is not a valid SMILES: syntax error around position 2."
    assert ["no structure" in rejects[2], "check digit" in outcomes[4]["message"], "more cells" in rejects[3]] == [
        True
    ] * 3


def test_importing_twice_adds_nothing_and_unknown_columns_are_kept(manage, file):
    manage("import_compounds", file(AWKWARD), "--catalogue", "Shelf")
    before = everything()
    assert {one["status"] for one in manage("import_compounds", file(AWKWARD), "--catalogue", "shelf")} == {"existing"}
    assert everything() == before
    assert Catalogue.objects.get().entries.count() == 4
    assert Batch.objects.get(cas="54-21-7").extra == {"Shelf": "two\nlines", "Name of owner": "Ö"}


@pytest.mark.parametrize("file_type", ["csv", "xlsx", "sdf"])
def test_export_imports_back_unchanged(manage, file, file_type):
    manage("import_compounds", file(AWKWARD))
    before = everything()
    exported = file(b"".join(exporting.export(search.Search({}), file_type)), f"out.{file_type}")
    assert {one["status"] for one in manage("import_compounds", exported)} == {"existing"}
    assert everything() == before
    call_command("flush", interactive=False)
    manage("import_compounds", exported)
    assert everything() == before


def test_name_that_looks_like_a_formula_stays_text(register):
    register("CCO", "=1+1")
    assert b",'=1+1," in b"".join(exporting.export(search.Search({}), "csv"))
    cell = openpyxl.load_workbook(io.BytesIO(b"".join(exporting.export(search.Search({}), "xlsx")))).active["B2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def _sdf(v3000):
    mol = Chem.MolFromSmiles("C[C@H](N)C(=O)O")
    return f"{Chem.MolToMolBlock(mol, forceV3000=v3000)}> <Name> (1)\nL-Alanine\n\n$$$$\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.smi", "# comment\nC[C@H](N)C(=O)O L-Alanine\n"),
        ("a.smi", "SMILES Name\nC[C@H](N)C(=O)O\tL-Alanine\n"),
        ("a.txt", "C[C@H](N)C(=O)O L-Alanine\n"),
        ("a.tsv", "Compound\tIsomeric SMILES\nL-Alanine\tC[C@H](N)C(=O)O\n"),
        ("a.sdf", _sdf(False).replace("\n", "\r\n")),
        ("a.SDF", _sdf(True)),
        ("a.sdf.gz", gzip.compress(_sdf(False).encode(), mtime=0)),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_every_format_gives_the_same_compound(manage, file, name, content):
    manage("import_compounds", file(content, name))
    assert list(Compound.objects.values_list("smiles", "name")) == [("C[C@H](N)C(=O)O", "L-Alanine")]


def test_user_can_say_which_heading_holds_what(manage, file):
    path = file("Formel;Bezeichnung\nCCO;Ethanol\n")
    with pytest.raises(Refusal, match="no column headed molfile or smiles"):
        manage("import_compounds", path)
    manage("import_compounds", path, "--column", "smiles=Formel", "--column", "name=Bezeichnung")
    assert Compound.objects.get().name == "Ethanol"


def test_several_cas_numbers_on_a_flat_sugar_are_flagged(manage, file):
    flat = "OCC1OC(O)C(O)C(O)C1O"
    outcomes = manage("import_compounds", file(f"smiles,cas\n{flat},50-99-7\n{flat},3458-28-4\nCCO,64-17-5\n"))
    assert ["different stereoisomers" in one["message"] for one in outcomes] == [True, True, False]


def test_damaged_file_writes_nothing(manage, file):
    whole = gzip.compress(("smiles\n" + "CCO\n" * 2_000_000).encode())
    with pytest.raises(Refusal, match="not a whole gzip"):
        manage("import_compounds", file(whole[:-20], "cut.csv.gz"))
    assert not Compound.objects.exists()


@pytest.mark.parametrize(
    ("name", "loaded", "rejected"),
    [
        ("files/chemical_import_example.xlsx", 1, 0),
        ("files/import_sample_data.xlsx", 3, 0),
        ("files/import_sample_data.sdf", 1, 1),  # a neutral oxygen with three bonds
        ("files/enamine_v3000.sdf", 100, 0),
        ("files/pubchem.200.sdf", 200, 0),
        ("files/witch-salts.sdf", 240, 0),
        ("data/commercial_catalogue.csv", 7090, 4),
    ],
)
def test_real_users_files_load(manage, shared, name, loaded, rejected):
    statuses = Counter(one["status"] for one in manage("import_compounds", shared / name))
    assert (statuses["new"] + statuses["existing"], statuses["rejected"]) == (loaded, rejected)
