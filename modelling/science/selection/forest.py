"""The importances of a random regression forest, without keeping its trees.

Trees are grown in full on bootstrap samples, trying every column at every split. A split gains s² W / (w (W − w)) in
squared error, where W is the node's weight, w the left side's, and s the left side's weighted sum of y about the
node's mean. Three searches find the same best column; each node takes the cheapest.

The kernels share this file because numba renews a cached function only when its own file changes; after an
edit to `lanes.py`, touch this one.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from modelling.science.selection.simd import WIDTH, if_above, load, spread, store

# scikit-learn splits only between values that differ by more than this, in single precision.
RESOLUTION = 1e-7
# Gains above this share of the best are tied with it: single precision cannot order them.
TIED = 1 - 1e-5
# A node is a leaf once its y spans no more than this share of the largest y.
PURE = 1e-12
NO_SPLIT = -1.0
# Up to this many rows, guessing is tried first. Pairs are compared while rows² ≤ PAIRS_PER_ROW × the fold's rows.
GUESS_ROWS = 9
PAIRS_PER_ROW = 2

# Kernels allocate nothing, so they can do without reference counts, which cost more than a small node does.
OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
UNWRAPPED: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}  # quicker to compile
kernel = njit(**OPTIONS, **UNWRAPPED)


class RankedTable(NamedTuple):
    """A fold, with its rows in order of rising y, and y scaled to lie within ±1."""

    y: np.ndarray
    ranks: np.ndarray  # (rows, columns); equal values share a rank
    walks: np.ndarray  # (columns, rows): rows by rising value, as 2 × row + (1 if the next value is higher)


class Work(NamedTuple):
    """One forest's memory. A node is a stretch of `rows` and `weights`, and `place` is an index into `pool`."""

    pool: np.ndarray  # the columns in play
    ranks: np.ndarray  # (rows, places, padded with constants)
    random: np.ndarray  # the generator's state
    rows: np.ndarray  # (trees × rows)
    weights: np.ndarray  # times drawn
    small: np.ndarray  # stack of (start, end), for nodes to be split one at a time
    large: np.ndarray  # and for those to be walked together
    heights: np.ndarray  # of the two stacks
    batch: np.ndarray  # the nodes in the lanes
    gained: np.ndarray  # (trees, places)
    deviations: np.ndarray  # of one node's rows
    lane_rows: np.ndarray  # (rows × [deviation, weight] × lanes)
    lane_values: np.ndarray  # hands one number a lane between scalar and vector code
    gains: np.ndarray  # (places × lanes) when walking, (places) for pairs
    bins: np.ndarray  # (ranks, [deviation, weight])
    aside: np.ndarray  # (rows, [row, weight]): a right side, while its node is parted


class Forest:
    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        by_y = np.argsort(y, kind="stable")
        # Rounding only the mantissa keeps descriptors that single precision cannot hold (Ipc).
        mantissas, exponents = np.frexp(np.ascontiguousarray(x[by_y].T))
        values = np.ldexp(mantissas.astype(np.float32).astype(float), exponents)
        order = np.argsort(values, axis=1, kind="stable")
        rises = np.diff(np.take_along_axis(values, order, axis=1), axis=1) > RESOLUTION
        ranks = np.zeros(values.shape, dtype=np.float32)
        np.put_along_axis(ranks, order[:, 1:], rises.cumsum(axis=1), axis=1)
        walks = (2 * order).astype(np.uint32)
        walks[:, :-1] += rises
        self.table = RankedTable(y[by_y] / (np.abs(y).max() or 1.0), np.ascontiguousarray(ranks.T), walks)

    def bootstrap(self, trees: int, random: np.random.Generator) -> np.ndarray:
        """How often each tree draws each row, shaped (trees, rows by rising y)."""
        rows = len(self.table.y)
        drawn = random.integers(rows, size=(trees, rows)) + rows * np.arange(trees)[:, None]
        return np.bincount(drawn.ravel(), minlength=trees * rows).reshape(trees, rows)

    def importances(
        self, pool: np.ndarray, samples: np.ndarray, random: np.random.Generator, stop: np.ndarray
    ) -> np.ndarray:
        """For each column of `pool`, its share of a tree's gain, averaged over the trees that gained anything."""
        work = _allocate(pool, samples, random)
        _grow(self.table, work, stop)
        totals = work.gained.sum(axis=1, keepdims=True)
        shares = work.gained / np.where(totals > 0, totals, 1)
        return shares.sum(axis=0) / max(1, np.count_nonzero(totals))


