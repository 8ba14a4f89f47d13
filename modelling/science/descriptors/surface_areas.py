"""Each atom's share of the van der Waals surface, from the connection table alone (Labute, 2000).

RDKit's version uses covalent radii and folds the hydrogens into one number, so its areas are not these.
"""

import math

import numpy as np
from rdkit import Chem

RADII_ANGSTROM = {"C": 1.95, "N": 1.95, "F": 1.496, "P": 2.287, "S": 2.185, "Cl": 2.044, "Br": 2.166, "I": 2.358}
HYDROGEN_RADII_ANGSTROM = {"O": 0.8, "N": 0.7, "P": 0.7}

_LENGTHS = {
    "H": {"C": 1.06, "N": 1.01, "O": 0.97, "F": 0.87, "P": 1.41, "S": 1.31, "Cl": 1.22, "Br": 1.44, "I": 1.63},
    "C": {"C": 1.54, "N": 1.47, "O": 1.43, "F": 1.35, "P": 1.85, "S": 1.81, "Cl": 1.80, "Br": 1.97, "I": 2.12},
    "N": {"N": 1.45, "O": 1.46, "F": 1.41, "P": 1.60, "S": 1.76, "Cl": 1.74, "Br": 1.84, "I": 2.26},
    "O": {"O": 1.47, "F": 1.32, "P": 1.57, "S": 1.57, "Cl": 1.41, "Br": 1.58, "I": 2.14},
    "P": {"F": 1.50, "P": 2.26, "S": 2.07, "Cl": 2.01, "Br": 2.37, "I": 2.49},
    "S": {"F": 1.64, "S": 2.05, "Cl": 2.07, "Br": 2.21, "I": 2.69},
}
SINGLE_BONDS_ANGSTROM = {
    pair: length
    for first, row in _LENGTHS.items()
    for second, length in row.items()
    for pair in ((first, second), (second, first))
}
SHORTENING_ANGSTROM = {Chem.BondType.AROMATIC: 0.1, Chem.BondType.DOUBLE: 0.2, Chem.BondType.TRIPLE: 0.3}


def areas(molecule: Chem.Mol) -> np.ndarray:
    """Aᵢ = 4πRᵢ² − πRᵢ Σⱼ (Rⱼ² − (Rᵢ − dᵢⱼ)²) / dᵢⱼ in Å², and at least 0, for a molecule with its hydrogens.

    j runs over the atoms bonded to i, and dᵢⱼ is the ideal bond length, held between |Rᵢ − Rⱼ| and Rᵢ + Rⱼ.
    """
    table = Chem.GetPeriodicTable()
    atoms = list(molecule.GetAtoms())
    symbols = [atom.GetSymbol() for atom in atoms]
    radii = [_radius(atom) for atom in atoms]
    exposed = [4 * math.pi * radius**2 for radius in radii]
    for bond in molecule.GetBonds():
        i, j = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        single = SINGLE_BONDS_ANGSTROM.get((symbols[i], symbols[j]))
        single = single or table.GetRcovalent(symbols[i]) + table.GetRcovalent(symbols[j])
        ideal = single - SHORTENING_ANGSTROM.get(bond.GetBondType(), 0)
        length = min(max(abs(radii[i] - radii[j]), ideal), radii[i] + radii[j])
        for own, other in ((i, j), (j, i)):
            exposed[own] -= math.pi * radii[own] * (radii[other] ** 2 - (radii[own] - length) ** 2) / length
    return np.maximum(exposed, 0)


def _radius(atom: Chem.Atom) -> float:
    symbol = atom.GetSymbol()
    if symbol == "H":
        return HYDROGEN_RADII_ANGSTROM.get(atom.GetNeighbors()[0].GetSymbol() if atom.GetDegree() else "", 1.485)
    if symbol == "O":
        # Dragon gives every hydroxyl the radius that Labute lists for an acid's oxygen.
        if atom.GetTotalNumHs(includeNeighbors=True):
            return 2.152
        return 1.81 if atom.GetDegree() == 1 else 1.779
    return RADII_ANGSTROM.get(symbol) or Chem.GetPeriodicTable().GetRvdw(symbol)
