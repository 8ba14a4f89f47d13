"""SOAP similarities of any structures, on their stored geometries."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from core.progress import SILENT, Progress
from modelling.science.soap import kernel
from modelling.science.soap.atoms import Atoms
from modelling.services.features.computing import Store


@dataclass(frozen=True)
class Geometries:
    """`atoms` holds the structures that are `built`."""

    atoms: Atoms
    built: np.ndarray
    # By place, where they are known: why the others are not.
    failures: dict[int, str] = field(default_factory=dict)


def geometries(structures: Sequence[str], progress: Progress = SILENT) -> Geometries:
    found = [one[kernel.GEOMETRY] for one in Store([kernel.GEOMETRY]).read(structures, progress)]
    atoms = Atoms.read(bytes(one.content).decode() for one in found if not one.failure)
    failures = {at: one.failure for at, one in enumerate(found) if one.failure}
    return Geometries(atoms, np.array([not one.failure for one in found], bool), failures)


class References:
    def __init__(self, structures: Sequence[str], progress: Progress = SILENT) -> None:
        self.geometries = geometries(structures, progress)
        self.kernel = kernel.Kernel(self.geometries.atoms)

    def similarities(self, others: Geometries) -> np.ndarray:
        """Shaped (others, references), and NaN where either has no geometry."""
        found = np.full((len(others.built), len(self.geometries.built)), np.nan, np.float32)
        found[np.ix_(others.built, self.geometries.built)] = self.kernel(others.atoms)
        return found
