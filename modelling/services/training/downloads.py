"""Datasets, features, folds and predictions as whole tables, for use elsewhere."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from core import waiting
from core.parallel import batched
from core.progress import SILENT
from modelling import kinds
from modelling.models import Dataset, DatasetRow, FeatureSet, TrainedModel
from modelling.services.training import methods, predicting, selection, validating

ROWS_AT_A_TIME = 500
# For a job that computes missing descriptors, so that one `read_csv` is enough.
LONGEST_WAIT_S = 900


class Download(NamedTuple):
    header: Sequence[str]
    lines: Iterable[Sequence[Any]]


def _download(dataset: Dataset, more: Sequence[str], lines: Iterable[tuple[DatasetRow, Iterable[Any]]]) -> Download:
    """Each line starts with the columns that name its row."""
    kind = kinds.of(dataset.assay)
    header = [*kind.cells(dataset.rows.earliest("id")), *more]
    return Download(header, ((*kind.cells(row).values(), *cells) for row, cells in lines))


def rows(dataset: Dataset) -> Download:
    kind, found = kinds.of(dataset.assay), dataset.rows.select_related("assay")
    header = ["ie_se", "n", "date", "group", "assay", "auxiliary", *kind.last_cells(found.earliest("id"))]
    lines = (
        (row, (row.error, row.n, row.date, row.group, row.assay.name, row.auxiliary, *kind.last_cells(row).values()))
        for row in found
    )
    return _download(dataset, header, lines)


def _matrix(dataset: Dataset, pool: str, names: Sequence[str], fill: bool) -> Download:
    with waiting.patience(LONGEST_WAIT_S):
        kinds.of(dataset.assay).prepare_matrix(list(dataset.scored_rows), names)

    def lines() -> Iterator[tuple[DatasetRow, list[float]]]:
        for batch in batched(dataset.scored_rows, ROWS_AT_A_TIME):
            yield from zip(batch, kinds.of(dataset.assay).matrix(batch, pool, names, fill=fill).tolist(), strict=True)

    return _download(dataset, names, lines())


def pool_features(dataset: Dataset, pool: str) -> Download:
    kind = kinds.of(dataset.assay)
    return _matrix(dataset, pool or kind.usual_pool, kind.names_in(pool or kind.usual_pool), fill=False)


def selected_features(feature_set: FeatureSet) -> Download:
    """The descriptors that won, with each row's fold in the vote."""
    data, folds = selection.fold_table(feature_set, SILENT)
    lines = ((row, (fold, *own)) for row, fold, own in zip(data.rows, folds.tolist(), data.x.tolist(), strict=True))
    return _download(feature_set.dataset, ["fold", *feature_set.descriptors], lines)


def model_features(model: TrainedModel) -> Download:
    methods.require_unchanged(model)
    recipe = model.resolved_recipe
    return _matrix(model.dataset, str(recipe.features), model.descriptors, recipe.pooled)


def folds(model: TrainedModel) -> Download:
    """Each row's fold in each of the model's validations. A row without a fold only ever trains."""
    known = model.dataset.scored_rows.in_bulk()

    def lines() -> Iterator[tuple[DatasetRow, tuple[Any, ...]]]:
        for one in model.validations:
            scored = {point.row for point in one.held_out}
            for row, fold in one.fold_of_row:
                yield known[row], (known[row].group, one.split, fold if fold >= 0 else None, row in scored)

    return _download(model.dataset, ["group", "split", "fold", "scored"], lines())


def _fitted(model: TrainedModel) -> dict[int, float]:
    recipe = model.resolved_recipe
    data = validating.data_for(model.dataset, recipe, SILENT).only(model.descriptors)
    table = data.table(recipe)
    values = recipe.scale.capped(predicting.learner_of(model).predict(table.x[: table.scored]))
    return {row.id: value for row, value in zip(data.scored, values.tolist(), strict=True)}


def predictions(model: TrainedModel) -> Download:
    """For each of its validations. `out_of_fold` never saw its row; `fitted` is the stored model's, which did."""
    recipe = model.resolved_recipe
    fitted = {} if methods.changed(model) else _fitted(model)
    known = model.dataset.scored_rows.in_bulk()

    def lines() -> Iterator[tuple[DatasetRow, tuple[Any, ...]]]:
        for one in model.validations:
            fold_of = {pair[0]: pair[1] for pair in one.fold_of_row}
            for point in one.held_out:
                interval = point.interval or map(float, recipe.scale.around(np.array(point.predicted), one.spread))
                figures = point.predicted, *interval, fitted.get(point.row)
                yield known[point.row], (one.split, fold_of[point.row], *figures)

    return _download(model.dataset, ["split", "fold", "out_of_fold", "low", "high", "fitted"], lines())
