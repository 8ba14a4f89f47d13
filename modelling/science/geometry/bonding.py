"""Compares the bonds that a structure draws with those that its positions imply."""

import numpy as np
from rdkit import Chem

NONMETALS = frozenset((1, 2, *range(5, 11), *range(14, 19), *range(33, 37), *range(52, 55), 85, 86))
# Past the sum of covalent radii. Enough for H₂ and F₂, and short of the diagonal of bicyclo[1.1.1]pentane.
SLACK_ANGSTROM = 0.3
REARRANGED = "The bonds of this structure change when its geometry is optimised."


def distances(positions: np.ndarray) -> np.ndarray:
    """Between all pairs, and infinite from an atom to itself."""
    return np.linalg.norm(positions[:, None] - positions, axis=-1) + np.diag(np.full(len(positions), np.inf))


def touching(molecule: Chem.Mol, positions: np.ndarray) -> np.ndarray:
    table = Chem.GetPeriodicTable()
    radii = np.array([table.GetRcovalent(atom.GetAtomicNum()) for atom in molecule.GetAtoms()])
    return distances(positions) < radii[:, None] + radii + SLACK_ANGSTROM


def drawn(molecule: Chem.Mol) -> np.ndarray:
    return (Chem.GetAdjacencyMatrix(molecule) > 0) & _covalent_pairs(molecule)


def implied(molecule: Chem.Mol, positions: np.ndarray) -> np.ndarray:
    return touching(molecule, positions) & _covalent_pairs(molecule)


def is_intact(molecule: Chem.Mol, positions: np.ndarray) -> bool:
    return np.array_equal(drawn(molecule), implied(molecule, positions))


def _covalent_pairs(molecule: Chem.Mol) -> np.ndarray:
    """Whether a metal is drawn bonded or as an ion is a matter of taste, so its contacts are not compared."""
    nonmetal = np.array([atom.GetAtomicNum() in NONMETALS for atom in molecule.GetAtoms()])
    return nonmetal[:, None] & nonmetal
