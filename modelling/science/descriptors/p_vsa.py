"""P_VSA: how much of the van der Waals surface belongs to atoms whose property lies in a given range."""

import math

import numpy as np
from rdkit import Chem

from modelling.science.descriptors import ghose_crippen, pharmacophores, surface_areas
from modelling.science.methods import RDKIT, Cost, Family

# Where one range ends and the next begins. Mass, volume, electronegativity, polarisability and ionisation potential
# are relative to carbon's; s is the intrinsic state.
EDGES = {
    "LogP": (-1.5, -0.5, -0.25, 0, 0.25, 0.52, 0.75),
    "MR": (0.9, 1.5, 2, 2.5, 3, 4, 6),
    "m": (1, 1.2, 1.6, 3),
    "v": (0.5, 1, 1.3),
    "e": (1, 1.1, 1.2, 1.3, 1.4),
    "p": (0.4, 1, 2),
    "i": (1, 1.15, 1.25),
    "s": (1, 1.1, 1.5, 2, 3),
}
NAMES = (
    *(f"P_VSA_{name}_{number}" for name, edges in EDGES.items() for number in range(1, len(edges) + 2)),
    *(f"P_VSA_ppp_{point}" for point in pharmacophores.POINTS),
)

# Van der Waals radius in Å, Sanderson electronegativity, polarisability in Å³, ionisation potential in eV.
ELEMENTS = {
    "H": (1.09, 2.592, 0.667, 13.598),
    "Li": (1.82, 0.670, 24.330, 5.392),
    "B": (1.92, 2.275, 3.030, 8.298),
    "C": (1.7, 2.746, 1.670, 11.260),
    "N": (1.55, 3.194, 1.100, 14.534),
    "O": (1.52, 3.654, 0.802, 13.618),
    "F": (1.47, 4.000, 0.557, 17.423),
    "Na": (2.27, 0.560, 24.110, 5.139),
    "Mg": (1.73, 1.318, 10.600, 7.646),
    "Al": (1.84, 1.714, 6.800, 5.986),
    "Si": (2.1, 2.138, 5.530, 8.152),
    "P": (1.8, 2.515, 3.630, 10.487),
    "S": (1.8, 2.957, 2.900, 10.360),
    "Cl": (1.75, 3.475, 2.180, 12.968),
    "K": (2.75, 0.445, 43.060, 4.341),
    "Ca": (2.31, 0.946, 22.800, 6.113),
    "Fe": (2.04, 2.200, 8.400, 7.902),
    "Cu": (1.96, 2.033, 6.200, 7.726),
    "Zn": (2.01, 2.223, 5.750, 9.394),
    "Se": (1.9, 3.014, 3.770, 9.752),
    "Br": (1.85, 3.219, 3.050, 11.814),
    "Sn": (2.17, 2.298, 7.840, 7.344),
    "I": (1.98, 2.778, 5.350, 10.451),
}
_MASS = Chem.GetPeriodicTable().GetAtomicWeight
RELATIVE = {
    symbol: (_MASS(symbol) / _MASS("C"), *np.divide(row, ELEMENTS["C"]) ** (3, 1, 1, 1))
    for symbol, row in ELEMENTS.items()
}


def calculate(molecule: Chem.Mol) -> np.ndarray:
    """P_VSA_w_k = Σ Aᵢ in Å², over the atoms with edgeₖ₋₁ ≤ wᵢ < edgeₖ. An atom that has no w is in no range."""
    molecule = ghose_crippen.with_strict_aromaticity(Chem.AddHs(molecule))
    areas = surface_areas.areas(molecule)
    atomic = [(*RELATIVE.get(atom.GetSymbol(), [math.nan] * 5), _intrinsic_state(atom)) for atom in molecule.GetAtoms()]
    properties = np.hstack([ghose_crippen.contributions(molecule), atomic])
    sums = [
        np.bincount(np.digitize(column, edges), areas * ~np.isnan(column), minlength=len(edges) + 1)
        for column, edges in zip(properties.T, EDGES.values(), strict=True)
    ]
    # Rounded so that equal surfaces are equal whatever the order of their atoms: trees split on any difference.
    return np.concatenate([*sums, areas @ pharmacophores.points(molecule)]).round(9)


def _intrinsic_state(atom: Chem.Atom) -> float:
    """I = ((2/n)² δᵛ + 1) / δ: n is the period, δᵛ the valence electrons not bonding H, δ the neighbours but H."""
    element = atom.GetAtomicNum()
    if element == 1:
        return 1
    table = Chem.GetPeriodicTable()
    hydrogens = atom.GetTotalNumHs(includeNeighbors=True)
    neighbours = atom.GetDegree() - hydrogens
    valence = table.GetNOuterElecs(element) - hydrogens
    return ((2 / table.GetRow(element)) ** 2 * valence + 1) / neighbours if neighbours else math.nan


FAMILY = Family("p_vsa", f"2 {RDKIT}", NAMES, None, calculate, Cost(0.0005))
