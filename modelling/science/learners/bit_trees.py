"""Regression trees on tables that are mostly bits, which scikit-learn would sort anew at every node.

A node keeps the weight and the sum of its rows that have each bit. Only the smaller child's are counted; the other's
are what remains.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from modelling.science.learners.trees import Tree

# The smaller child is split first, so that no more nodes than this ever wait.
MOST_WAITING = 64
# Splits this alike are tied, and one of them is drawn.
TIE = 1e-10


@dataclass(frozen=True)
class Columns:
    bits: np.ndarray
    # A line for each column that is no bit, and for each of these the rows in ascending order.
    numbers: np.ndarray
    orders: np.ndarray
    # Where the bits, and then the numbers, stand in the table.
    places: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray) -> "Columns":
        x = x.astype(np.float32)
        is_bit = ((x == 0) | (x == 1)).all(axis=0)
        bits, others = (np.flatnonzero(kind & (x != x[0]).any(axis=0)) for kind in (is_bit, ~is_bit))
        numbers = np.ascontiguousarray(x[:, others].T, dtype=float)
        orders = np.vstack([np.argsort(numbers, axis=1, kind="stable"), np.arange(len(x))])
        return cls(np.ascontiguousarray(x[:, bits], dtype=np.uint8), numbers, orders, np.r_[bits, others, -1])

    def grow(self, y: np.ndarray, weights: np.ndarray, random: np.random.Generator) -> Tree:
        orders = self.orders[weights[self.orders] > 0].reshape(len(self.orders), -1)
        level, unit = y.mean(), y.std() or 1
        grown = _grow(self.bits, self.numbers, orders, (y - level) / unit, weights.astype(float), random)
        return Tree(grown[0], self.places[grown[1]], grown[2], grown[3] * unit + level)


@njit(nogil=True, cache=True)
def _tally(bits: np.ndarray, rows: np.ndarray, y: np.ndarray, weights: np.ndarray, into: np.ndarray) -> None:
    into[:] = 0
    counts, sums = into[0], into[1]
    for row in rows:
        own, weight, value = bits[row], weights[row], weights[row] * y[row]
        for column in range(len(own)):
            counts[column] += weight * own[column]
            sums[column] += value * own[column]


@njit(nogil=True, cache=True, error_model="numpy")
def _score_bits(tally: np.ndarray, weight: float, total: float, scores: np.ndarray) -> None:
    """The split with the highest Σ sum² / weight over its two sides has the least squared error. No split scores −1."""
    counts, sums = tally[0], tally[1]
    for column in range(len(counts)):
        own, other = counts[column], weight - counts[column]
        score = (sums[column] ** 2 * other + (total - sums[column]) ** 2 * own) / (own * other)
        scores[column] = score if own * other > 0 else -1.0


@njit(nogil=True, cache=True, error_model="numpy")
def _score_number(
    values: np.ndarray, rows: np.ndarray, y: np.ndarray, weights: np.ndarray, weight: float, total: float
) -> tuple[float, float]:
    """The best split's score and threshold."""
    best, threshold, below, part = -1.0, 0.0, 0.0, 0.0
    if values[rows[0]] < values[rows[-1]]:
        for at in range(len(rows) - 1):
            row, following = rows[at], rows[at + 1]
            below += weights[row]
            part += weights[row] * y[row]
            if values[following] > values[row]:
                score = part**2 / below + (total - part) ** 2 / (weight - below)
                if score > best:
                    best, threshold = score, (values[row] + values[following]) / 2
    return best, threshold


@njit(nogil=True, cache=True)
def _draw_best(scores: np.ndarray, tied: np.ndarray, random: np.random.Generator) -> int:
    best, count = 0.0, 0
    for column in range(len(scores)):
        if scores[column] >= best - TIE * (1 + best):
            if scores[column] > best + TIE * (1 + best):
                best, count = scores[column], 0
            tied[count] = column
            count += 1
    return tied[int(random.random() * count)] if count else -1


@njit(nogil=True, cache=True)
def _partition(orders: np.ndarray, start: int, end: int, goes_right: np.ndarray, spare: np.ndarray) -> int:
    """Keeps each line's order on both sides. Gives where the right side starts."""
    middle = start
    for line in orders:
        middle, moved = start, 0
        for at in range(start, end):
            row = line[at]
            line[middle] = spare[moved] = row
            moved += goes_right[row]
            middle += 1 - goes_right[row]
        for at in range(moved):
            line[middle + at] = spare[at]
    return middle


@njit(nogil=True, cache=True)
def _grow(
    bits: np.ndarray,
    numbers: np.ndarray,
    orders: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    size, width = orders.shape[1], bits.shape[1]
    children, features = np.zeros((2 * size, 2), dtype=np.int32), np.full(2 * size, -1)
    thresholds, values = np.zeros(2 * size), np.zeros(2 * size)
    scores, cuts = np.empty(width + len(numbers)), np.full(width + len(numbers), 0.5)
    tied, spare = np.empty(len(scores), dtype=np.int64), np.empty(size, dtype=np.int64)
    goes_right, tallies = np.zeros(len(y), dtype=np.int64), np.empty((MOST_WAITING, 2, width))
    _tally(bits, orders[-1], y, weights, tallies[0])
    # By slot: a node, and where its rows start and end.
    waiting = np.zeros((MOST_WAITING, 3), dtype=np.int64)
    waiting[0, 2], slot, nodes = size, 1, 1
    while slot > 0:
        slot -= 1
        node, start, end = waiting[slot, 0], waiting[slot, 1], waiting[slot, 2]
        rows = orders[-1, start:end]
        weight, total, alike = 0.0, 0.0, True
        for row in rows:
            weight += weights[row]
            total += weights[row] * y[row]
            alike &= y[row] == y[rows[0]]
        values[node] = total / weight
        if alike:
            continue
        _score_bits(tallies[slot], weight, total, scores)
        for at in range(len(numbers)):
            found = _score_number(numbers[at], orders[at, start:end], y, weights, weight, total)
            scores[width + at], cuts[width + at] = found
        column = _draw_best(scores, tied, random)
        if column < 0:
            continue
        for row in rows:
            goes_right[row] = bits[row, column] if column < width else numbers[column - width, row] > cuts[column]
        middle = _partition(orders, start, end, goes_right, spare)
        features[node], thresholds[node], children[node, 0], children[node, 1] = column, cuts[column], nodes, nodes + 1
        left, right = (slot + 1, slot) if middle - start < end - middle else (slot, slot + 1)
        waiting[left, 0], waiting[left, 1], waiting[left, 2] = nodes, start, middle
        waiting[right, 0], waiting[right, 1], waiting[right, 2] = nodes + 1, middle, end
        _tally(bits, orders[-1, waiting[slot + 1, 1] : waiting[slot + 1, 2]], y, weights, tallies[slot + 1])
        for part in range(2):
            for at in range(width):
                tallies[slot, part, at] -= tallies[slot + 1, part, at]
        slot, nodes = slot + 2, nodes + 2
    return children[:nodes], features[:nodes], thresholds[:nodes], values[:nodes]
