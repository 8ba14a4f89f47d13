"""Turns a dataset's rows into the arrays that selection and learners take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.errors import Refusal
from core.progress import Progress
from experiments.efficiency.averaging import power_db
from modelling.descriptors.reactions import POOLS
from modelling.learners.recipes import SOAP, Recipe, Selection
from modelling.models import Dataset, DatasetRow
from modelling.services import features, reaction_rows
from modelling.validation import leaks
from modelling.validation.nested import Table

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

    def only(self, names: Sequence[str]) -> "Data":
        if missing := set(names) - set(self.names):
            raise Refusal(f"The descriptor '{min(missing)}' can no longer be computed: select features afresh.")
        column = {name: at for at, name in enumerate(self.names)}
        return Data(self.rows, list(names), self.x[:, [column[name] for name in names]], self.notes)

    def table(self, recipe: Recipe) -> Table:
        if not recipe.pooled:
            return Table(self.x, self.y, self.groups, len(self.scored))
        # The target's rows come first, so its assay gets the number 0.
        number = {assay: at for at, assay in enumerate(dict.fromkeys(row.assay_id for row in self.rows))}
        molar, assays = [row.concentration_m for row in self.rows], [number[row.assay_id] for row in self.rows]
        return Table(inputs(recipe, self.x, molar, assays), self.y, self.groups, len(self.scored))


def inputs(recipe: Recipe, x: np.ndarray, molar: Sequence[float], assays: Sequence[int]) -> np.ndarray:
    return np.column_stack([x, molar, assays]) if recipe.pooled else x


def descriptors(structures: Sequence[str], names: Sequence[str], fill: bool, progress: Progress) -> features.Matrix:
    """With `fill`, a value that is undefined for a structure, as some are for salts, counts as 0."""
    table = features.matrix(structures, names, progress)
    if fill:
        np.nan_to_num(table.values, copy=False)
        table.values[list(table.failures)] = np.nan
    return table


def check_size(count: int, of_reactions: bool = False) -> None:
    if count < FEWEST_ROWS:
        counted = "results" if of_reactions else "compounds with a result"
        raise Refusal(f"Modelling needs at least {FEWEST_ROWS} {counted}; there are {count}.")


def of_reactions(rows: Sequence[DatasetRow], recipe: Recipe) -> Data:
    pool = POOLS[str(recipe.features)]
    return Data(list(rows), list(pool.names), pool.matrix(list(map(reaction_rows.sample, rows))), [])


def for_recipe(dataset: Dataset, recipe: Recipe, progress: Progress) -> Data:
    if dataset.assay.of_reactions:
        progress.part(0, 1, f"Describing {dataset.size:,} reactions")
        return of_reactions(list(dataset.rows.all()), recipe)
    rows = dataset.rows.all() if recipe.pooled else dataset.scored_rows
    return prepare(list(rows), recipe.features, progress, fill=recipe.pooled)


def prepare(rows: Sequence[DatasetRow], source: Selection | str, progress: Progress, *, fill: bool = False) -> Data:
    """`source` is a vote, which passes over constant descriptors, or a pool to take whole."""
    if rows and rows[0].reaction_id:
        raise Refusal("Features are selected for compounds only: a recipe for reactions has its own.")
    structures, voting = [row.structure for row in rows], isinstance(source, Selection)
    pool = source.pool if isinstance(source, Selection) else source
    names = features.similarity_names(structures) if pool == SOAP and not voting else features.names_in(pool)
    computing = progress.part(0, 1, f"Computing the descriptors of {len(set(structures)):,} compounds")
    table = descriptors(structures, names, fill, computing)
    failures = dict(table.failures)
    if isinstance(source, Selection) and source.target == "power":
        failures |= {at: "It has no inhibition power." for at, row in enumerate(rows) if power_db(row.value) is None}
    notes = list(dict.fromkeys(f"{rows[at].name} is left out. {reason}" for at, reason in sorted(failures.items())))
    kept = [at for at in range(len(rows)) if at not in failures]
    check_size(len({rows[at].group for at in kept if not rows[at].auxiliary}))
    x, y = table.values[kept], np.array([rows[at].value for at in kept])
    usable = np.isfinite(x).all(axis=0) & ((x != x[0]).any(axis=0) | (not voting))
    for column, name in enumerate(table.names):
        if features.is_imported(name) and leaks.tracks_target(x[:, column], y):
            usable[column] = False
            notes.append(f"The column '{name}' is left out: it is the target in disguise.")
    names = [name for name, use in zip(table.names, usable, strict=True) if use]
    return Data([rows[at] for at in kept], names, x[:, usable], notes)
