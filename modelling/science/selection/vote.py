"""Selects a group of columns many times, over folds and seeds, and counts the outcomes."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from core.errors import Refusal
from core.parallel import cores, in_order
from core.progress import SILENT, Progress
from modelling.science.selection.anova import Anova
from modelling.science.selection.elimination import Elimination


class Selector(Protocol):
    """Made once for a fold's rows, then asked once for each seed, from several threads."""

    def select(self, size: int, random: np.random.Generator, stop: np.ndarray) -> np.ndarray:
        """The chosen columns. Once `stop[0]` is set, nobody reads the answer."""


@dataclass(frozen=True)
class SelectionMethod:
    label: str
    selector: Callable[[np.ndarray, np.ndarray], Selector]


METHODS = {
    "rfe": SelectionMethod("Random-forest recursive elimination", Elimination),
    "anova": SelectionMethod("ANOVA", Anova),
}


@dataclass(frozen=True)
class Tally:
    groups: list[tuple[tuple[int, ...], int]]  # (sorted column indices, runs that chose it), winner first
    frequencies: np.ndarray  # share of runs that chose each column
    runs: int

    @classmethod
    def of(cls, choices: np.ndarray, columns: int) -> "Tally":
        """Counts `choices`, shaped (..., size). Equal counts go to the more frequent members, then by lot."""
        if choices.size == 0:
            raise Refusal("There are no selection runs to count.")
        runs = np.sort(choices.reshape(-1, choices.shape[-1])).astype(np.int64)
        groups, counts = np.unique(runs, axis=0, return_counts=True)
        chosen = np.bincount(runs.ravel(), minlength=columns)
        lots = np.random.default_rng([_checksum(groups), _checksum(counts)]).random(len(groups))
        places = np.lexsort((lots, -chosen[groups].sum(axis=1), -counts))
        return cls([(tuple(groups[i].tolist()), int(counts[i])) for i in places], chosen / len(runs), len(runs))


def choose(
    x: np.ndarray,
    y: np.ndarray,
    training_rows: Sequence[np.ndarray],
    *,
    method: str = "rfe",
    size: int = 5,
    seeds: int = 100,
    seed: int = 0,
    progress: Progress = SILENT,
) -> np.ndarray:
    """The columns that each run chose, ascending, shaped (folds, seeds, size)."""
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    _check_table(x, y, training_rows)
    _check_options(method, size, x.shape[1], seeds, seed)
    stop = np.zeros(1, dtype=bool)

    def runs() -> Iterator[Callable[[], np.ndarray]]:
        for rows in training_rows:
            selector = METHODS[method].selector(x[rows], y[rows])
            # Keyed by content, so that a fold draws alike wherever it stands in the list, and unlike other folds.
            fold = _checksum(y[rows])
            for run in range(seeds):
                yield partial(selector.select, size, np.random.default_rng([fold, run, seed]), stop)

    choices: list[np.ndarray] = []
    pool = ThreadPoolExecutor(cores())

    def report() -> None:
        progress(len(choices) / (len(training_rows) * seeds))

    try:
        for choice in in_order(pool.submit, runs(), 2 * cores(), report):
            choices.append(choice)
            report()
    finally:
        stop[0] = True
        pool.shutdown(cancel_futures=True)
    progress(1)
    return np.sort(choices).reshape(len(training_rows), seeds, size)


def _checksum(values: np.ndarray) -> int:
    return zlib.crc32(values.tobytes())


def _check_table(x: np.ndarray, y: np.ndarray, training_rows: Sequence[np.ndarray]) -> None:
    if x.ndim != 2 or y.shape != (len(x),):
        raise Refusal("Selection needs one row of descriptors for each measured value.")
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        raise Refusal("Selection needs a finite number for every descriptor and measured value.")
    if len(training_rows) == 0:
        raise Refusal("Selection needs at least one fold.")
    for rows in map(np.asarray, training_rows):
        if rows.size < 3:
            raise Refusal("Selection needs at least 3 training rows in every fold.")
        if rows.ndim != 1 or rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= len(y):
            raise Refusal(f"A fold must list row numbers from 0 to {len(y) - 1}.")
    if np.ptp(y) == 0:
        raise Refusal("The measured values are all the same, so no descriptor can explain them.")


def _check_options(method: str, size: int, columns: int, seeds: int, seed: int) -> None:
    if method not in METHODS:
        raise Refusal(f"There is no selection method '{method}'; there are {' and '.join(METHODS)}.")
    if not 1 <= size <= columns:
        raise Refusal(f"The group size must be from 1 to {columns}, the number of descriptors.")
    if seeds < 1:
        raise Refusal("Selection needs at least one seed.")
    if seed < 0:
        raise Refusal("The seed must not be negative.")
