"""Datasets, features, folds and predictions as whole tables, for use elsewhere."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from core.parallel import batched
from core.progress import SILENT
from modelling.models import Dataset, DatasetRow, FeatureSet, TrainedModel
from modelling.services import features, predicting, preparing, selection
from modelling.validation import intervals
from registry.chemistry import identifiers

ROW = ("compound", "name", "smiles", "concentration_M", "ie")
ROWS_AT_A_TIME = 500


class Table(NamedTuple):
    header: Sequence[str]
    lines: Iterable[Sequence[Any]]


def _cells(row: DatasetRow) -> tuple[Any, ...]:
    code = row.compound_id and identifiers.code(row.compound_id)
    return code, row.name, row.structure, row.concentration_m, row.value


def _matrix(dataset: Dataset, names: Sequence[str], fill: bool) -> Table:
    def lines() -> Iterator[tuple[Any, ...]]:
        for rows in batched(dataset.scored_rows, ROWS_AT_A_TIME):
            values = preparing.descriptors([row.structure for row in rows], names, fill, SILENT).values
            yield from ((*_cells(row), *own) for row, own in zip(rows, values.tolist(), strict=True))

    return Table([*ROW, *names], lines())


def pool_features(dataset: Dataset, pool: str) -> Table:
    return _matrix(dataset, features.names_in(pool), fill=False)


def selected_features(feature_set: FeatureSet) -> Table:
    """With each row's fold in the vote."""
    data, folds = selection.fold_table(feature_set, SILENT)
    lines = zip(data.rows, folds.tolist(), data.x.tolist(), strict=True)
    return Table([*ROW, "fold", *feature_set.descriptors], ((*_cells(row), fold, *own) for row, fold, own in lines))


def model_features(model: TrainedModel) -> Table:
    return _matrix(model.dataset, model.descriptors, model.resolved_recipe.pooled)


def folds(model: TrainedModel) -> Table:
    """A row without a fold only ever trains."""
    rows, report = model.dataset.scored_rows.in_bulk(), model.report
    scored = {point.row for point in report.held_out}
    lines = (
        (*_cells(rows[row]), rows[row].group, report.split, fold if fold >= 0 else None, row in scored)
        for row, fold in report.fold_of_row
    )
    return Table([*ROW, "group", "split", "fold", "scored"], lines)


def predictions(model: TrainedModel) -> Table:
    """`out_of_fold` never saw its row. `fitted` is the stored model's, which did."""
    held_out, report = model.held_out(), model.report
    fold_of = {pair[0]: pair[1] for pair in report.fold_of_row}
    fitted = predicting.predict(model, [predicting.Query(row.structure, row.concentration_m) for row, _ in held_out])
    low, high = intervals.around(np.array([point.predicted for _, point in held_out]), report.spread)
    lines = (
        (*_cells(row), report.split, fold_of[row.id], point.predicted, bottom, top, own.prediction)
        for (row, point), bottom, top, own in zip(held_out, low.tolist(), high.tolist(), fitted, strict=True)
    )
    return Table([*ROW, "split", "fold", "out_of_fold", "low", "high", "fitted"], lines)
