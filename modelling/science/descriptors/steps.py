"""One compound's work as a list of steps, each of which makes a geometry or a family's values."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from rdkit import Chem, rdBase

from core.errors import Refusal
from modelling.science.descriptors.families import FAMILIES
from modelling.science.descriptors.geometries import GEOMETRIES
from modelling.science.geometry import molecules
from modelling.science.methods import Cost

# Learners and the feature vote work in float32.
LARGEST = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class Failure:
    reason: str


# A molblock, a family's values, or why there is neither.
Outcome = str | np.ndarray | Failure


@dataclass(frozen=True)
class Step:
    name: str
    cost: Cost


@dataclass(frozen=True)
class Task:
    """`steps` are in order, geometries first; `done` holds the outcomes that are already there, by step."""

    smiles: str
    steps: tuple[Step, ...]
    done: Mapping[str, Outcome] = field(default_factory=dict)

    @property
    def remaining(self) -> list[Step]:
        return [step for step in self.steps if step.name not in self.done]

    def after(self, step: Step, outcome: Outcome) -> "Task":
        return replace(self, done={**self.done, step.name: outcome})


def outcomes(task: Task) -> Iterator[Outcome]:
    """One for each remaining step, which starts only when its outcome is asked for."""
    done = dict(task.done)

    @cache
    def molecule(geometry: str | None) -> Chem.Mol:
        if geometry is None:
            return molecules.from_smiles(task.smiles)
        molblock = done[geometry]
        if isinstance(molblock, Failure):
            raise Refusal(molblock.reason)
        # A fresh geometry is read back too, so that it is rounded exactly as a cached one is.
        return molecules.from_molblock(str(molblock))

    def take(name: str) -> Outcome:
        if name in GEOMETRIES:
            return Chem.MolToMolBlock(GEOMETRIES[name].build(Chem.AddHs(molecule(None))))
        family = FAMILIES[name]
        # A copy, since RDKit leaves intermediate results on a molecule, where the next family would find them.
        values = np.asarray(family.calculate(Chem.Mol(molecule(family.geometry))), dtype=np.float64)
        return np.where(np.abs(values) <= LARGEST, values, np.nan).reshape(len(family.names))

    for step in task.remaining:
        try:
            with rdBase.BlockLogs(), np.errstate(all="ignore"):
                done[step.name] = take(step.name)
        except Refusal as refusal:
            done[step.name] = Failure(str(refusal))
        except Exception as error:
            detail = " ".join(str(error).split())[:200] or type(error).__name__
            done[step.name] = Failure(f"The {step.name} calculation failed: {detail.rstrip('.')}.")
        yield done[step.name]
