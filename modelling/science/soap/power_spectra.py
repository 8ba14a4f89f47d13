"""Each atom's SOAP power spectrum, from DScribe.

A spectrum has a block for each pair of elements, and only those of the atom's own neighbours are not zero. So DScribe
is asked for each molecule's own elements alone, and the blocks are kept apart.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement, pairwise
from typing import Any

import numpy as np

from modelling.science.soap.atoms import Atoms

SETTINGS = {"r_cut": 2.0, "sigma": 0.3, "n_max": 8, "l_max": 6}

# Two atomic numbers.
ElementPair = tuple[int, int]


@dataclass(frozen=True)
class Spectra:
    # For each pair of elements: the atoms that have both around them, and a row for each of these.
    blocks: dict[ElementPair, tuple[np.ndarray, np.ndarray]]
    norms: np.ndarray
    # For each molecule: Σ(p·q)² over the pairs of its atoms' unit vectors.
    self_overlaps: np.ndarray


@lru_cache(maxsize=256)
def _descriptor(elements: tuple[int, ...]) -> tuple[Any, dict[ElementPair, slice]]:
    from dscribe.descriptors import SOAP  # it takes seconds to load

    descriptor = SOAP(species=elements, dtype="float32", **SETTINGS)
    return descriptor, {pair: descriptor.get_location(pair) for pair in combinations_with_replacement(elements, 2)}


def spectra(molecules: Atoms) -> Spectra:
    import ase

    norms, self_overlaps = np.empty(len(molecules.numbers), np.float32), np.empty(len(molecules))
    by_elements = defaultdict(list)
    for molecule, (start, stop) in enumerate(pairwise(molecules.starts.tolist())):
        numbers = molecules.numbers[start:stop]
        elements = tuple(sorted(set(numbers.tolist())))
        rows = _descriptor(elements)[0].create_single(
            ase.Atoms(numbers=numbers, positions=molecules.positions[start:stop])
        )
        rows = rows.astype(np.float32, copy=False)
        products = rows @ rows.T
        norms[start:stop] = own = np.sqrt(products.diagonal())
        self_overlaps[molecule] = np.square(products / np.outer(own, own)).sum()
        by_elements[elements].append((np.arange(start, stop), rows))
    parts = defaultdict(list)
    for elements, found in by_elements.items():
        atoms, rows = map(np.concatenate, zip(*found, strict=True))
        for pair, columns in _descriptor(elements)[1].items():
            if (present := rows[:, columns.start] != 0).any():
                parts[pair].append((atoms[present], rows[present, columns]))
    blocks = {
        pair: (np.concatenate([one[0] for one in found]), np.vstack([one[1] for one in found]))
        for pair, found in parts.items()
    }
    return Spectra(blocks, norms, self_overlaps)
