"""The SOAP average kernel: K(A, B) = Σ (p·q)² over pairs of unit atom spectra, normalised so that K(A, A) = 1.

The references' spectra span few dimensions, so every atom is first reduced to its coordinates u in that span. With z
its part along the span's leading directions, a = z·z' and e = u·u' − a,

    (u·u')² = a (2 u·u' − a) + e².

The first term sums to the product of two matrices, Σ z ⊗ u over A's atoms and its counterpart for B. The second is
small, and is summed only along the few directions in which B's rest is large. What that neglects has a bound, and a
molecule for which the bound is too high is compared atom by atom.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from core.parallel import cores
from modelling.science import threads
from modelling.science.soap import power_spectra
from modelling.science.soap.atoms import Atoms
from modelling.science.soap.power_spectra import ElementPair, Spectra

GEOMETRY = "mmff"
# Of the method, for what is stored.
VERSION = 1
# How much of an average unit spectrum may lie outside the span, along any one direction.
OUTSIDE_SPAN = 1e-4
LEADING = 48
LARGE_REST = 2e-3
LARGEST_BOUND = 7e-5
# Both limit the memory.
ATOMS_AT_ONCE, REFERENCE_ATOMS_AT_ONCE = 3000, 2000


class _Vectors:
    """Rows that each belong to one of the references."""

    def __init__(self, by_reference: Sequence[np.ndarray]) -> None:
        self.rows = np.concatenate(by_reference)
        self.owners = np.repeat(np.eye(len(by_reference), dtype=np.float32), list(map(len, by_reference)), axis=0)

    def squared_products(self, u: np.ndarray) -> np.ndarray:
        """Shaped (rows of u, references)."""
        return np.square(u @ self.rows.T) @ self.owners


class _References:
    def __init__(self, molecules: Atoms) -> None:
        spectra = power_spectra.spectra(molecules)
        self.bases: dict[ElementPair, tuple[slice, np.ndarray]] = {}
        self.size = 0
        for pair, (atoms, block) in spectra.blocks.items():
            basis = _principal(block / spectra.norms[atoms, None], OUTSIDE_SPAN**2 * len(atoms))
            self.bases[pair] = slice(self.size, self.size + len(basis)), _unit(basis).T
            self.size += len(basis)
        u = self._coordinates(molecules, spectra)
        self.leading = _unit(_principal(u, OUTSIDE_SPAN**2)[:LEADING]).T
        z = u @ self.leading
        rest = u - z @ self.leading.T
        self.moments = _moments(z, u + rest, molecules.starts)
        self.atoms = _Vectors(np.split(u, molecules.starts[1:-1]))
        self.large_rests = _Vectors([_principal(one, LARGE_REST) for one in np.split(rest, molecules.starts[1:-1])])

    def _coordinates(self, molecules: Atoms, spectra: Spectra) -> np.ndarray:
        """Scaled so that the kernel needs no further normalising."""
        u = np.zeros((len(spectra.norms), self.size), np.float32)
        for pair, (atoms, block) in spectra.blocks.items():
            if pair in self.bases:
                columns, basis = self.bases[pair]
                u[atoms, columns] = block @ basis
        scales = np.repeat(spectra.self_overlaps**-0.25, np.diff(molecules.starts)) / spectra.norms
        u *= scales.astype(np.float32)[:, None]
        return u

    def similarities(self, molecules: Atoms) -> np.ndarray:
        u, starts = self._coordinates(molecules, power_spectra.spectra(molecules)), molecules.starts
        z = u @ self.leading
        found = _moments(z, u, starts) @ self.moments.T
        found += np.add.reduceat(self.large_rests.squared_products(u), starts[:-1])
        bounds = LARGE_REST * np.add.reduceat(np.vecdot(u, u) - np.vecdot(z, z), starts[:-1])
        for at in np.flatnonzero(bounds > LARGEST_BOUND):
            found[at] = self.atoms.squared_products(u[starts[at] : starts[at + 1]]).sum(axis=0)
        return found


def _principal(rows: np.ndarray, least: float) -> np.ndarray:
    """The principal axes whose sum of squares is above `least`, the largest first, each as long as that sum's root."""
    exact = rows.astype(float)
    if len(rows) < rows.shape[1]:
        squares, vectors = np.linalg.eigh(exact @ exact.T)
        axes = vectors[:, squares > least].T @ exact
    else:
        squares, vectors = np.linalg.eigh(exact.T @ exact)
        axes = (vectors[:, squares > least] * np.sqrt(squares[squares > least])).T
    return axes[::-1].astype(np.float32)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _moments(z: np.ndarray, u: np.ndarray, starts: np.ndarray) -> np.ndarray:
    moments = np.empty((len(starts) - 1, z.shape[1], u.shape[1]), np.float32)
    for moment, (start, stop) in zip(moments, pairwise(starts.tolist()), strict=True):
        np.matmul(z[start:stop].T, u[start:stop], out=moment)
    return moments.reshape(len(moments), -1)


class Kernel:
    """Similarities to these references, within 1e-4 of the exact kernel."""

    def __init__(self, references: Atoms) -> None:
        with threads.blas(small=True):
            self.groups = list(map(_References, references.batches(REFERENCE_ATOMS_AT_ONCE)))
        self.count = len(references)

    def __call__(self, molecules: Atoms) -> np.ndarray:
        """Shaped (molecules, references)."""

        def compare(batch: Atoms) -> np.ndarray:
            return np.hstack([np.empty((len(batch), 0), np.float32), *(one.similarities(batch) for one in self.groups)])

        with threads.blas(small=True), ThreadPoolExecutor(cores()) as pool:
            blocks = pool.map(compare, molecules.batches(ATOMS_AT_ONCE))
            return np.vstack([np.empty((0, self.count), np.float32), *blocks]).clip(0, 1)
