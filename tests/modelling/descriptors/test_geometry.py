import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem import rdMolTransforms

from core.errors import Refusal
from modelling.science.descriptors.compute import Request, compute
from modelling.science.descriptors.geometries import from_supplied
from modelling.science.geometry import bonding
from modelling.science.geometry.molecules import from_molblock

ALANINE = "C[C@H](N)C(=O)O"
MIRRORED_ALANINE = "C[C@@H](N)C(=O)O"
WATER = "3\n\nO 0 0 0\nH 0.96 0 0\nH -0.24 0.93 0\n"


def answer_for(smiles, method):
    (answer,) = compute([Request(smiles, geometries=(method,))])
    return answer


def geometry(smiles, method="mmff"):
    return from_molblock(answer_for(smiles, method).geometries[method])


def positions(molecule):
    return molecule.GetConformer().GetPositions()


def smiles_in_3d(molecule):
    Chem.AssignStereochemistryFrom3D(molecule)
    return Chem.MolToSmiles(Chem.RemoveHs(molecule))


@pytest.mark.parametrize(
    "smiles",
    [ALANINE, MIRRORED_ALANINE, r"OC(=O)/C=C\C(=O)O", "OB(O)O", "C1C2CC1C2", "C1Cc2ccc(CCc3ccc1cc3)cc2", "[Zn]"],
)
def test_force_field_geometry_is_the_compound_with_its_hydrogens(smiles):
    molecule = geometry(smiles)
    assert molecule.GetNumAtoms() == Chem.AddHs(Chem.MolFromSmiles(smiles)).GetNumAtoms()
    assert bonding.is_intact(molecule, positions(molecule))
    assert smiles_in_3d(molecule) == Chem.CanonSmiles(smiles)


@pytest.mark.parametrize("smiles", ["[F-].[Na+]", "CCO.CCO.c1ccccc1", "O=[Cr](=O)([O-])[O-].[K+].[K+]"])
def test_fragments_touch_without_overlapping(smiles):
    molecule = geometry(smiles)
    apart = bonding.distances(positions(molecule))
    for fragment in Chem.GetMolFrags(molecule):
        assert np.delete(apart[list(fragment)], fragment, axis=1).min() == pytest.approx(2.8, abs=0.01)


def test_an_impossible_structure_has_no_geometry():
    reason = answer_for("[C@H]12CC[C@@](F)(C1)OC2", "mmff").failures
    assert reason == {"mmff": "No 3D geometry could be found for this structure."}


def test_xtb_finds_the_planar_hydrogen_bonded_conformer_of_salicylic_acid():
    molecule = geometry("O=C(O)c1ccccc1O", "xtb")
    carbonyl, _, _, _, _, hydrogen = molecule.GetSubstructMatch(Chem.MolFromSmarts("O=CccO[#1]"))
    assert rdMolTransforms.GetBondLength(molecule.GetConformer(), carbonyl, hydrogen) < 1.85
    assert np.linalg.svd(positions(molecule) - positions(molecule).mean(axis=0))[1][2] < 0.02


def test_xtb_gives_water_its_measured_bond_length():
    assert rdMolTransforms.GetBondLength(geometry("O", "xtb").GetConformer(), 0, 1) == pytest.approx(0.958, abs=0.005)


def test_xtb_covers_a_lanthanide_with_an_odd_f_shell():
    assert not answer_for("[Ce+3].[F-].[F-].[F-]", "xtb").failures


def test_a_structure_that_rearranges_is_reported():
    assert answer_for("[Cl-].[NH4+]", "xtb").failures == {"xtb": bonding.REARRANGED}


@pytest.mark.parametrize(("format", "write"), [("xyz", Chem.MolToXYZBlock), ("sdf", Chem.MolToMolBlock)])
def test_a_supplied_geometry_keeps_its_shape_whatever_its_order_of_atoms(format, write):
    original = geometry(ALANINE)
    shuffled = Chem.RenumberAtoms(original, np.random.default_rng(0).permutation(original.GetNumAtoms()).tolist())
    read = from_molblock(from_supplied(ALANINE, write(shuffled).replace("\n", "\r\n"), format))
    heavy = np.ix_(range(6), range(6))
    np.testing.assert_allclose(
        bonding.distances(positions(read))[heavy], bonding.distances(positions(original))[heavy], atol=1e-3
    )
    assert bonding.is_intact(read, positions(read))
    assert smiles_in_3d(read) == Chem.CanonSmiles(ALANINE)


@pytest.mark.parametrize(
    ("compound", "supplied"),
    [
        ("CC(N)C(=O)O", ALANINE),
        (ALANINE + " |&1:1|", ALANINE),
        (ALANINE + " |&1:1|", MIRRORED_ALANINE),
        ("O=C(O)[C@@H](O)[C@@H](O)C(=O)O", "O=C(O)[C@H](O)[C@H](O)C(=O)O"),
        ("O=[N+]([O-])c1ccccc1", "O=[N+]([O-])c1ccccc1"),
        ("[F-].[Na+]", "F[Na]"),
        ("[2H]O[2H]", "O"),
    ],
)
def test_a_supplied_geometry_may_settle_what_the_compound_leaves_open(compound, supplied):
    read = from_molblock(from_supplied(compound, Chem.MolToXYZBlock(geometry(supplied)), "xyz"))
    assert Chem.MolToSmiles(Chem.RemoveHs(read), isomericSmiles=False) == Chem.MolToSmiles(
        Chem.MolFromSmiles(compound), isomericSmiles=False
    )


@pytest.mark.parametrize(
    ("compound", "supplied", "reason"),
    [
        ("CCO", "CCN", "has the atoms C2H7N, but the compound has C2H6O"),
        ("CCO", "COC", "another isomer"),
        ("Oc1ccccn1", "O=c1cccc[nH]1", "tautomer"),
        (ALANINE, MIRRORED_ALANINE, "stereoisomer"),
        ("OC(=O)/C=C/C(=O)O", r"OC(=O)/C=C\C(=O)O", "stereoisomer"),
    ],
)
def test_another_compounds_geometry_is_refused(compound, supplied, reason):
    with pytest.raises(Refusal, match=reason):
        from_supplied(compound, Chem.MolToXYZBlock(geometry(supplied)), "xyz")


def test_xyz_may_have_atomic_numbers_exponents_and_more_columns():
    text = "\ufeff3\nenergy: -5.07\n8 0.0 0.0 0.0 -0.5\nh 9.6E-01 0 0 0.25\nH\t-0.24\t0.93\t0 0.25\n\n"
    assert from_supplied("O", text, "xyz") == from_supplied("O", WATER, "xyz")


@pytest.mark.parametrize(
    ("text", "format", "reason"),
    [
        ("", "xyz", "cannot be read"),
        ("", "sdf", "cannot be read"),
        (WATER, "sdf", "cannot be read"),
        (WATER, "pdb", "XYZ or SDF"),
        (WATER.replace("3", "4", 1), "xyz", "cannot be read"),
        (WATER * 2, "xyz", "several geometries"),
        (WATER.replace("0.96", "nan"), "xyz", "on top of each other"),
        (WATER.replace("0.96", "0"), "xyz", "on top of each other"),
        ("3\nbohr\nO 0 0 0\nH 1.81 0 0\nH -0.45 1.76 0", "xyz", "ångström"),
        (Chem.MolToMolBlock(Chem.AddHs(Chem.MolFromSmiles("O"))), "sdf", "2D drawing"),
    ],
)
def test_an_unusable_file_is_refused(text, format, reason):
    with pytest.raises(Refusal, match=reason):
        from_supplied("O", text, format)
