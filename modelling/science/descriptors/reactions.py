"""Describes a reaction with its conditions. Nothing is fitted, so a row never depends on another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from core.parallel import batched
from modelling.science.descriptors import reaction_centre
from modelling.science.methods import RDKIT
from registry.chemistry import solvents
from registry.chemistry.reactions import condensed, paths
from registry.chemistry.reactions.condensed import Graph

CONDITIONS = ("1/T", *solvents.SCALES, "fraction")
GRAPHS_AT_A_TIME = 256
# An organic molecule is larger than one of water, and solvates more than its mole fraction says.
SOLVATION_POWER = 0.6


@dataclass(frozen=True)
class ReactionSample:
    """`fraction` is the mole fraction in water of the solvent that `scales` describes."""

    smiles: str
    temperature_k: float
    scales: Sequence[float]
    fraction: float


@dataclass(frozen=True)
class Pool:
    version: str
    # Those of the structure, and then CONDITIONS.
    names: tuple[str, ...]
    of_graphs: Callable[[Sequence[Graph]], np.ndarray]
    # Whether a mixture's scales lie between its solvent's and water's.
    mixes_scales: bool

    def matrix(self, samples: Sequence[ReactionSample]) -> np.ndarray:
        place = {smiles: at for at, smiles in enumerate(dict.fromkeys(sample.smiles for sample in samples))}
        graphs = batched(map(condensed.of, place), GRAPHS_AT_A_TIME)
        structures = np.concatenate([self.of_graphs(batch) for batch in graphs])
        conditions = np.array([[1 / one.temperature_k, *one.scales, one.fraction] for one in samples])
        if self.mixes_scales:
            share = conditions[:, -1:] ** SOLVATION_POWER
            conditions[:, 1:-1] = share * conditions[:, 1:-1] + (1 - share) * _water()
        return np.hstack([structures[[place[sample.smiles] for sample in samples]], conditions], dtype=np.float32)


@cache
def _water() -> np.ndarray:
    return np.array(next(liquid.scales for liquid in solvents.standard() if liquid.name == solvents.WATER))


POOLS = {
    "cgr_paths": Pool(
        f"1 {RDKIT}", (*(f"path_bit_{bit}" for bit in range(paths.BITS)), *CONDITIONS), paths.fingerprints, False
    ),
    "cgr_centre": Pool(f"1 {RDKIT}", (*reaction_centre.NAMES, *CONDITIONS), reaction_centre.describe, True),
}
