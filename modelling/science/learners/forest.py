"""The tutorial's random forest."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from core.parallel import cores
from core.progress import Progress
from modelling.science.learners import trees
from modelling.science.learners.estimator import Estimator


class RandomForest(Estimator):
    """As scikit-learn's by default: whole trees on bootstrap samples, with every feature tried at every split."""

    def __init__(self, trees: int = 500, seed: int = 0) -> None:
        self.trees = trees
        self.seed = seed

    def _fit(self, x: np.ndarray, y: np.ndarray, groups: Sequence[str] | None, progress: Progress) -> None:
        from modelling.science.learners import bit_trees

        table = bit_trees.Columns.of(x)

        def grow(random: np.random.Generator) -> trees.Tree:
            return table.grow(y, np.bincount(random.integers(len(y), size=len(y)), minlength=len(y)), random)

        with ThreadPoolExecutor(cores()) as pool:
            self.arrays_ = trees.joined(list(pool.map(grow, np.random.default_rng(self.seed).spawn(self.trees))))

    def members(self, x: np.ndarray) -> np.ndarray:
        return trees.predictions(self.arrays_, x)
