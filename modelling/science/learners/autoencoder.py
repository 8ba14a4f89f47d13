"""Marks the compounds whose descriptors fit no pattern of the others. It never sees a result."""

from collections.abc import Sequence

import numpy as np

from modelling.science.learners.paper import PaperNetworks


class Autoencoder(PaperNetworks):
    def members(self, x: np.ndarray) -> np.ndarray:
        """The mean squared error of each network's reconstruction."""
        return np.square(self._outputs(x) - self._inputs(x)[:, None]).mean(axis=-1)

    def _targets(self, x: np.ndarray, y: np.ndarray, training: Sequence[np.ndarray]) -> np.ndarray:
        return self._inputs(x)


def outliers(x: np.ndarray, groups: Sequence[str], seed: int) -> np.ndarray:
    """Whether networks that never saw a row rebuild it so badly that it lies beyond Tukey's upper fence."""
    waist = int(np.clip(x.shape[1] // 2, 1, 6))
    coder = Autoencoder((16, waist, 16), epochs=60, batch_size=max(32, len(x) // 3), folds=5, seeds=4, seed=seed)
    errors = np.sqrt(coder.fit(x, np.zeros(len(x)), groups).out_of_fold(x))
    lower, upper = np.quantile(errors, [0.25, 0.75])
    return errors > upper + 1.5 * (upper - lower)
