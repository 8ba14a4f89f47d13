"""Sets the fragments of a salt or adduct side by side, where RDKit would embed them on top of each other."""

from collections.abc import Sequence

import numpy as np
from rdkit import Chem

GAP_ANGSTROM = 2.8
TRIALS = 100
SEED = 2023


def pack(fragments: Sequence[Chem.Mol], conformers: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each fragment's new positions. Of the places tried, it takes the one where its formal charges are best off."""
    charges = [np.array([atom.GetFormalCharge() for atom in fragment.GetAtoms()]) for fragment in fragments]
    first, *others = sorted(range(len(fragments)), key=lambda i: (-abs(charges[i].sum()), -len(charges[i])))
    placed = {first: conformers[first] - conformers[first].mean(axis=0)}
    directions = np.random.RandomState(SEED).normal(size=(TRIALS, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    for index in others:
        cluster = np.concatenate(list(placed.values()))
        # The slight attraction between all atoms keeps neutral fragments together.
        pairs = np.outer(np.concatenate([charges[i] for i in placed]), charges[index]) - 0.001
        centred = conformers[index] - conformers[index].mean(axis=0)
        trials = [_slid_clear(centred, cluster, direction) for direction in directions]
        energies = [np.sum(pairs / np.linalg.norm(cluster[:, None] - trial, axis=-1)) for trial in trials]
        placed[index] = trials[np.round(energies, 9).argmin()]
    return [placed[index] for index in range(len(fragments))]


def _slid_clear(fragment: np.ndarray, cluster: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """Moved along `direction` to the last point at which any of its atoms is the gap away from the cluster."""
    offsets = cluster[:, None] - fragment
    along = offsets @ direction
    room = GAP_ANGSTROM**2 - (offsets**2).sum(axis=-1) + along**2
    return fragment + direction * np.max(along[room > 0] + np.sqrt(room[room > 0]), initial=0)
