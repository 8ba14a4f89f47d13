"""A reaction as seen from the atoms that change: the paths that lead away from them, and their electronic state."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors, rdPartialCharges

from registry.chemistry.reactions.condensed import HYDROGENS, Graph
from registry.chemistry.reactions.paths import Network, mixed

# The columns into which each kind of path is hashed and counted.
WIDTHS = {"from_centre": 1024, "at_centre": 512, "gained": 1024, "substrate": 1024, "reagent": 256}
ROLES = ("entering", "leaving", "attacked", "donor", "acceptor", "centre")
_OWN = ("gasteiger", "size", "charge", "hydrogens", "aromatic", "degree", "in_ring", "pi_bonds", "logp", "mr")
_FELT = ("atoms", "pull", "pi_pull", "aromatic", "cations", "anions", "polar_h")
_SHELLS = {"at_2": (2, 2), "at_3": (3, 3), "at_4_5": (4, 5)}
_SITE = (*_OWN, *(f"{name}_near" for name in _FELT), *(f"{name}_{shell}" for shell in _SHELLS for name in _FELT[:3]))
_WHOLE = ("logp", "mr", "tpsa", "aromatic", "h_donors", "conjugated", "ions", "polarity", "charge")
_STATE = (
    *(f"{role}_{name}_{side}" for side in ("before", "after") for role in ROLES for name in _SITE),
    *(f"all_{name}_{side}" for side in ("before", "change") for name in _WHOLE),
)
NAMES = (*(f"{kind}_{at}" for kind, width in WIDTHS.items() for at in range(width)), *_STATE)
COUNTS = [slice(end - width, end) for width, end in zip(WIDTHS.values(), accumulate(WIDTHS.values()), strict=True)]
STATE = slice(COUNTS[-1].stop, len(NAMES))

# Pauling's, by atomic number. Any other element counts as slightly below carbon.
ELECTRONEGATIVITY = {1: 2.2, 6: 2.55, 7: 3.04, 8: 3.44, 9: 3.98, 16: 2.58, 17: 3.16, 35: 2.96, 53: 2.66}
OTHER_ELECTRONEGATIVITY = 2.3


def describe(graphs: Sequence[Graph]) -> np.ndarray:
    return np.hstack([*_path_counts(graphs), np.array([_state(graph) for graph in graphs])], dtype=np.float32)


def _path_counts(graphs: Sequence[Graph]) -> list[np.ndarray]:
    whole = Network.of(graphs)
    before, after = (
        Network.of([replace(graph, atoms=graph.atoms[[at, at]], bonds=graph.bonds[[at, at]]) for graph in graphs])
        for at in (0, 1)
    )
    is_centre = np.concatenate([graph.centre for graph in graphs])
    is_substrate = np.concatenate([_in_substrate(graph) for graph in graphs])
    counts = {kind: np.zeros((len(graphs), width)) for kind, width in WIDTHS.items()}

    def count_walks(kind: str, network: Network, labels: np.ndarray, starts: np.ndarray, longest: int) -> None:
        for atoms, hashes in network.walks(labels, np.flatnonzero(starts), longest):
            np.add.at(counts[kind], (network.owner[atoms[:, 0]], hashes % WIDTHS[kind]), 1)

    count_walks("from_centre", whole, whole.labels(hydrogens=False), is_centre, 6)
    count_walks("at_centre", whole, whole.labels(hydrogens=True), is_centre, 3)
    marked = mixed(before.labels(hydrogens=True), is_centre)
    count_walks("substrate", before, marked, is_centre & is_substrate, 6)
    count_walks("reagent", before, marked, is_centre & ~is_substrate, 6)
    for sign, side in ((-1, before), (1, after)):
        owner, hashes = side.fragments(side.labels(hydrogens=True), 1, 3)
        np.add.at(counts["gained"], (owner, hashes % WIDTHS["gained"]), sign)
    return list(counts.values())


def _in_substrate(graph: Graph) -> np.ndarray:
    """Whether each atom is of a reactant in which a bond changes. The others only attach, as a nucleophile does."""
    changing = ((graph.bonds[0] > 0) & (graph.bonds[0] != graph.bonds[1])).any(axis=1)
    found = np.zeros(len(changing), dtype=bool)
    for molecule in Chem.GetMolFrags(graph.sides[0]):
        places = graph.places[0][list(molecule)]
        found[places] = changing[places].any()
    return found


def _state(graph: Graph) -> np.ndarray:
    """For each side and role, the mean over the atoms of that role; then the sides as wholes."""
    changed = graph.bonds[0] != graph.bonds[1]
    gains, loses = ((changed & (bonds == 0)).any(axis=1) for bonds in graph.bonds)
    protons = np.where(gains | loses, 0, graph.atoms[1, :, HYDROGENS] - graph.atoms[0, :, HYDROGENS])
    roles = np.array([gains & ~loses, loses & ~gains, gains & loses, protons < 0, protons > 0, graph.centre])
    means, wholes = [], []
    for side, places in zip(graph.sides, graph.places, strict=True):
        sites, whole = _sites(side)
        members = roles[:, places]
        means.append((members @ sites / np.maximum(members.sum(axis=1, keepdims=True), 1)).ravel())
        wholes.append(whole)
    # Rounded, so that the order of the atoms leaves no trace in the sums.
    return np.concatenate([*means, wholes[0], wholes[1] - wholes[0]]).round(6)


def _sites(side: Chem.Mol) -> tuple[np.ndarray, np.ndarray]:
    """_SITE for each atom, and _WHOLE. What an atom feels of another halves with each bond between them."""
    rdPartialCharges.ComputeGasteigerCharges(side)
    own = np.nan_to_num(np.array([_atom(atom) for atom in side.GetAtoms()], dtype=float), posinf=0, neginf=0)
    partial, _, charge, hydrogens, aromatic, _, _, pi_bonds, pull = own.T
    crippen = np.array(rdMolDescriptors._CalcCrippenContribs(side))
    felt = np.c_[
        np.ones(len(own)), pull, pi_bonds * (pull > 0), aromatic, charge > 0, charge < 0, hydrogens * (pull > 0)
    ]
    bonds_apart = Chem.GetDistanceMatrix(side)
    shells = [((first <= bonds_apart) & (bonds_apart <= last)) @ felt[:, :3] for first, last in _SHELLS.values()]
    sites = np.hstack([own[:, :-1], crippen, ((bonds_apart > 0) * 0.5**bonds_apart) @ felt, *shells])
    whole = [
        *(*crippen.sum(axis=0), rdMolDescriptors.CalcTPSA(side), aromatic.sum(), rdMolDescriptors.CalcNumHBD(side)),
        sum(bond.GetIsConjugated() for bond in side.GetBonds()),
        *(np.abs(charge).sum(), np.abs(partial).sum(), charge.sum()),
    ]
    return sites, np.array(whole)


def _atom(atom: Chem.Atom) -> tuple[float, ...]:
    element = atom.GetAtomicNum()
    return (
        *(atom.GetDoubleProp("_GasteigerCharge"), element**0.5, atom.GetFormalCharge(), atom.GetTotalNumHs()),
        *(atom.GetIsAromatic(), atom.GetDegree(), atom.IsInRing(), atom.GetTotalValence() - atom.GetTotalDegree()),
        ELECTRONEGATIVITY.get(element, OTHER_ELECTRONEGATIVITY) - ELECTRONEGATIVITY[6],
    )
