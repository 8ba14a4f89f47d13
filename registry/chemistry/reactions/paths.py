"""The linear fragments of condensed graphs, found and hashed for many graphs at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from registry.chemistry.reactions.condensed import HYDROGENS, Graph

BITS = 1024
SHORTEST, LONGEST = 2, 5
# As in the tutorial's fingerprint, each of a fragment's first four occurrences sets two bits.
OCCURRENCES = 4


def mixed(*columns: np.ndarray) -> np.ndarray:
    """A 64-bit hash of whole numbers, by SplitMix64's steps. It is the same on every machine."""
    state = np.zeros(len(columns[0]), dtype=np.uint64)
    for column in columns:
        state = state + column.astype(np.uint64) + 0x9E3779B97F4A7C15
        state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9
        state = (state ^ state >> 27) * 0x94D049BB133111EB
        state ^= state >> 31
    return state


@dataclass(frozen=True)
class Network:
    """Graphs side by side. Each bond is listed in both directions, in the order of its first atom."""

    owner: np.ndarray
    atoms: np.ndarray
    first: np.ndarray
    second: np.ndarray
    bonds: np.ndarray

    @classmethod
    def of(cls, graphs: Sequence[Graph]) -> "Network":
        sizes = [graph.atoms.shape[1] for graph in graphs]
        ends = [np.nonzero(graph.bonds[0] | graph.bonds[1]) for graph in graphs]
        starts = np.cumsum([0, *sizes[:-1]])
        first, second = np.hstack([np.add(pair, start) for pair, start in zip(ends, starts, strict=True)])
        orders = np.hstack([graph.bonds[:, one, other] for graph, (one, other) in zip(graphs, ends, strict=True)])
        atoms = np.concatenate([graph.atoms for graph in graphs], axis=1)
        return cls(np.repeat(np.arange(len(graphs)), sizes), atoms, first, second, mixed(*orders))

    def labels(self, *, hydrogens: bool) -> np.ndarray:
        states = self.atoms if hydrogens else self.atoms[..., :HYDROGENS]
        return mixed(*states[0].T, *states[1].T)

    def walks(self, labels: np.ndarray, starts: np.ndarray, longest: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each length from one atom on: the atoms of every path from `starts`, and its hash in that direction."""
        offsets = np.searchsorted(self.first, np.arange(len(labels) + 1))
        atoms, hashes = starts[:, None], labels[starts]
        yield atoms, hashes
        for _ in range(longest - 1):
            degrees = np.diff(offsets)[atoms[:, -1]]
            path = np.repeat(np.arange(len(atoms)), degrees)
            bond = offsets[atoms[path, -1]] + np.arange(len(path)) - (np.cumsum(degrees) - degrees)[path]
            onward = (atoms[path] != self.second[bond, None]).all(axis=1)
            path, bond = path[onward], bond[onward]
            atoms = np.column_stack([atoms[path], self.second[bond]])
            hashes = mixed(hashes[path], self.bonds[bond], labels[self.second[bond]])
            yield atoms, hashes

    def fragments(self, labels: np.ndarray, shortest: int, longest: int) -> tuple[np.ndarray, np.ndarray]:
        """Each path once: its graph, and a hash that is the same from either end."""
        owners, found = [], []
        for atoms, hashes in list(self.walks(labels, np.arange(len(labels)), longest))[shortest - 1 :]:
            # The paths come sorted by their atoms, so sorting them from the other end finds each one's reverse.
            reverse, once = np.lexsort(atoms.T), atoms[:, 0] <= atoms[:, -1]
            owners.append(self.owner[atoms[once, 0]])
            found.append(np.minimum(hashes, hashes[reverse])[once])
        return np.concatenate(owners), np.concatenate(found)


def fingerprints(graphs: Sequence[Graph]) -> np.ndarray:
    """A row of bits for each graph: its paths of two to five atoms."""
    network = Network.of(graphs)
    owner, hashes = network.fragments(network.labels(hydrogens=False), SHORTEST, LONGEST)
    order = np.lexsort((hashes, owner))
    owner, hashes, place = owner[order], hashes[order], np.arange(len(order))
    repeats = (np.diff(owner, prepend=-1) == 0) & (hashes == np.roll(hashes, 1))
    occurrence = place - np.maximum.accumulate(np.where(repeats, 0, place))
    counted = occurrence < OCCURRENCES
    hashes = mixed(hashes[counted], occurrence[counted])
    bits = np.zeros((len(graphs), BITS), dtype=np.uint8)
    bits[owner[counted], hashes % BITS] = bits[owner[counted], hashes // BITS % BITS] = 1
    return bits
