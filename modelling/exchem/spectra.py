"""Each atom's SOAP power spectrum, as DScribe defines it for its Gaussian radial basis.

By the addition theorem no spherical harmonics are needed. For the neighbours j of one element and k of another,

    p[n, n', l] = Σ_j Σ_k  f[n, l](r_j) · f[n', l](r_k) · P_l(cos θ_jk).

A spectrum has a block for each pair of elements, and only those of the atom's neighbours are not zero. A block is
stored as [(n' − n) mod 8, n, l], with l padded to 8, which makes every step a product of whole vectors. Within one
element the block is symmetric, and only the half that DScribe keeps is stored.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numba import njit
from numpy.polynomial import legendre

from modelling.exchem.atoms import Atoms
from modelling.lanes import WIDTH, load, spread, store

CUTOFF, SIGMA, N_MAX, L_MAX = 2.0, 0.3, 8, 6
# A neighbour counts until its Gaussian has fallen to a thousandth at the cutoff.
REACH = CUTOFF + SIGMA * float(np.sqrt(-2 * np.log(1e-3)))
STEPS = 4096
RADIAL = 2 * WIDTH
SAME, MIXED = 9 * WIDTH, 16 * WIDTH

Pair = tuple[int, int]

# For steps that allocate nothing, and so can do without reference counts.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
step = njit(**_OPTIONS)


@dataclass(frozen=True)
class Spectra:
    """Of some molecules' atoms, not normalised. `self_overlaps` is Σ(p·q)² over each molecule's unit vectors."""

    elements: np.ndarray
    present: np.ndarray
    values: np.ndarray
    starts: np.ndarray
    norms: np.ndarray
    self_overlaps: np.ndarray

    def blocks(self) -> Iterator[tuple[Pair, np.ndarray, np.ndarray]]:
        """For each pair of atomic numbers, the atoms that have both around them, and a row for each of these."""
        for a, b in zip(*np.nonzero(self.starts[:, :, 1] > self.starts[:, :, 0]), strict=True):
            block = self.values[slice(*self.starts[a, b])].reshape(-1, SAME if a == b else MIXED)
            atoms = np.flatnonzero(self.present[:, a] & self.present[:, b])
            yield (int(self.elements[a]), int(self.elements[b])), atoms, block


def spectra(molecules: Atoms) -> Spectra:
    elements, kinds = np.unique(molecules.numbers, return_inverse=True)
    return Spectra(elements, *_compute(kinds, len(elements), molecules.positions, molecules.starts, *_tables()))


@cache
def _tables() -> tuple[np.ndarray, np.ndarray]:
    """f at STEPS + 2 distances, and for each power of cos θ its coefficient in every P_l."""
    from scipy.linalg import inv, sqrtm
    from scipy.special import gamma

    r, eta = np.arange(STEPS + 2)[:, None] * REACH / STEPS, 1 / (2 * SIGMA**2)
    ends = np.linspace(1, CUTOFF, N_MAX)
    radial, powers = np.zeros((len(r), N_MAX, 8)), np.zeros((L_MAX + 1, 8))
    for degree in range(L_MAX + 1):
        alpha = -np.log(1e-3 / ends**degree) / ends**2
        orthonormal = sqrtm(inv(0.5 * gamma(degree + 1.5) * np.add.outer(alpha, alpha) ** (-degree - 1.5)))
        share = eta / (alpha + eta)
        overlaps = (alpha + eta) ** -1.5 * (share * r) ** degree * np.exp(-alpha * share * r**2)
        radial[:, :, degree] = overlaps @ orthonormal.T
        powers[: degree + 1, degree] = legendre.leg2poly(np.eye(degree + 1)[degree]) * np.sqrt(2 * degree + 1)
    radial /= np.abs(radial).max()
    return radial.astype(np.float32).ravel(), np.tile(powers, WIDTH // 8).astype(np.float32).ravel()


@njit(cache=True, nogil=True)
def _compute(
    kinds: np.ndarray, count: int, positions: np.ndarray, bounds: np.ndarray, radial: np.ndarray, powers: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    present, starts = _layout(kinds, count, positions, bounds)
    values = np.empty(starts.max(), np.float32)
    norms, self_overlaps = np.empty(len(kinds), np.float32), np.empty(len(bounds) - 1)
    written = starts[:, :, 0].copy()
    most = np.diff(bounds).max()
    f, directions = np.empty(most * RADIAL, np.float32), np.empty((most, 3), np.float32)
    sums, firsts = np.empty(most * 2 * RADIAL, np.float32), np.empty(count + 1, np.int64)
    for molecule in range(len(bounds) - 1):
        start, stop = bounds[molecule], bounds[molecule + 1]
        before = written.copy()
        for atom in range(start, stop):
            _gather(atom, start, stop, kinds, positions, present[atom], radial, f, directions, firsts)
            for b in range(count):
                if present[atom, b]:
                    _sum_over_angles(firsts[b], firsts[b + 1], f, directions, powers, sums)
                    for a in range(b + 1):
                        if present[atom, a]:
                            size = SAME if a == b else MIXED
                            _write_block(firsts[a], firsts[a + 1], f, sums, values, written[a, b], size)
                            written[a, b] += size
        self_overlaps[molecule] = _self_overlap(values, before, written, present[start:stop], norms[start:stop])
    return present, values, starts, norms, self_overlaps


@step
def _squared_distance(positions: np.ndarray, one: int, other: int) -> float:
    total = 0.0
    for axis in range(3):
        total += (positions[one, axis] - positions[other, axis]) ** 2
    return total


@njit
def _layout(kinds: np.ndarray, count: int, positions: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which elements each atom has around it, and where each pair's block starts and ends."""
    present, rows = np.zeros((len(kinds), count), np.bool_), np.zeros((count, count), np.int64)
    for molecule in range(len(bounds) - 1):
        for atom in range(bounds[molecule], bounds[molecule + 1]):
            for other in range(bounds[molecule], bounds[molecule + 1]):
                present[atom, kinds[other]] |= _squared_distance(positions, atom, other) <= REACH**2
            for b in range(count):
                if present[atom, b]:
                    for a in range(b + 1):
                        rows[a, b] += present[atom, a]
    starts, end = np.zeros((count, count, 2), np.int64), 0
    for a in range(count):
        for b in range(a, count):
            starts[a, b, 0] = end
            starts[a, b, 1] = end = end + rows[a, b] * (SAME if a == b else MIXED)
    return present, starts


