"""Finds the sets of donor atoms that can close five- or six-membered rings on one metal ion."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from rdkit import Chem

from modelling.science.descriptors.acidity import first_atoms


@dataclass(frozen=True)
class Donor:
    """What it adds to log K of a 1:1 complex, rounded from ligands such as oxalate, glycinate and catecholate."""

    smarts: str
    magnesium: float
    iron: float


DONORS = (
    Donor("[OX2H][CX3]=O", 1.3, 3.9),
    Donor("[OX2H]P=O", 1.3, 3.5),
    Donor("[OX2H]S", 0.2, 0.8),
    Donor("[OX2H][c,#7,$(C=C)]", 3.0, 10.0),
    Donor("[OX2H][CX4]", 0.25, 1.5),
    Donor("[OX2;!H1]([CX4])[CX4]", 0.1, 0.3),
    Donor("[OX1;$(O=C[CX4;!H0]C(=O)[#6]);$(O=C([#6])[#6])]", 1.3, 4.5),
    Donor("[OX1;$(O=[#6]);!$(O=C[OX2H])]", 0.4, 1.5),
    Donor("[SX2H,$(S=[#6])]", 0.2, 6.0),
    Donor("[NX3;!$(N-[#6,#16]=[O,S,N]);!$(N-a);!$(N~[#8])]", 0.8, 4.8),
    Donor("[NX3;!H0;!$(N-[#6,#16]=[O,S])]c", 0.1, 1.5),
    Donor("[#7X2]", 0.8, 3.2),
)
MOST_DONORS = 6


def chelates(molecule: Chem.Mol) -> list[dict[int, Donor]]:
    """Each donor with those that it reaches in up to two rings: the strongest, as many as an ion has room for."""
    donors = {atom: donor for donor in reversed(DONORS) for atom in first_atoms(molecule, donor.smarts)}
    bonds = Chem.GetDistanceMatrix(molecule)
    partners: dict[int, set[int]] = {atom: set() for atom in donors}
    for one, other in combinations(donors, 2):
        if bonds[one, other] in (3, 4) and _can_close(molecule, one, other):
            partners[one].add(other)
            partners[other].add(one)
    found = set()
    for atom, near in partners.items():
        # Only a chain can fold round an ion. On a flat ring, a donor's two partners lie on different sides.
        if molecule.GetAtomWithIdx(atom).GetAtomicNum() == 7 or not any(_on_ring(molecule, at) for at in near | {atom}):
            further = {far for at in near if molecule.GetAtomWithIdx(at).GetDegree() > 1 for far in partners[at]}
            found.add(frozenset(near | further | {atom}))
        else:
            found |= {frozenset((atom, other)) for other in near}
    strongest_first = (sorted(atoms, key=lambda atom: -donors[atom].iron) for atoms in found if len(atoms) > 1)
    return [{atom: donors[atom] for atom in atoms[:MOST_DONORS]} for atoms in strongest_first]


def _on_ring(molecule: Chem.Mol, atom: int) -> bool:
    return any(other.IsInRing() for other in molecule.GetAtomWithIdx(atom).GetNeighbors())


def _can_close(molecule: Chem.Mol, one: int, other: int) -> bool:
    """Not if a ring holds the two apart, as in resorcinol, piperazine or nicotinic acid."""
    path = set(Chem.GetShortestPath(molecule, one, other))
    return all(len(path.intersection(ring)) < 3 for ring in molecule.GetRingInfo().AtomRings())


def log_constants(found: list[dict[int, Donor]], free: np.ndarray, metal: str) -> np.ndarray:
    """log K of the best chelate in each state. `free` is (states, atoms): whether no proton blocks the atom."""
    best = np.full(len(free), -np.inf)
    for chelate in found:
        usable = free[:, list(chelate)]
        total = usable @ np.array([getattr(donor, metal) for donor in chelate.values()])
        best = np.maximum(best, np.where(usable.sum(axis=1) > 1, total, -np.inf))
    return best
