"""CATS3D: pairs of pharmacophore points, counted by their distance through space."""

from itertools import combinations_with_replacement

import numpy as np
from rdkit import Chem

from modelling.science.descriptors.pharmacophores import POINTS, points
from modelling.science.methods import RDKIT, Cost, Family

SHELLS = 20
NAMES = tuple(
    f"CATS3D_{shell:02}_{first}{second}"
    for first, second in combinations_with_replacement(POINTS, 2)
    for shell in range(SHELLS)
)
FIRST, SECOND = np.triu_indices(len(POINTS))


def calculate(molecule: Chem.Mol) -> np.ndarray:
    """CATS3D_k_XY is the number of pairs of different atoms, one an X and one a Y, with k ≤ distance / Å < k + 1."""
    marks = points(molecule)
    shells = np.floor(Chem.Get3DDistanceMatrix(molecule))
    np.fill_diagonal(shells, -1)
    counts = marks.T @ (shells == np.arange(SHELLS)[:, None, None]) @ marks
    return (counts[:, FIRST, SECOND] / np.where(FIRST == SECOND, 2, 1)).T.ravel()


FAMILY = Family("cats3d", f"1 {RDKIT}", NAMES, "xtb", calculate, Cost(0.0002))
