"""The condensed graph of a reaction (CGR): both sides laid over each other by their atom numbers."""

import hashlib
import re
from dataclasses import dataclass

import numpy as np
from rdkit import Chem

# The columns of an atom's state.
ELEMENT, ISOTOPE, CHARGE, RADICALS, HYDROGENS = range(5)


@dataclass(frozen=True)
class Graph:
    """The first axis of `atoms` and `bonds` is the side. What only one side draws is taken to stay as it is.

    Hydrogens are counted on their atoms, whether they are drawn or not.
    """

    atoms: np.ndarray
    # Twice each bond's order, so that an aromatic one is 3.
    bonds: np.ndarray
    sides: tuple[Chem.Mol, Chem.Mol]
    # For each side: the place in the graph of each of its atoms.
    places: tuple[np.ndarray, np.ndarray]

    @property
    def centre(self) -> np.ndarray:
        """Whether each atom changes a bond, its charge or its hydrogens."""
        return (self.bonds[0] != self.bonds[1]).any(axis=1) | (self.atoms[0] != self.atoms[1]).any(axis=1)


def sides_of(smiles: str) -> list[str]:
    """Reactants, agents and products. The arrow of a dative bond divides nothing."""
    return re.split(r"(?<!-)>", smiles)


def of(smiles: str) -> Graph:
    """From a SMILES that `reading.analyse` has written."""
    reactants, _, products = sides_of(smiles)
    return of_sides((Chem.MolFromSmiles(reactants), Chem.MolFromSmiles(products)))


def of_sides(sides: tuple[Chem.Mol, Chem.Mol]) -> Graph:
    place_of: dict[int, int] = {}
    places, states = [], []
    for side in sides:
        drawn = list(map(side.GetAtomWithIdx, range(side.GetNumAtoms())))
        own = [place_of.setdefault(atom.GetAtomMapNum() or -1 - len(place_of), len(place_of)) for atom in drawn]
        places.append(np.array(own))
        states.append(list(map(_state, drawn)))
    size = len(place_of)
    atoms, bonds = np.zeros((2, size, 5), dtype=np.int64), np.zeros((2, size, size), dtype=np.int8)
    present = np.zeros((2, size), dtype=bool)
    for at, side in enumerate(sides):
        orders = Chem.GetAdjacencyMatrix(side, useBO=True)
        atoms[at, places[at]], present[at, places[at]] = states[at], True
        bonds[at][places[at][:, None], places[at]] = 2 * np.maximum(orders, orders.T)
    for at in (0, 1):
        if len(absent := np.flatnonzero(~present[at])):
            atoms[at, absent] = atoms[1 - at, absent]
            bonds[at][absent[:, None], absent] = bonds[1 - at][absent[:, None], absent]
    return Graph(atoms, bonds, sides, (places[0], places[1]))


def _state(atom: Chem.Atom) -> tuple[int, ...]:
    charge, radicals = atom.GetFormalCharge(), atom.GetNumRadicalElectrons()
    return atom.GetAtomicNum(), atom.GetIsotope(), charge, radicals, atom.GetTotalNumHs()


def transformation(graph: Graph) -> str:
    """A key that is the same for equal graphs, however their atoms are numbered.

    RDKit orders the graph canonically, as a molecule with a dummy atom for each atom and each bond, whose isotope
    stands for the states before and after.
    """
    ends = np.argwhere(np.triu(graph.bonds.any(axis=0))).tolist()
    labels = [tuple(state) for state in np.hstack(list(graph.atoms)).tolist()]
    first_bond = len(labels)
    labels += [tuple(graph.bonds[:, one, other].tolist()) for one, other in ends]
    legend = sorted(set(labels))
    mol = Chem.RWMol()
    for label in labels:
        mol.GetAtomWithIdx(mol.AddAtom(Chem.Atom(0))).SetIsotope(legend.index(label) + 1)
    for node, pair in enumerate(ends, first_bond):
        for end in pair:
            mol.AddBond(node, end, Chem.BondType.SINGLE)
    mol.UpdatePropertyCache(strict=False)
    return hashlib.sha256(f"{legend} {Chem.MolToSmiles(mol)}".encode()).hexdigest()[:32]


def changes(graph: Graph) -> set[tuple[int, ...]]:
    """By their elements: the bonds that are made (1) or broken (−1), those to hydrogen included."""
    elements, linked = graph.atoms[0, :, ELEMENT].tolist(), np.sign(graph.bonds)
    bonds, hydrogens = linked[1] - linked[0], np.sign(graph.atoms[1, :, HYDROGENS] - graph.atoms[0, :, HYDROGENS])
    found = {(elements[one], elements[other], int(bonds[one, other])) for one, other in np.argwhere(bonds)}
    return found | {(elements[atom], 1, int(hydrogens[atom])) for atom in np.flatnonzero(hydrogens)}
