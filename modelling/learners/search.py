"""The paper's networks, with the architecture chosen on the training rows' own folds."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from core.progress import SILENT, Progress
from modelling.learners.paper import PaperNetworks

ARCHITECTURES = ((), (8,), (32,), (16, 8), (50, 20, 10))
TRIAL_SEEDS = 5


class SearchedNetworks(PaperNetworks):
    """Fitting replaces `hidden` by the winner, so that a model's recorded parameters name it."""

    def fit(
        self, x: np.ndarray, y: np.ndarray, groups: Sequence[str] | None = None, progress: Progress = SILENT
    ) -> Self:
        def error(hidden: Sequence[int]) -> float:
            trial = PaperNetworks(**self.get_params() | {"hidden": hidden, "seeds": min(self.seeds, TRIAL_SEEDS)})
            return float(np.square(trial.fit(x, y, groups).out_of_fold(x) - y).mean())

        self.hidden = min(ARCHITECTURES, key=error)
        return super().fit(x, y, groups, progress)
