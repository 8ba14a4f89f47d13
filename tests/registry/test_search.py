from contextlib import suppress

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from rdkit import Chem, DataStructs

from core.errors import Refusal
from registry.chemistry.submissions import Submission
from registry.chemistry.substances import analyse
from registry.models import Catalogue, Compound, Structure
from registry.services import registration, search
from tests import cases


def find(query="", mode="", limit=100, offset=0, **filters):
    return [hit.compound for hit in search.Search({"q": query, "mode": mode, **filters}).page(offset, limit)]


@pytest.fixture(scope="module")
def submissions():
    made = []
    for smiles in cases.NCI[:1500]:
        with suppress(Refusal):
            made.append(Submission(analyse(smiles)))
    return made


@pytest.fixture
def shelf(db, submissions, monkeypatch):
    """Large beside the sample, so that a similarity search goes through the index."""
    registration.register_all(submissions)
    monkeypatch.setattr(search, "SIMILARITY_SAMPLE", 100)
    return list(Compound.objects.order_by("id"))


@pytest.mark.parametrize("case", cases.read("search.csv"), ids=lambda case: case["why"])
def test_query_finds_what_it_should(register, case):
    compound = register(case["compound"])
    assert (compound in find(case["query"], case["mode"])) == (case["matches"] == "yes")


def test_tautomer_of_a_query_needs_its_hydrogen(register):
    pyridone, _ = register("O=c1cccc[nH]1"), register("O=c1ccccn1C")
    assert find("Oc1ccccn1", "substructure") == [pyridone]


@pytest.mark.parametrize(
    "text",
    [
        "salicylic ACID", "2-hydroxybenzoic acid", "69-72-7", "YGSDEFSMJLZEOE-UHFFFAOYSA-N", "YGSDEFSMJLZEOE",
        "[Na+].[O-]C(=O)c1ccccc1O", "salycilic acid", "salicilic", "Salicylic", "S5922",
    ],
)  # fmt: skip
def test_one_box_takes_any_identifier_and_forgives_slips(register, text):
    register("CC1=C(C(=CC=C1)C(=O)O)O", "3-Methylsalicylic acid")
    details = {"synonyms": ["2-Hydroxybenzoic acid"], "cas": "69-72-7", "supplier_code": "S5922"}
    compound = register("OC(=O)c1ccccc1O", "Salicylic acid", **details)
    register("NCC(=O)O", "Glycine")
    assert find(text)[0] == compound
    assert find(compound.code.lower()) == [compound]
    assert [hit.name for hit in find("glycnie")] == ["Glycine"]


@pytest.mark.parametrize("smarts", ["c1ccccc1", "c1ccncc1", "[#16]=[#6]", "[Xe]"])
def test_pages_of_hits_are_those_of_rdkit_without_gap_or_repeat(shelf, smarts):
    pattern = Chem.MolFromSmarts(smarts)
    expected = [one for one in shelf if Chem.MolFromSmiles(one.smiles).HasSubstructMatch(pattern)]
    pages = [find(smarts, "smarts", 200, offset) for offset in range(0, len(expected) + 200, 200)]
    assert sorted((one for page in pages for one in page), key=lambda one: one.id) == expected


@pytest.mark.parametrize("query", ["OC(=O)c1ccccc1O", "CCCCCCCCCC(=O)O", "FC(F)(F)[Si](C)(C)C"])
def test_neighbours_have_the_scores_of_an_exhaustive_scan(shelf, query):
    def bits(smiles):
        return DataStructs.CreateFromBinaryText(analyse(smiles).parent.fingerprint)

    exhaustive = DataStructs.BulkTanimotoSimilarity(bits(query), [bits(one.smiles) for one in shelf])
    with CaptureQueriesContext(connection) as statements:
        hits = search.Search({"q": query, "mode": "similar"}).page(0, 10)
    assert [hit.similarity for hit in hits] == pytest.approx(sorted(exhaustive, reverse=True)[:10])
    assert any(" % bfp_from" in statement["sql"] for statement in statements)
    with connection.cursor() as cursor:
        cursor.execute("SHOW rdkit.tanimoto_threshold")
        assert cursor.fetchone() == ("0.5",)


def test_similarity_tells_chain_homologues_apart(register):
    acids = [register("C" * carbons + "C(=O)O") for carbons in (15, 11, 9)]
    assert find("C" * 9 + "C(=O)O", "similar") == acids[::-1]


def test_lookups_use_the_cartridges_indexes(shelf):
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_seqscan = off")
    assert "structure_mol" in Structure.objects.filter(mol__matches="c1ccncc1").explain()
    bits = analyse("CCO").parent.fingerprint
    assert "structure_fingerprint" in Structure.objects.filter(fingerprint__similar=bits).explain()


def test_filters_combine_with_a_query(ze41):
    catalogue = Catalogue.objects.create(name="Shelf")
    listed = [
        Submission(analyse(smiles), (name,)) for smiles, name in (("OC(=O)c1ccccc1Cl", "New"), ("CCO", "Ethanol"))
    ]
    registration.register_all(listed, catalogue)

    def names(mode="substructure", **filters):
        return {one.name for one in find("OC(=O)c1ccccc1", mode, **filters)}

    assert names(tested="no") == names(catalogue=catalogue.id) == names(with_elements="cl") == {"New"}
    assert names(min_ie=70, assay=ze41.id) == {"3-Methylsalicylic acid"}
    assert names(max_weight=123) == {"Benzoic acid"}
    assert names(min_weight=200) == {"3,5-Dinitrosalicylic acid"}
    assert "4-Aminosalicylic acid" in names() - names(only_elements="C, O")
    assert names("similar", catalogue=catalogue.id) == {"New", "Ethanol"}


def test_runaway_query_ends_with_a_clear_message(shelf, monkeypatch):
    with pytest.raises(Refusal, match="3 unconnected parts"):
        find("*.*.*.*.*.[Xe]", "smarts")
    monkeypatch.setattr(search, "TIME_LIMIT_S", 0.02)
    with pytest.raises(Refusal, match="more specific"):
        find("*~*~*.*~*~*.[$([Xe])]", "smarts")
    assert Compound.objects.exists()


def test_hit_is_drawn_with_the_match_highlighted(admin_client):
    def drawn(**query):
        return admin_client.get("/admin/registry/compound/picture.svg", {"smiles": "OC(=O)c1ccccc1O", **query}).text

    assert "<ellipse" in drawn(q="C(=O)O", mode="substructure")
    assert "<ellipse" not in drawn()


def test_relatives_start_with_stereoisomers(register):
    alanine, mirror, _ = register("C[C@H](N)C(=O)O"), register("C[C@@H](N)C(=O)O"), register("c1ccccc1")
    assert [(other, how[:13]) for other, how in search.relatives(alanine)] == [(mirror, "Same skeleton")]
