"""ExCorr and the ZE41 study as arrays, and what was set aside before the model was built."""

import csv
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import home
from core.progress import SILENT
from modelling.science.learners.solutions import Solutions

EXCORR = Path(__file__).resolve().parents[2] / "shared/data/excorr.csv"
MATERIALS, MATERIALS_SET_ASIDE = 11, 3


def lot(text: str) -> int:
    return int(hashlib.sha256(text.encode()).hexdigest(), 16)


def is_set_aside(skeleton: str) -> bool:
    """A fifth of the compounds."""
    return lot(skeleton) % 5 == 0


def load(wanted: Callable[[dict[str, str]], bool]) -> list[Any]:
    """Imports those of ExCorr's rows. Returns every assay, the largest first."""
    from django.db.models import Count

    from experiments.models import Assay

    with EXCORR.open(encoding="utf-8") as whole, (home.folder() / "part.csv").open("w", encoding="utf-8") as part:
        rows = csv.DictReader(whole)
        writer = csv.DictWriter(part, rows.fieldnames or [])
        writer.writeheader()
        writer.writerows(filter(wanted, rows))
    home.manage("import_results", part.name)
    return list(Assay.objects.annotate(count=Count("results")).order_by("-count", "name"))


def magnesium() -> list[Any]:
    """The eleven well-covered materials. The first three are those that were set aside."""
    return sorted(load(lambda row: row["BaseMaterial"] == "Mg")[:MATERIALS], key=lambda one: lot(one.material.alloy))


def groups_of(assays: Sequence[Any]) -> dict[str, list[int]]:
    """The sets of materials that a figure is given for. Two of the eleven have mostly trace doses."""
    usual = [at for at, one in enumerate(assays) if one.protocol.medium.startswith("0.5")]
    return {
        "3 materials set aside": list(range(MATERIALS_SET_ASIDE)),
        f"all {len(assays)} materials": list(range(len(assays))),
        f"{len(usual)} materials in 0.5 % NaCl": usual,
    }


@dataclass(frozen=True)
class Results:
    """The rows of several assays. In `x`, these are numbered from 1."""

    x: Solutions
    y: np.ndarray
    smiles: np.ndarray
    skeletons: np.ndarray
    # Whether it is the one that a dataset scores for its compound.
    is_scored: np.ndarray

    @classmethod
    def of(cls, assays: Sequence[Any]) -> "Results":
        from modelling.kinds.compounds import rows as compound_rows
        from modelling.services.discovery.inputs import describe

        rows, numbers, scored = [], [], []
        for number, assay in enumerate(assays, 1):
            seen = set()
            for row in compound_rows.usable(assay):
                rows.append(row)
                numbers.append(number)
                scored.append(row.group not in seen)
                seen.add(row.group)
        molar, conditions = [row.concentration_m for row in rows], [row.solution_conditions for row in rows]
        x = Solutions.of(describe([row.structure for row in rows]), molar, conditions, numbers)
        columns = (np.array([getattr(row, name) for row in rows]) for name in ("value", "structure", "group"))
        return cls(x, *columns, np.array(scored))  # type: ignore[call-arg]

    def own(self, material: int) -> np.ndarray:
        return np.flatnonzero(self.x.assay == material + 1)

    def others(self, material: int) -> np.ndarray:
        return np.flatnonzero(self.x.assay != material + 1)

    def seen_from(self, material: int) -> Solutions:
        """With that material as the assay to predict for."""
        x = self.x
        return Solutions(x.descriptors, x.molar, np.where(x.assay == material + 1, 0, x.assay), x.conditions)

    def rdkit_descriptors(self) -> np.ndarray:
        from modelling.services.features import matrices, preparing

        return preparing.descriptors(self.smiles.tolist(), matrices.names_in("2d"), True, SILENT).values
