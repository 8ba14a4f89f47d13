import pytest

from core.errors import Refusal
from modelling.models import BlindTest, CatalogueColumn, Landscape
from modelling.science.acquisition.strategies import STRATEGIES
from modelling.science.soap import kernel
from modelling.services.discovery import inputs, landscapes
from registry.services import lookup


def structures(lines):
    return {lookup.compound(line["compound"]).smiles for line in lines}


def test_every_strategy_proposes_only_what_is_untested_and_says_why(select, shelf):
    expected = {lookup.compound(smiles).smiles for smiles in shelf}
    for strategy in STRATEGIES.keys() - {"panel"}:
        lines = select("--strategy", strategy)
        assert structures(lines) == expected, strategy
        assert all(line["reason"] and line["parent"] and 0 < float(line["similarity"]) <= 1 for line in lines)
    ranked = [float(line["prediction"]) for line in select("--strategy", "exploit", "--aim", "accelerators")]
    assert ranked == sorted(ranked)

    proposed = select("--strategy", "exchem", "--count", 3)
    assert not BlindTest.objects.exists()
    assert select("--strategy", "exchem", "--count", 3, "--save") == proposed
    assert structures(select()) == expected - structures(proposed)


def test_filters_and_shortlist(select, shelf, monkeypatch):
    def offered(*options):
        return {smiles for smiles in shelf if lookup.compound(smiles).smiles in structures(select(*options))}

    assert offered("--elements", "c,n", "--max-weight", 80) == {"CCCN"}
    assert offered("--unwanted", "C(=O)O [#7]", "--min-weight", 80) == {"CCP(=O)(O)O"}
    assert offered("--max-price", 30) == set(shelf) - {"Cc1cccnc1", "CCP(=O)(O)O"}
    assert len(select("--solubility", "any", "--keep-reactive")) == len(shelf) + 2
    for options, cause in (
        (("--elements", "CO"), "could be C and O, or Co"),
        (("--unwanted", "[C"), "not a valid SMARTS"),
        (("--aim", "target"), "go together"),
        (("--max-weight", 1), "0 of the 13 .* 10 too heavy"),
    ):
        with pytest.raises(Refusal, match=cause):
            select(*options)

    monkeypatch.setattr(inputs, "BUDGET_S", 0)
    assert "of the 3 that" in select("--strategy", "exploit", "--count", 1, "--reserve", 0)[0]["reason"]


def test_landscape_computes_only_a_new_compounds_column(manage, shelf, file, api, monkeypatch):
    draw = ("export_landscape", "--assay", "ZE41", "--catalogue", "Shelf")
    points = manage(*draw)
    assert sum(bool(point["ie"]) for point in points) == 75
    alone = manage("export_landscape", "--assay", "ZE41")
    assert [point["pc2"] for point in alone] == [point["pc2"] for point in points[:75]]
    Landscape.objects.filter(catalogue=None).delete()
    assert sum("outlier" in point["marks"] for point in points) == landscapes.OUTLIERS
    stored, landscape = CatalogueColumn.objects.count(), Landscape.objects.get()

    near = api.get(f"/api/v1/landscapes/{landscape.id}/nearest/", {"compound": "Salicylic acid"}).json()
    assert near[0]["smiles"] == "O=C(O)c1ccccc1Cl" and near[0]["low"] < near[0]["prediction"] < near[0]["high"]
    assert [one["similarity"] for one in near] == sorted((one["similarity"] for one in near), reverse=True)
    own = api.get(f"/api/v1/landscapes/{landscape.id}/nearest/", {"compound": "OC(=O)CC(N)C(=O)O"}).json()[0]
    assert (own["similarity"], own["obstacle"]) == (pytest.approx(1, abs=1e-4), "tested already")

    manage("import_results", file("smiles,ie\nOCCCO,5"), "--assay", "ZE41")
    assert landscapes.is_outdated(landscape)
    assert api.get("/api/v1/jobs/", {"kind": "draw_landscape", "state": "queued"}).json()["results"]
    sizes, real = [], kernel.Kernel
    monkeypatch.setattr(kernel, "Kernel", lambda references: sizes.append(len(references)) or real(references))
    assert len(manage(*draw)) == len(points)
    assert sizes == [76, 1] and CatalogueColumn.objects.count() == stored + 1
    assert not landscapes.is_outdated(Landscape.objects.get())

    manage("import_compounds", file("smiles\nOCCCCO"), "--catalogue", "Shelf")
    assert len(manage(*draw)) == len(points) + 1
    assert CatalogueColumn.objects.count() == stored + 1
