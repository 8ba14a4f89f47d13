"""Turns a dataset's rows into the arrays that selection and learners take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.errors import Refusal
from core.progress import Progress
from experiments.efficiency.averaging import power_db
from modelling.models import DatasetRow
from modelling.science.learners.solutions import Solutions
from modelling.science.validation import leaks
from modelling.science.validation.nested import TrainingTable
from modelling.science.validation.recipes import SOAP, Recipe, Selection
from modelling.services.features import matrices

FEWEST_ROWS = 10


@dataclass(frozen=True)
class Data:
    """The rows that have descriptors, the auxiliary ones last, and the descriptors that all of these rows have."""

    rows: list[DatasetRow]
    names: list[str]
    x: np.ndarray
    notes: list[str]

    @property
    def y(self) -> np.ndarray:
        return np.array([row.value for row in self.rows])

    @property
    def groups(self) -> np.ndarray:
        return np.array([row.group for row in self.rows])

    @property
    def scored(self) -> list[DatasetRow]:
        return [row for row in self.rows if not row.auxiliary]

    @property
    def can_be_validated(self) -> bool:
        return not self.related or len({row.group for row in self.scored}) >= FEWEST_ROWS

    @property
    def related(self) -> list[DatasetRow]:
        own = {row.assay_id for row in self.scored}
        return [row for row in self.rows if row.assay_id not in own]

    def only(self, names: Sequence[str]) -> "Data":
        if missing := set(names) - set(self.names):
            raise Refusal(f"The descriptor '{min(missing)}' can no longer be computed: select features afresh.")
        column = {name: at for at, name in enumerate(self.names)}
        return Data(self.rows, list(names), self.x[:, [column[name] for name in names]], self.notes)

    def table(self, recipe: Recipe) -> TrainingTable:
        if not recipe.pooled:
            return TrainingTable(self.x, self.y, self.groups, len(self.scored))
        molar, conditions = [row.concentration_m for row in self.rows], [row.solution_conditions for row in self.rows]
        own = self.rows[0].assay_id if self.scored else None
        number = {assay: at for at, assay in enumerate(dict.fromkeys([own, *(row.assay_id for row in self.rows)]))}
        x = Solutions.of(self.x, molar, conditions, [number[row.assay_id] for row in self.rows])
        return TrainingTable(x, self.y, self.groups, len(self.scored))


def descriptors(structures: Sequence[str], names: Sequence[str], fill: bool, progress: Progress) -> matrices.Matrix:
    """With `fill`, a value that is undefined for a structure, as some are for salts, counts as 0."""
    table = matrices.matrix(structures, names, progress)
    if fill:
        np.nan_to_num(table.values, copy=False)
        table.values[list(table.failures)] = np.nan
    return table


def check_size(count: int) -> None:
    if count < FEWEST_ROWS:
        raise Refusal(
            f"Modelling needs at least {FEWEST_ROWS} compounds or reactions with a result; there are {count}."
        )


def prepare(rows: Sequence[DatasetRow], source: Selection | str, progress: Progress, *, fill: bool = False) -> Data:
    """`source` is a vote, which passes over constant descriptors, or a pool to take whole."""
    structures, voting = [row.structure for row in rows], isinstance(source, Selection)
    pool = source.pool if isinstance(source, Selection) else source
    names = matrices.similarity_names(structures) if pool == SOAP and not voting else matrices.names_in(pool)
    computing = progress.part(0, 1, f"Computing the descriptors of {len(set(structures)):,} compounds")
    table = descriptors(structures, names, fill, computing)
    failures = dict(table.failures)
    if isinstance(source, Selection) and source.target == "power":
        failures |= {at: "It has no inhibition power." for at, row in enumerate(rows) if power_db(row.value) is None}
    notes = list(dict.fromkeys(f"{rows[at].name} is left out. {reason}" for at, reason in sorted(failures.items())))
    kept = [at for at in range(len(rows)) if at not in failures]
    check_size(len({rows[at].group for at in kept}))
    x, y = table.values[kept], np.array([rows[at].value for at in kept])
    usable = np.isfinite(x).all(axis=0) & ((x != x[0]).any(axis=0) | (not voting))
    for column, name in enumerate(table.names):
        if matrices.is_imported(name) and leaks.tracks_target(x[:, column], y):
            usable[column] = False
            notes.append(f"The column '{name}' is left out: it is the target in disguise.")
    names = [name for name, use in zip(table.names, usable, strict=True) if use]
    return Data([rows[at] for at in kept], names, x[:, usable], notes)