def _allocate(pool: np.ndarray, samples: np.ndarray, random: np.random.Generator) -> Work:
    trees, rows = samples.shape
    padded = -(-len(pool) // WIDTH) * WIDTH
    return Work(
        pool=pool.astype(np.int64),
        ranks=_aligned(rows * padded).reshape(rows, padded),
        random=random.integers(2**64, size=1, dtype=np.uint64),
        rows=np.empty(trees * rows, dtype=np.uint32),
        weights=samples.astype(np.float32).ravel(),
        small=np.empty((trees * rows // 2, 2), dtype=np.int64),
        large=np.empty((trees * rows // 2, 2), dtype=np.int64),
        heights=np.zeros(2, dtype=np.int64),
        batch=np.empty((WIDTH, 2), dtype=np.int64),
        gained=np.zeros((trees, len(pool))),
        deviations=_aligned(rows),
        lane_rows=_aligned(rows * 2 * WIDTH),
        lane_values=_aligned(WIDTH),
        gains=_aligned(padded * WIDTH),
        bins=np.zeros((rows, 2)),
        aside=np.empty((rows, 2), dtype=np.float32),
    )


def _aligned(size: int) -> np.ndarray:
    """Zeros that start on a cache line, since a load across two lines costs double."""
    block = np.zeros(size + 16, dtype=np.float32)
    start = -block.ctypes.data % 64 // 4
    return block[start : start + size]


@njit(cache=True, **OPTIONS)
def _grow(table: RankedTable, work: Work, stop: np.ndarray) -> None:
    for row in range(len(table.y)):
        for place in range(len(work.pool)):
            work.ranks[row, place] = table.ranks[row, np.uint64(work.pool[place])]
    for tree in range(len(work.gained)):
        _plant(table, work, tree)
    while not stop[0]:
        if work.heights[0]:
            work.heights[0] -= 1
            start, end = work.small[work.heights[0], 0], work.small[work.heights[0], 1]
            if end - start > GUESS_ROWS or not _split_by_guessing(table, work, start, end):
                _split_by_pairs(table, work, start, end)
        elif work.heights[1]:
            _split_by_walking(table, work)
        else:
            break


@kernel
def _draw(work: Work, below: int) -> int:
    """A random whole number, by SplitMix64."""
    work.random[0] += np.uint64(0x9E3779B97F4A7C15)
    z = work.random[0]
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((z >> np.uint64(32)) * np.uint64(below) >> np.uint64(32)))


@kernel
def _plant(table: RankedTable, work: Work, tree: int) -> None:
    rows = len(table.y)
    start = end = tree * rows
    for row in range(rows):
        weight = work.weights[start + row]
        work.rows[end], work.weights[end] = row, weight
        end += weight > 0
    _push(table, work, start, end)


@kernel
def _push(table: RankedTable, work: Work, start: int, end: int) -> None:
    if table.y[work.rows[end - 1]] - table.y[work.rows[start]] <= PURE:
        return
    which = np.int64((end - start) ** 2 > PAIRS_PER_ROW * len(table.y))
    stack = work.large if which else work.small
    stack[work.heights[which], 0], stack[work.heights[which], 1] = start, end
    work.heights[which] += 1


@kernel
def _weight_and_mean(table: RankedTable, work: Work, start: int, end: int) -> tuple[float, float]:
    weight = total = 0.0
    for i in range(start, end):
        weight += work.weights[i]
        total += work.weights[i] * table.y[work.rows[i]]
    return weight, total / weight


@kernel
def _round_deviations(table: RankedTable, work: Work, start: int, end: int) -> float:
    """Scales the node's weighted deviations to whole numbers that sum to zero, and returns its weight.

    Single precision adds these exactly, in any order, so columns that part the rows alike gain exactly alike.
    """
    weight, mean = _weight_and_mean(table, work, start, end)
    size = 0.0
    for i in range(start, end):
        size += work.weights[i] * abs(table.y[work.rows[i]] - mean)
    scale = 2.0**24 / size
    total = rounded = 0.0
    for i in range(start, end - 1):
        total += work.weights[i] * (table.y[work.rows[i]] - mean) * scale
        work.deviations[i - start] = np.rint(total) - rounded
        rounded = np.rint(total)
    work.deviations[end - 1 - start] = -rounded
    return weight


@kernel
def _split_by_guessing(table: RankedTable, work: Work, start: int, end: int) -> bool:
    """Draws columns until one makes the best cut of y itself, which none can beat. A few rows leave many that do."""
    weight, mean = _weight_and_mean(table, work, start, end)
    s = w = best = second = 0.0
    cut = start
    for i in range(start, end - 1):
        s += work.weights[i] * (table.y[work.rows[i]] - mean)
        w += work.weights[i]
        gain = s * s / (w * (weight - w))
        cut = i + 1 if gain > best else cut
        best, second = max(best, gain), max(second, min(best, gain))
    if second >= best * TIED:
        return False
    for _ in range(4 + len(work.pool) // 8):
        place = _draw(work, len(work.pool))
        left_low, left_high = _span(work, start, cut, place)
        right_low, right_high = _span(work, cut, end, place)
        if (left_high < right_low) | (right_high < left_low):
            _record(table, work, start, cut, end, place, best * weight)
            return True
    return False


@kernel
def _span(work: Work, start: int, end: int, place: int) -> tuple[float, float]:
    low = high = work.ranks[work.rows[start], place]
    for i in range(start + 1, end):
        rank = work.ranks[work.rows[i], place]
        low, high = min(low, rank), max(high, rank)
    return low, high


@kernel
def _split_by_pairs(table: RankedTable, work: Work, start: int, end: int) -> None:
    """One node, with a column in each lane. Comparing every pair of rows needs no sorting."""
    weight = spread(_round_deviations(table, work, start, end))
    padded = work.ranks.shape[1]
    top = spread(NO_SPLIT)
    for block in range(0, padded, WIDTH):
        best = spread(NO_SPLIT)
        for i in range(start, end):
            threshold = load(work.ranks[work.rows[i]], block)
            s = w = spread(0)
            for j in range(np.uint64(start), np.uint64(end)):
                rank = load(work.ranks[work.rows[j]], block)
                s = if_above(rank, threshold, s + spread(work.deviations[j - np.uint64(start)]), s)
                w = if_above(rank, threshold, w + spread(work.weights[j]), w)
            # An empty side gives 0 / 0, which is above nothing.
            gain = s * s / (w * (weight - w))
            best = if_above(gain, best, gain, best)
        store(work.gains, block, best)
        top = if_above(best, top, best, top)
    store(work.lane_values, 0, top)
    highest = work.lane_values[0]
    for lane in range(WIDTH):
        highest = max(highest, work.lane_values[lane])
    if highest == NO_SPLIT:
        return
    bar = np.float32(highest * TIED)
    tied = 0
    for place in range(padded):
        tied += work.gains[place] >= bar
    skip = _draw(work, tied)
    for place in range(padded):
        skip -= work.gains[place] >= bar
        if skip < 0:
            _split(table, work, start, end, place)
            return


@kernel
def _split_by_walking(table: RankedTable, work: Work) -> None:
    """A node in each lane, from any tree. All walk a column's rows together; rows outside a node weigh nothing."""
    nodes = min(WIDTH, work.heights[1])
    for i in range(len(work.lane_rows)):
        work.lane_rows[i] = 0
    for lane in range(nodes):
        work.heights[1] -= 1
        start, end = work.large[work.heights[1], 0], work.large[work.heights[1], 1]
        work.batch[lane, 0], work.batch[lane, 1] = start, end
        work.lane_values[lane] = _round_deviations(table, work, start, end)
        for i in range(start, end):
            work.lane_rows[2 * WIDTH * work.rows[i] + lane] = work.deviations[i - start]
            work.lane_rows[2 * WIDTH * work.rows[i] + WIDTH + lane] = work.weights[i]
    weight = load(work.lane_values, 0)
    top = spread(NO_SPLIT)
    for place in range(len(work.pool)):
        walk = table.walks[work.pool[place]]
        s = w = spread(0)
        best = spread(NO_SPLIT)
        for i in range(len(walk) - 1):
            s = s + load(work.lane_rows, (walk[i] & ~1) * WIDTH)
            w = w + load(work.lane_rows, (walk[i] | 1) * WIDTH)
            if walk[i] & 1:
                gain = s * s / (w * (weight - w))
                best = if_above(gain, best, gain, best)
        store(work.gains, place * WIDTH, best)
        top = if_above(best, top, best, top)
    # Counts each lane's tied columns, draws one of them, and counts the places before it.
    bar, one = top * spread(TIED), spread(1)
    tied = spread(0)
    for place in range(len(work.pool)):
        tied = if_above(bar, load(work.gains, place * WIDTH), tied, tied + one)
    store(work.lane_values, 0, tied)
    for lane in range(nodes):
        work.lane_values[lane] = _draw(work, int(work.lane_values[lane]))
    drawn = load(work.lane_values, 0)
    tied = before = spread(0)
    for place in range(len(work.pool)):
        tied = if_above(bar, load(work.gains, place * WIDTH), tied, tied + one)
        before = if_above(tied, drawn, before, before + one)
    store(work.lane_values, 0, before)
    for lane in range(nodes):
        # NO_SPLIT is below its own bar, so a node that no column parts counts past the end.
        if work.lane_values[lane] < len(work.pool):
            _split(table, work, work.batch[lane, 0], work.batch[lane, 1], int(work.lane_values[lane]))


@kernel
def _split(table: RankedTable, work: Work, start: int, end: int, place: int) -> None:
    """Parts the node at the column's best threshold, found in double precision. Each side stays in order of y."""
    weight, mean = _weight_and_mean(table, work, start, end)
    for i in range(start, end):
        slot = np.uint64(work.ranks[work.rows[i], place])
        work.bins[slot, 0] += work.weights[i] * (table.y[work.rows[i]] - mean)
        work.bins[slot, 1] += work.weights[i]
    s = w = 0.0
    best, threshold = NO_SPLIT, 0
    for rank in range(len(work.bins)):
        s += work.bins[rank, 0]
        w += work.bins[rank, 1]
        work.bins[rank, 0] = work.bins[rank, 1] = 0
        if w == weight:
            break
        gain = s * s / (w * (weight - w))
        # Rounding must not decide between equal gains: the lowest threshold wins, as in scikit-learn.
        if gain > best * (1 + 1e-12):
            best, threshold = gain, rank
    cut, aside = start, 0
    for i in range(start, end):
        row, drawn = work.rows[i], work.weights[i]
        work.rows[cut], work.weights[cut] = row, drawn
        work.aside[aside, 0], work.aside[aside, 1] = row, drawn
        left = work.ranks[row, place] <= threshold
        cut += left
        aside += not left
    for i in range(aside):
        work.rows[cut + i], work.weights[cut + i] = work.aside[i, 0], work.aside[i, 1]
    _record(table, work, start, cut, end, place, best * weight)


@kernel
def _record(table: RankedTable, work: Work, start: int, cut: int, end: int, place: int, gain: float) -> None:
    work.gained[start // len(table.y), place] += gain
    _push(table, work, start, cut)
    _push(table, work, cut, end)
