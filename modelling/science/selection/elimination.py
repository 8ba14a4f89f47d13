"""Recursive feature elimination: grow a forest, drop the least important columns, repeat."""

import numpy as np

TREES = 100
STEP = 0.1  # of the starting pool


class Elimination:
    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        from modelling.science.selection.forest import Forest  # loads numba

        self.forest = Forest(x, y)
        self.columns = x.shape[1]

    def select(self, size: int, random: np.random.Generator, stop: np.ndarray) -> np.ndarray:
        step = max(1, int(STEP * self.columns))
        pool = np.arange(self.columns)
        # Every round sees the same samples, as it does when scikit-learn clones a forest that has a seed.
        samples = self.forest.bootstrap(TREES, random)
        while len(pool) > size and not stop[0]:
            importances = self.forest.importances(pool, samples, random, stop)
            rising = np.lexsort((random.random(len(pool)), importances))
            pool = np.sort(pool[rising[min(step, len(pool) - size) :]])
        return pool
