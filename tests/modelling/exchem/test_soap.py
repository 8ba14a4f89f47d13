import numpy as np
import pytest
from ase import Atoms as AseAtoms
from dscribe.descriptors import SOAP
from dscribe.kernels import AverageKernel
from sklearn.decomposition import KernelPCA
from sklearn.preprocessing import normalize

from experiments.services import study
from modelling.science.descriptors.compute import Request, compute
from modelling.science.soap import kernel, landscape, rough
from modelling.science.soap.atoms import Atoms

ODD = [
    "S=c1[nH][nH]c(=S)s1",
    "OC(=O)c1ccccc1Cl",
    "CC",
    "BrCP(=O)(O)O",
    "[Na+].[F-]",
    "[Ce+3]",
    "OB(O)O",
    "C[Si](C)(C)O",
]
STRUCTURES = [*ODD, *(row.smiles for row in study.published("ze41")[::3])]


def similarities(references, molblocks):
    return kernel.Kernel(Atoms.read(references))(Atoms.read(molblocks))


@pytest.fixture(scope="module")
def molblocks():
    return [one.geometries["mmff"] for one in compute(Request(smiles, (), ("mmff",)) for smiles in STRUCTURES)]


@pytest.fixture(scope="module")
def exact(molblocks):
    descriptor = SOAP(species=set(Atoms.read(molblocks).numbers.tolist()), r_cut=2.0, sigma=0.3, n_max=8, l_max=6)
    molecules = [Atoms.read([molblock]) for molblock in molblocks]
    vectors = [normalize(descriptor.create(AseAtoms(one.numbers, one.positions))) for one in molecules]
    return AverageKernel(metric="polynomial", degree=2, gamma=1, coef0=0).create(vectors)


@pytest.mark.parametrize("references", [slice(None), slice(len(ODD), None), slice(0, 1), slice(5, 6), slice(9, 13)])
def test_kernel_is_dscribes_average_kernel(molblocks, exact, references):
    assert similarities(molblocks[references], molblocks) == pytest.approx(exact[:, references], abs=1e-4)


def test_kernel_does_not_depend_on_how_the_work_is_cut(molblocks, exact, monkeypatch):
    monkeypatch.setattr(kernel, "ATOMS_AT_ONCE", 50)
    monkeypatch.setattr(kernel, "REFERENCE_ATOMS_AT_ONCE", 200)
    assert similarities(molblocks, molblocks) == pytest.approx(exact, abs=1e-4)
    assert similarities([], molblocks).shape == similarities(molblocks, []).T.shape == (len(molblocks), 0)


def test_rough_similarity_follows_the_kernel_whatever_the_other_references(exact):
    found = rough.similarities(STRUCTURES, STRUCTURES)
    assert found.diagonal() == pytest.approx(1, abs=1e-5)
    assert np.corrcoef(found.ravel(), exact.ravel())[0, 1] > 0.95
    assert rough.similarities(STRUCTURES, STRUCTURES[1:3]) == pytest.approx(found[:, 1:3], abs=1e-5)


def test_landscape_is_kernel_pca_however_the_catalogue_is_cut(exact):
    ids, tested = np.arange(len(exact)) + 100, slice(0, 15)
    blocks = [(ids[rows], exact[rows, tested]) for rows in (slice(15, 20), slice(20, 20), slice(20, None))]
    found, explained = landscape.draw(ids[tested], exact[tested, tested], blocks)

    plain = KernelPCA(kernel="precomputed").fit(exact[tested, tested])
    assert found.coordinates[:, :2] == pytest.approx(plain.transform(exact[:, tested])[:, :2], abs=1e-5)
    assert explained == pytest.approx(plain.eigenvalues_[:2] / plain.eigenvalues_.sum())
    assert found.near(9, 0).tolist() == (115 + np.argsort(-exact[15:, 9])[:10]).tolist()
    assert found.near(20, 3)[0] == 120
    assert found.parents[20] == 100 + exact[20, tested].argmax()
    assert found.parents[9] != 109
