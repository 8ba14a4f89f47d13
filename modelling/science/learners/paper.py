"""The paper's ensemble of small networks."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.progress import Progress
from modelling.science import splits, threads
from modelling.science.learners.estimator import Estimator

NETWORKS_WORTH_THREADS = 500


class PaperNetworks(Estimator):
    """`seeds` networks on each of `folds` folds. Each fold scales its inputs to [−1, 1] and its target to [0, 1]."""

    block = 64
    fewest_rows = 2

    def __init__(
        self,
        hidden: Sequence[int] = (50, 20, 10),
        input_noise: float = 0.1,
        epochs: int = 25,
        learning_rate: float = 0.01,
        batch_size: int = 32,
        folds: int = 10,
        seeds: int = 100,
        seed: int = 0,
    ) -> None:
        self.hidden = hidden
        self.input_noise = input_noise
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.folds = folds
        self.seeds = seeds
        self.seed = seed

    def _fit(self, x: np.ndarray, y: np.ndarray, groups: Sequence[str] | None, progress: Progress) -> None:
        import torch
        from torch.nn.utils.rnn import pad_sequence

        from modelling.science.learners import networks

        self.assignment_ = splits.at_random(range(len(y)) if groups is None else groups, self.folds, self.seed)
        training = [rows for rows, _ in splits.pairs(self.assignment_)]
        x_low, x_span = _ranges([x[rows] for rows in training])
        self.arrays_ = {"x_low": x_low, "x_span": x_span}
        inputs, targets = self._inputs(x), self._targets(x, y, training)

        def padded(scaled: np.ndarray) -> torch.Tensor:
            folds = [torch.tensor(fold[rows], dtype=torch.float32) for fold, rows in zip(scaled, training, strict=True)]
            return pad_sequence(folds, batch_first=True)

        random = torch.Generator().manual_seed(self.seed)
        widths = [x.shape[1], *self._hidden_layers(x, y, groups), targets.shape[-1]]
        parameters = networks.glorot(len(training) * self.seeds, widths, random)
        schedule = networks.TrainingSettings(self.epochs, self.batch_size, self.learning_rate, self.input_noise)
        sizes = torch.tensor([len(rows) for rows in training])
        with threads.torch_threads(small=len(parameters[0]) < NETWORKS_WORTH_THREADS):
            networks.train(parameters, padded(inputs), padded(targets), sizes, schedule, random, self._loss, progress)
        self.arrays_ |= {f"parameter_{index}": one.numpy() for index, one in enumerate(parameters)}

    def members(self, x: np.ndarray) -> np.ndarray:
        """Every network's prediction, shaped (folds, seeds, rows)."""
        return self._outputs(x)[..., 0] * self.arrays_["y_span"] + self.arrays_["y_low"]

    def out_of_fold(self, x: np.ndarray) -> np.ndarray:
        """For the rows that it was fitted on: each from the networks that did not see it."""
        blocks = np.array_split(x, len(x) // self.block + 1)
        by_fold = np.concatenate([self.members(block).mean(axis=1) for block in blocks], axis=1)
        return by_fold[self.assignment_, np.arange(len(x))]

    def _hidden_layers(self, x: np.ndarray, y: np.ndarray, groups: Sequence[str] | None) -> Sequence[int]:
        return self.hidden

    def _inputs(self, x: np.ndarray) -> np.ndarray:
        return 2 * (x - self.arrays_["x_low"]) / self.arrays_["x_span"] - 1

    def _targets(self, x: np.ndarray, y: np.ndarray, training: Sequence[np.ndarray]) -> np.ndarray:
        """Shaped (folds, rows, outputs)."""
        low, span = _ranges([y[rows, None] for rows in training])
        self.arrays_ |= {"y_low": low, "y_span": span}
        return (y[:, None] - low) / span

    def _loss(self, outputs: Any, targets: Any) -> Any:
        from modelling.science.learners import networks

        return networks.squared_error(outputs, targets)

    def _outputs(self, x: np.ndarray) -> np.ndarray:
        """Shaped (folds, seeds, rows, outputs). In numpy, since torch takes seconds to load."""
        values = self._inputs(x)[:, None]
        for layer in range(sum(name.startswith("parameter_") for name in self.arrays_) // 2):
            weights, biases = (self.arrays_[f"parameter_{2 * layer + part}"] for part in (0, 1))
            values = np.maximum(values, 0, out=values) if layer else values
            values = values @ weights.reshape(len(values), -1, *weights.shape[1:])
            values += biases.reshape(len(values), -1, *biases.shape[1:])
        return values


def _ranges(folds: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    low = np.array([fold.min(axis=0, keepdims=True) for fold in folds])
    span = np.array([np.ptp(fold, axis=0, keepdims=True) for fold in folds])
    return low, np.where(span > 0, span, 1)
