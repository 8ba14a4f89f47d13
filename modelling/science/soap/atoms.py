"""Many molecules' atoms in three arrays, which are quick to store, load and slice."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from rdkit import Chem


@dataclass(frozen=True)
class Atoms:
    """Molecule i has the atoms from `starts[i]` to `starts[i + 1]`. Positions are in Å."""

    numbers: np.ndarray
    positions: np.ndarray
    starts: np.ndarray

    @classmethod
    def read(cls, molblocks: Iterable[str]) -> Self:
        numbers, positions = [np.empty(0, np.uint8)], [np.empty((0, 3))]
        for molblock in molblocks:
            mol = Chem.MolFromMolBlock(molblock, sanitize=False, removeHs=False)
            numbers.append(
                np.array([mol.GetAtomWithIdx(at).GetAtomicNum() for at in range(mol.GetNumAtoms())], np.uint8)
            )
            positions.append(mol.GetConformer().GetPositions())
        return cls(np.concatenate(numbers), np.concatenate(positions), np.cumsum([len(one) for one in numbers]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def between(self, first: int, last: int) -> Self:
        start, stop = self.starts[first], self.starts[last]
        return type(self)(self.numbers[start:stop], self.positions[start:stop], self.starts[first : last + 1] - start)

    def batches(self, atoms: int) -> Iterator[Self]:
        """Whole molecules, with about this many atoms at a time."""
        cuts = np.unique(np.searchsorted(self.starts, [*range(0, self.starts[-1], atoms), self.starts[-1]]))
        return (self.between(first, last) for first, last in pairwise(cuts))