@step
def _gather(
    atom: int,
    start: int,
    stop: int,
    kinds: np.ndarray,
    positions: np.ndarray,
    present: np.ndarray,
    radial: np.ndarray,
    f: np.ndarray,
    directions: np.ndarray,
    firsts: np.ndarray,
) -> None:
    """Lists the atom's neighbours, itself included, by element. Those of element a start at `firsts[a]`."""
    found = 0
    for kind in range(len(present)):
        firsts[kind] = found
        if not present[kind]:
            continue
        for other in range(start, stop):
            if kinds[other] == kind and _squared_distance(positions, atom, other) <= REACH**2:
                distance = np.sqrt(_squared_distance(positions, atom, other))
                for axis in range(3):
                    directions[found, axis] = (positions[other, axis] - positions[atom, axis]) / max(distance, 1e-9)
                place = distance * (STEPS / REACH)
                at, beyond = int(place) * RADIAL, spread(np.float32(place - int(place)))
                for half in (0, WIDTH):
                    below, above = load(radial, at + half), load(radial, at + RADIAL + half)
                    store(f, found * RADIAL + half, below + (above - below) * beyond)
                found += 1
    firsts[-1] = found


@step
def _sum_over_angles(
    first: int, last: int, f: np.ndarray, directions: np.ndarray, powers: np.ndarray, sums: np.ndarray
) -> None:
    """Σ_k f(r_k) · P(cos θ_jk) over one element's neighbours, for each j up to its last. Twice over, to wrap round."""
    for j in range(last):
        low = high = spread(np.float32(0))
        for k in range(first, last):
            cosine = np.float32(0)
            for axis in range(3):
                cosine += directions[j, axis] * directions[k, axis]
            polynomials = load(powers, L_MAX * WIDTH)
            for power in range(L_MAX - 1, -1, -1):
                polynomials = polynomials * spread(cosine) + load(powers, power * WIDTH)
            low = low + polynomials * load(f, k * RADIAL)
            high = high + polynomials * load(f, k * RADIAL + WIDTH)
        for at in (2 * j * RADIAL, (2 * j + 1) * RADIAL):
            store(sums, at, low)
            store(sums, at + WIDTH, high)


@step
def _write_block(
    first: int, last: int, f: np.ndarray, sums: np.ndarray, values: np.ndarray, at: int, size: int
) -> None:
    for part in range(size // WIDTH):
        shift, half = part // 2 * 8, part % 2 * WIDTH
        total = spread(np.float32(0))
        for j in range(first, last):
            total = total + load(f, j * RADIAL + half) * load(sums, 2 * j * RADIAL + shift + half)
        store(values, at + part * WIDTH, total)


@njit
def _self_overlap(
    values: np.ndarray, before: np.ndarray, after: np.ndarray, present: np.ndarray, norms: np.ndarray
) -> float:
    """Also fills in `norms`. The molecule's rows of each block lie between `before` and `after`."""
    products, atoms = np.zeros((len(present), len(present)), np.float32), np.empty(len(present), np.int64)
    for a in range(len(before)):
        for b in range(a, len(before)):
            if after[a, b] > before[a, b]:
                rows = 0
                for atom in range(len(present)):
                    atoms[rows] = atom
                    rows += present[atom, a] and present[atom, b]
                block = values[before[a, b] : after[a, b]].reshape(rows, -1)
                part = block @ block.T
                for i in range(rows):
                    for j in range(rows):
                        products[atoms[i], atoms[j]] += part[i, j]
    norms[:] = np.sqrt(np.diag(products))
    return float(np.square(products / np.outer(norms, norms)).sum())
