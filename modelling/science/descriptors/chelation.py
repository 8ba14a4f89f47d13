"""How strongly a molecule binds a metal ion, from the donor atoms that can close five- or six-membered rings on it.

log K of the 1:1 complex is a sum over the best chelate's donors, with terms for its five-membered rings and for the
ligand's charge. The terms are fitted to measured constants.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from rdkit import Chem

from modelling.science.descriptors.patterns import Patterns

# The strongest come first, and the first that matches an atom claims it.
DONORS = (
    "[OX2H][c,#7,$(C=C)]",
    "[OX2H][CX3]=O",
    "[OX2H]P=O",
    "[NX3;!$(N-[#6,#16]=[O,S,N]);!$(N-a);!$(N~[#8])]",
    "[#7X2]",
    "[OX1;$(O=C[CX4;!H0]C(=O)[#6]);$(O=C([#6])[#6])]",
    "[SX2H,$(S=[#6])]",
    "[NX3;!$(N-[#6,#16]=[O,S])]c",
    "[OX1;$(O=[#6]);!$(O=C[OX2H])]",
    "[OX2H][CX4]",
    "[OX2;!H1]([CX4])[CX4]",
    "[OX2H]S",
)
_DONOR_PATTERNS = Patterns(DONORS)
MOST_DONORS = 6
# The donors, the five-membered rings, whether there is a chelate at all, and the ligand's negative charges.
TERMS = len(DONORS) + 3
MOST_CHARGES = 4


@dataclass(frozen=True)
class Chelate:
    atoms: list[int]
    # Shaped (atoms, DONORS).
    kinds: np.ndarray
    # Shaped (atoms, atoms): which two close a ring of five.
    fives: np.ndarray


def chelates(molecule: Chem.Mol) -> list[Chelate]:
    """Each donor with those that it reaches in up to two rings: the strongest, as many as an ion has room for."""
    donors = _DONOR_PATTERNS.claims(molecule)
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
    taken = (sorted(sorted(atoms), key=donors.__getitem__)[:MOST_DONORS] for atoms in found if len(atoms) > 1)
    kinds = np.eye(len(DONORS))
    return [Chelate(atoms, kinds[[donors[atom] for atom in atoms]], bonds[atoms][:, atoms] == 3) for atoms in taken]


def _on_ring(molecule: Chem.Mol, atom: int) -> bool:
    return any(other.IsInRing() for other in molecule.GetAtomWithIdx(atom).GetNeighbors())


def _can_close(molecule: Chem.Mol, one: int, other: int) -> bool:
    """Not if a ring holds the two apart, as in resorcinol, piperazine or nicotinic acid."""
    path = set(Chem.GetShortestPath(molecule, one, other))
    return all(len(path.intersection(ring)) < 3 for ring in molecule.GetRingInfo().AtomRings())


def terms(found: list[Chelate], free: np.ndarray, anions: np.ndarray) -> np.ndarray:
    """Shaped (ways to bind, states, TERMS). The first way is by charge alone, and log K is that of the best.

    `free` is (states, atoms): whether no proton blocks the atom. `anions` counts each state's negative charges.
    """
    ways = np.zeros((1 + len(found), len(free), TERMS))
    ways[:, :, -1] = np.minimum(anions, MOST_CHARGES)
    for way, chelate in zip(ways[1:], found, strict=True):
        usable = free[:, chelate.atoms] * 1.0
        usable *= usable.sum(axis=1, keepdims=True) > 1
        way[:, : len(DONORS)] = usable @ chelate.kinds
        way[:, -3] = ((usable @ chelate.fives) * usable).sum(axis=1) / 2
        way[:, -2] = usable.any(axis=1)
    return ways
