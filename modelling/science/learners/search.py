"""The paper's networks, with the architecture chosen on the training rows' own folds."""

from collections.abc import Sequence

import numpy as np

from modelling.science.learners.paper import PaperNetworks

ARCHITECTURES = ((), (8,), (32,), (16, 8), (50, 20, 10))
TRIAL_SEEDS = 5


class SearchedNetworks(PaperNetworks):
    """It takes the best of ARCHITECTURES in place of `hidden`, and names that in `hidden_`."""

    def _hidden_layers(self, x: np.ndarray, y: np.ndarray, groups: Sequence[str] | None) -> Sequence[int]:
        def error(hidden: Sequence[int]) -> float:
            trial = PaperNetworks(**self.get_params() | {"hidden": hidden, "seeds": min(self.seeds, TRIAL_SEEDS)})
            return float(np.square(trial.fit(x, y, groups).out_of_fold(x) - y).mean())

        self.hidden_ = min(ARCHITECTURES, key=error)
        return self.hidden_
