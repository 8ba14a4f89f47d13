import pytest

from core import audit
from core.errors import Refusal
from modelling.services.datasets import freezing
from modelling.services.training import downloads
from registry.chemistry import identity
from registry.models import Compound
from registry.services import curation, lookup, merging, search


def test_correction_keeps_id_submission_history_and_datasets(ze41, register):
    glycine = register("[Na+].NCC(=O)[O-]")
    dataset = freezing.freeze(assay=ze41)
    frozen = list(downloads.rows(dataset).lines)

    curation.correct_structure(compound=glycine, structure="NCCC(=O)O")

    salt = glycine.batches.get(form="Na")
    assert (salt.submitted, salt.smiles) == ("[Na+].NCC(=O)[O-]", "NCCC(=O)[O-].[Na+]")
    assert salt.formula_weight == pytest.approx(111.08, abs=0.01)
    assert search.Search({"q": "NCCC(=O)O", "mode": "similar"}).page(0, 1) == [search.Hit(glycine, 1.0)]
    assert register("NCC(=O)O") != glycine
    changes = {change.field: (change.old, change.new) for change in audit.history(Compound, id=glycine.id)}
    assert changes["SMILES"] == ("NCC(=O)O", "NCCC(=O)O")
    assert list(downloads.rows(dataset).lines) == frozen
    assert freezing.freeze(assay=ze41).version == 2


def test_correcting_only_the_stereo_is_in_the_history(register):
    compound = register("C[C@H](N)C(=O)O")
    curation.correct_structure(compound=compound, structure="C[C@@H](N)C(=O)O")
    assert "SMILES" in {change.field for change in audit.history(Compound, id=compound.id)}


def test_correction_into_another_compound_asks_for_a_merge(register):
    ethanol, other = register("CCO"), register("COC")
    with pytest.raises(Refusal, match=f"{ethanol.code}: merge"):
        curation.correct_structure(compound=other, structure="OCC")


def test_merge_moves_live_rows_and_leaves_an_alias(ze41, register, api):
    ring = lookup.compound("D-Glucose")
    chain = register("O=C[C@H](O)[C@@H](O)[C@H](O)[C@H](O)CO", "Dextrose")
    dataset = freezing.freeze(assay=ze41)

    assert api.post(f"/api/v1/compounds/{ring.code}/merge/", {"into": "dextrose"}).status_code == 200

    assert {lookup.compound(text) for text in (ring.code, "D-Glucose", ring.smiles)} == {chain}
    assert api.get(f"/api/v1/compounds/{ring.id}/").json()["code"] == chain.code
    assert (chain.batches.count(), chain.results.count(), register(ring.smiles)) == (2, 1, chain)
    assert dataset.rows.get(name="D-Glucose").compound == ring
    assert ring not in [hit.compound for hit in search.Search({"q": ring.smiles, "mode": "similar"}).page(0, 5)]


def test_merging_a_mistake_frees_its_structure(register):
    ethanol, mistake = register("CCO"), register("COC")
    merging.merge(compound=mistake, into=ethanol, structure_was_wrong=True)
    assert {batch.smiles for batch in ethanol.batches.all()} == {"CCO"}
    assert register("COC") not in (ethanol, mistake)


def test_recomputed_keys_report_collisions(manage, register):
    acid, twin, other = register("CC(=O)O"), register("CCC"), register("CCN")
    # As older rules that did not neutralise would have stored it.
    Compound.objects.filter(id=twin.id).update(smiles="CC(=O)[O-]")
    Compound.objects.update(rules="0/old")

    (collision,) = manage("recompute_keys")
    assert (collision["compound"], collision["collides_with"]) == (twin.code, acid.code)
    assert set(Compound.objects.filter(rules=identity.RULES)) == {acid, other}

    merging.merge(compound=twin, into=acid)
    assert manage("recompute_keys") == []


def test_name_of_a_salt_finds_that_salt(register):
    register("OC(=O)c1ccccc1O", "Salicylic acid")
    register("[Na+].[O-]C(=O)c1ccccc1O", "Sodium salicylate", cas="54-21-7")
    texts = ("salicylic acid", "sodium salicylate", "54-21-7", "[Na]OC(=O)c1ccccc1O")
    assert [lookup.batch(text).form for text in texts] == ["", "Na", "Na", "Na"]


def test_ambiguous_name_is_refused(register):
    register("C[C@H](O)C(=O)O", "Lactic acid", synonyms=["(+)-Lactic acid"])
    mirrored = register("C[C@@H](O)C(=O)O", "Lactic acid")
    with pytest.raises(Refusal, match="could be EU-"):
        lookup.compound("lactic acid")
    assert lookup.compound("(-)-Lactic acid") == mirrored  # by the dictionary, and not as a near miss of (+)
