"""The paper's networks on ordered classes, from strong accelerator to strong inhibitor."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from modelling.science.learners.paper import PaperNetworks

# In % IE, between strong accelerator, accelerator, neutral, inhibitor and strong inhibitor.
BOUNDS = np.array([-100.0, -20.0, 20.0, 50.0])
# A network's one output is a place on the scale of the classes, so P(class > k) can only fall as k rises.
CUTS = np.arange(len(BOUNDS)) - (len(BOUNDS) - 1) / 2


class OrdinalNetworks(PaperNetworks):
    """The loss is the cross-entropy at every bound, so a miss costs more with each class that it crosses.

    The prediction is the mean result of each class, weighted by its probability.
    """

    def members(self, x: np.ndarray) -> np.ndarray:
        means = self.arrays_["class_means"]
        return means[0] + expit(self._outputs(x) - CUTS) @ np.diff(means)

    def _targets(self, x: np.ndarray, y: np.ndarray, training: Sequence[np.ndarray]) -> np.ndarray:
        classes = np.digitize(y, BOUNDS)
        # An empty class stands at its bound, or as near to it as any result came.
        stand_ins = np.clip([BOUNDS[0], *BOUNDS], y.min(), y.max())
        means = [y[classes == k].mean() if k in classes else value for k, value in enumerate(stand_ins)]
        self.arrays_["class_means"] = np.array(means)
        return np.tile(classes[:, None], (len(training), 1, 1))

    def _loss(self, outputs: Any, targets: Any) -> Any:
        import torch

        above = (targets > torch.arange(len(CUTS))).float()
        logits = outputs - torch.tensor(CUTS, dtype=torch.float32)
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, above, reduction="none").sum(-1)
