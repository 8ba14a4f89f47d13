import numpy as np
import pytest
from django.db import DatabaseError
from dscribe.descriptors import SOAP
from dscribe.kernels import AverageKernel
from sklearn.preprocessing import normalize

from core.errors import Refusal
from experiments.models import Result
from experiments.services import results
from modelling.descriptors.compute import Request, compute
from modelling.exchem import soap, strategies
from modelling.models import BlindTest, SealedPrediction
from modelling.services import blind_tests

SHELF = [
    "OC(=O)c1ccccc1Cl",
    "CCC(N)C(=O)O",
    "OCCCO",
    "Cc1cccnc1",
    "OC(=O)CCC(=O)O",
    "CC(O)C(=O)O",
    "CCCN",
    "CCP(=O)(O)O",
]


def test_kernel_is_dscribes_average_kernel():
    structures = ["NCC(=O)O", "S=c1[nH][nH]c(=S)s1", "OC(=O)c1ccccc1Cl", "CC", "BrCP(=O)(O)O"]
    molblocks = [one.geometries["mmff"] for one in compute(Request(smiles, (), ("mmff",)) for smiles in structures)]
    descriptor = SOAP(species=["H", "C", "N", "O", "P", "S", "Cl", "Br"], r_cut=2.0, sigma=0.3, n_max=8, l_max=6)
    vectors = [normalize(descriptor.create(soap.atoms_of(molblock))) for molblock in molblocks]
    expected = AverageKernel(metric="polynomial", degree=2, gamma=1, coef0=0).create(vectors)
    assert soap.similarities(molblocks[:3], molblocks) == pytest.approx(expected[:, :3], abs=1e-5)


def test_children_are_the_five_nearest_of_each_parent():
    similarities = np.random.default_rng(0).random((50, 3))
    picks = strategies.shuffled_children(similarities, np.random.default_rng(1))
    assert sorted(pick.candidate for pick in picks) == sorted(set(np.argsort(-similarities, axis=0)[:5].ravel()))
    assert all(pick.similarity == similarities[pick.candidate, pick.parent] for pick in picks)


def test_blind_test_is_untested_repeatable_sealed_and_rescored(manage, ze41, file, train):
    tested = ["NCC(=O)O", "C[C@@H]([C@H](C(=O)O)N)O", "OC(=O)CC(N)C(=O)O"]  # glycine, D-threonine, flat aspartic acid
    manage("import_compounds", file("\n".join(SHELF + tested), "shelf.smi"), "--catalogue", "Shelf")
    train()
    select = ("select_candidates", "--assay", "ZE41", "--catalogue", "Shelf", "--seed", "3")

    assert len(manage(*select)) == len(SHELF)
    proposed = [line["compound"] for line in manage(*select, "--count", "3")]
    assert not BlindTest.objects.exists()
    assert [line["compound"] for line in manage(*select, "--count", "3", "--save")] == proposed
    assert not {line["compound"] for line in manage(*select)} & set(proposed)
    for change in (lambda rows: rows.update(value=0), lambda rows: rows.delete()):
        with pytest.raises(DatabaseError, match="Cannot"):
            change(SealedPrediction.objects.all())

    test = BlindTest.objects.get()
    for candidate in test.candidates.all():
        assert BlindTest.objects.get().state == "proposed"
        result = Result(assay=ze41, compound=candidate.compound, value=candidate.prediction.value - 3)
        results.save_reported(result)
    assert BlindTest.objects.get().scores["rmse"] == pytest.approx(3)
    result.value -= 6
    results.save_reported(result)
    assert BlindTest.objects.get().scores["mae"] == pytest.approx(5)
    with pytest.raises(Refusal, match="flatter"):
        blind_tests.drop(test=test, compound=result.compound, reason="An outlier")
