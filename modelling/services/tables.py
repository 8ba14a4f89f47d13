"""Datasets, features, folds and predictions as whole tables, for use elsewhere."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from core.errors import Refusal
from core.parallel import batched
from core.progress import SILENT
from modelling.descriptors.reactions import POOLS
from modelling.models import Dataset, DatasetRow, FeatureSet, TrainedModel
from modelling.services import datasets, features, methods, predicting, preparing, reaction_rows, selection
from registry.chemistry import identifiers

COMPOUND = ("compound", "name", "smiles", "concentration_M", "ie")
REACTION = ("code", "name", "reaction", "solvent", "mole_fraction", "temperature_K", "value")
ROWS_AT_A_TIME = 500


class Table(NamedTuple):
    header: Sequence[str]
    lines: Iterable[Sequence[Any]]


def _header(dataset: Dataset, *more: str) -> list[str]:
    return [*(REACTION if dataset.assay.of_reactions else COMPOUND), *more]


def _cells(row: DatasetRow) -> tuple[Any, ...]:
    if row.reaction_id:
        conditions = (row.conditions[name] for name in ("solvent", "fraction", "temperature_K"))
        return identifiers.reaction_code(row.reaction_id), row.name, row.structure, *conditions, row.value
    code = row.compound_id and identifiers.code(row.compound_id)
    return code, row.name, row.structure, row.concentration_m, row.value


def rows(dataset: Dataset) -> Table:
    if dataset.assay.of_reactions:
        return Table(_header(dataset, "group"), ((*_cells(row), row.group) for row in dataset.rows.all()))
    return Table(datasets.HEADER, datasets.table(dataset))


def _matrix(dataset: Dataset, pool: str, names: Sequence[str], fill: bool) -> Table:
    def lines() -> Iterator[tuple[Any, ...]]:
        for batch in batched(dataset.scored_rows, ROWS_AT_A_TIME):
            if dataset.assay.of_reactions:
                values = POOLS[pool].matrix(list(map(reaction_rows.sample, batch)))
            else:
                values = preparing.descriptors([row.structure for row in batch], names, fill, SILENT).values
            yield from ((*_cells(row), *own) for row, own in zip(batch, values.tolist(), strict=True))

    return Table(_header(dataset, *names), lines())


def pool_features(dataset: Dataset, pool: str) -> Table:
    if not dataset.assay.of_reactions:
        return _matrix(dataset, pool, features.names_in(pool or "2d"), fill=False)
    if (pool := pool or "cgr_paths") not in POOLS:
        raise Refusal(f"Reactions have no pool of descriptors named '{pool}' (they have: {', '.join(POOLS)}).")
    return _matrix(dataset, pool, POOLS[pool].names, fill=False)


def selected_features(feature_set: FeatureSet) -> Table:
    """With each row's fold in the vote."""
    data, folds = selection.fold_table(feature_set, SILENT)
    lines = zip(data.rows, folds.tolist(), data.x.tolist(), strict=True)
    header = [*COMPOUND, "fold", *feature_set.descriptors]
    return Table(header, ((*_cells(row), fold, *own) for row, fold, own in lines))


def model_features(model: TrainedModel) -> Table:
    methods.require_unchanged(model)
    recipe = model.resolved_recipe
    return _matrix(model.dataset, str(recipe.features), model.descriptors, recipe.pooled)


def folds(model: TrainedModel) -> Table:
    """For each of its validations. A row without a fold only ever trains."""
    known = model.dataset.scored_rows.in_bulk()

    def lines() -> Iterator[tuple[Any, ...]]:
        for one in model.report.validations:
            scored = {point.row for point in one.held_out}
            for row, fold in one.fold_of_row:
                yield *_cells(known[row]), known[row].group, one.split, fold if fold >= 0 else None, row in scored

    return Table(_header(model.dataset, "group", "split", "fold", "scored"), lines())


def _fitted(model: TrainedModel) -> dict[int, float]:
    recipe = model.resolved_recipe
    data = preparing.for_recipe(model.dataset, recipe, SILENT).only(model.descriptors)
    table = data.table(recipe)
    values = recipe.scale.capped(predicting.learner_of(model).predict(table.x[: table.scored]))
    return {row.id: value for row, value in zip(data.scored, values.tolist(), strict=True)}


def predictions(model: TrainedModel) -> Table:
    """For each of its validations. `out_of_fold` never saw its row; `fitted` is the stored model's, which did."""
    recipe = model.resolved_recipe
    fitted = {} if methods.changed(model) else _fitted(model)
    known = model.dataset.scored_rows.in_bulk()

    def lines() -> Iterator[tuple[Any, ...]]:
        for one in model.report.validations:
            fold_of = {pair[0]: pair[1] for pair in one.fold_of_row}
            low, high = recipe.scale.around(np.array([point.predicted for point in one.held_out]), one.spread)
            for point, bottom, top in zip(one.held_out, low.tolist(), high.tolist(), strict=True):
                figures = point.predicted, bottom, top, fitted.get(point.row)
                yield *_cells(known[point.row]), one.split, fold_of[point.row], *figures

    return Table(_header(model.dataset, "split", "fold", "out_of_fold", "low", "high", "fitted"), lines())
