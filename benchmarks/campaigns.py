"""The rules of a replayed campaign, which Eudio and its peers all follow. It needs only NumPy."""

from collections.abc import Callable, Sequence
from math import ceil

import numpy as np

EACH_ROUND = 5


def experiments(ie: np.ndarray, first: int, seed: int, choose: Callable[[list[int]], Sequence[int]]) -> int:
    """Until half of the best tenth is found. The first, which are random, count, and so does all of the last round."""
    best = ie >= np.sort(ie)[-round(len(ie) / 10)]
    tested = np.random.default_rng(seed).permutation(len(ie))[:first].tolist()
    while best[tested].sum() < ceil(best.sum() / 2):
        if not len(picks := choose(tested)):  # only compounds that the strategy cannot take are left
            return len(ie)
        tested = [*tested, *picks]
    return len(tested)
