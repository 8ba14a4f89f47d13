import numpy as np
import pytest
from ase import Atoms, units
from ase.thermochemistry import IdealGasThermo
from rdkit import Chem
from threadpoolctl import threadpool_limits

from modelling.science.descriptors import thermochemistry
from modelling.science.descriptors.compute import Request, compute
from modelling.science.geometry.molecules import with_positions
from modelling.science.geometry.optimiser import minimise
from modelling.science.geometry.symmetry import symmetry_number
from modelling.science.quantum import optimised, vibrations, xtb


@pytest.fixture(autouse=True)
def one_thread():
    xtb._interface()
    with threadpool_limits(1):
        yield


def geometry(smiles):
    return optimised.build(Chem.AddHs(Chem.MolFromSmiles(smiles)))


def surface_of(molecule):
    return xtb.Surface(molecule, molecule.GetConformer().GetPositions(), accuracy=0.01)


def values(smiles, family):
    (answer,) = compute([Request(smiles, (family,))])
    return answer.values[family]


@pytest.mark.parametrize(("smiles", "measured"), [("[Ar]", 20.8), ("N#N", 29.1), ("O", 33.6), ("O=C=O", 36.9)])
def test_heat_capacities_are_near_the_measured_ones(smiles, measured):
    cp, cv, _ = thermochemistry.calculate(geometry(smiles))
    assert cp == pytest.approx(measured, abs=1.5)
    assert cp - cv == pytest.approx(8.314, abs=0.001)


@pytest.mark.parametrize(
    ("smiles", "shape", "symmetry"),
    [("[Ar]", "monatomic", 1), ("O=C=O", "linear", 2), ("C", "nonlinear", 12), ("O=CO", "nonlinear", 1)],
)
def test_chemical_potential_is_ases_gibbs_energy(smiles, shape, symmetry):
    molecule = geometry(smiles)
    found, masses = vibrations.at_minimum(surface_of(molecule), molecule), vibrations.masses_da(molecule)
    atoms = Atoms([atom.GetSymbol() for atom in molecule.GetAtoms()], found.positions, masses=masses)
    gas = IdealGasThermo(found.wavenumbers_per_cm * units.invcm, shape, atoms=atoms, symmetrynumber=symmetry, spin=0)
    expected = gas.get_gibbs_energy(293.15, 1e5, verbose=False) / (units.kJ / units.mol)
    assert thermochemistry.ideal_gas(masses, found, 1)[2] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(("smiles", "number"), [("C#N", 1), ("O", 2), ("N", 3), ("CC", 6), ("c1ccccc1", 12)])
def test_symmetry_number_counts_the_proper_rotations(smiles, number):
    molecule = geometry(smiles)
    assert symmetry_number(vibrations.masses_da(molecule), molecule.GetConformer().GetPositions()) == number


def test_an_imaginary_mode_is_followed_down_to_the_minimum():
    ammonia = geometry("N")
    flat = np.array([[0, 0, 0], [1, 0, 0], [-0.5, 0.866, 0], [-0.5, -0.866, 0]])
    surface = surface_of(ammonia)
    saddle = minimise(surface, ammonia, flat, 1e-4).positions
    assert vibrations.normal_modes(surface, vibrations.masses_da(ammonia), saddle)[0][0] < -500
    from_saddle = thermochemistry.calculate(with_positions(ammonia, saddle))
    assert from_saddle == pytest.approx(thermochemistry.calculate(ammonia), abs=0.02)


def test_conjugation_narrows_the_gap():
    (homo, lumo, gap), (*_, narrower) = values("C=C", "xtb_orbitals"), values("C=CC=C", "xtb_orbitals")
    assert lumo - homo == gap > narrower > 0


def test_a_bare_ion_lacks_an_orbital_without_failing():
    assert np.isnan(values("[Na+]", "xtb_orbitals")).tolist() == [True, False, True]


def test_dft_gives_the_published_lumo_of_urea():
    pytest.importorskip("pyscf", reason="needs the 'dft' extra")
    assert values("NC(N)=O", "dft_orbitals")[1] == pytest.approx(1.13, abs=0.1)
