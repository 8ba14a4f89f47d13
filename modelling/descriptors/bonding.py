"""Compares the bonds that a structure draws with those that its positions imply."""

import numpy as np
from rdkit import Chem

NONMETALS = frozenset((1, 2, *range(5, 11), *range(14, 19), *range(33, 37), *range(52, 55), 85, 86))
# Times the sum of covalent radii. Bonds are shorter than this; hydrogen bonds and the diagonals of rings are longer.
BONDED_WITHIN = 1.25
REARRANGED = "The bonds of this structure change when GFN2-xTB optimises it."


def distances(positions: np.ndarray) -> np.ndarray:
    return np.linalg.norm(positions[:, None] - positions, axis=-1)


def stretch(molecule: Chem.Mol, positions: np.ndarray) -> np.ndarray:
    """Each pair's distance over the sum of its covalent radii; infinite for an atom with itself."""
    table = Chem.GetPeriodicTable()
    radii = np.array([table.GetRcovalent(atom.GetAtomicNum()) for atom in molecule.GetAtoms()])
    ratios = distances(positions) / (radii[:, None] + radii)
    np.fill_diagonal(ratios, np.inf)
    return ratios


def drawn(molecule: Chem.Mol) -> np.ndarray:
    return (Chem.GetAdjacencyMatrix(molecule) > 0) & _covalent_pairs(molecule)


def implied(molecule: Chem.Mol, positions: np.ndarray) -> np.ndarray:
    return (stretch(molecule, positions) < BONDED_WITHIN) & _covalent_pairs(molecule)


def is_intact(molecule: Chem.Mol, positions: np.ndarray) -> bool:
    return np.array_equal(drawn(molecule), implied(molecule, positions))


def _covalent_pairs(molecule: Chem.Mol) -> np.ndarray:
    """Whether a metal is drawn bonded or as an ion is a matter of taste, so its contacts are not compared."""
    nonmetal = np.array([atom.GetAtomicNum() in NONMETALS for atom in molecule.GetAtoms()])
    return nonmetal[:, None] & nonmetal
