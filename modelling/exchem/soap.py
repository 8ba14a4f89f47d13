"""The SOAP average kernel: K(A, B) = mean over atom pairs of (p·q)², normalised so that K(A, A) = 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from rdkit import Chem

GEOMETRY = "mmff"
SETTINGS = {"r_cut": 2.0, "sigma": 0.3, "n_max": 8, "l_max": 6}


@dataclass(frozen=True)
class Environments:
    """A molecule's unit atom vectors, in one block of columns for each pair of its elements.

    The blocks of other elements are zero, so they need neither computing nor a list of elements fixed in advance.
    """

    blocks: dict[tuple[int, int], np.ndarray]
    self_overlap: float


@lru_cache(maxsize=256)
def _descriptor(elements: tuple[int, ...]) -> tuple[Any, dict[tuple[int, int], slice]]:
    from dscribe.descriptors import SOAP

    soap = SOAP(species=list(elements), periodic=False, **SETTINGS)
    return soap, {pair: soap.get_location(pair) for pair in combinations_with_replacement(elements, 2)}


def atoms_of(molblock: str) -> Any:
    from ase import Atoms

    mol = Chem.MolFromMolBlock(molblock, sanitize=False, removeHs=False)
    return Atoms([atom.GetAtomicNum() for atom in mol.GetAtoms()], mol.GetConformer().GetPositions())


def environments(molblock: str) -> Environments:
    atoms = atoms_of(molblock)
    soap, places = _descriptor(tuple(sorted(set(atoms.numbers.tolist()))))
    vectors = soap.create(atoms)
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    overlap = float(np.square(vectors @ vectors.T).sum())
    return Environments({pair: vectors[:, place] for pair, place in places.items()}, overlap)


def similarities(references: Sequence[str], molblocks: Sequence[str]) -> np.ndarray:
    """Shaped (molblocks, references)."""
    known = [environments(molblock) for molblock in references]
    sizes = [len(next(iter(one.blocks.values()))) for one in known]
    starts = np.cumsum([0, *sizes])
    stacked: dict[tuple[int, int], np.ndarray] = {}
    for one, start, size in zip(known, starts[:-1], sizes, strict=True):
        for pair, block in one.blocks.items():
            if pair not in stacked:
                stacked[pair] = np.zeros((block.shape[1], starts[-1]), np.float32)
            stacked[pair][:, start : start + size] = block.T
    overlaps = np.array([one.self_overlap for one in known])

    kernel = np.zeros((len(molblocks), len(known)))
    for row, one in enumerate(map(environments, molblocks)):
        if shared := [block @ stacked[pair] for pair, block in one.blocks.items() if pair in stacked]:
            per_atom = np.square(np.sum(shared, axis=0)).sum(axis=0)
            kernel[row] = np.add.reduceat(per_atom, starts[:-1]) / np.sqrt(one.self_overlap * overlaps)
    return kernel
