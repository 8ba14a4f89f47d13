"""The paper's ensemble of small networks."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from core.progress import SILENT, Progress
from modelling.validation import splits

PREDICTION_BLOCK = 64


class PaperNetworks(RegressorMixin, BaseEstimator):
    """`seeds` networks on each of `folds` folds. Each fold scales its inputs to [−1, 1] and its target to [0, 1]."""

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

    def fit(
        self, x: np.ndarray, y: np.ndarray, groups: Sequence[str] | None = None, progress: Progress = SILENT
    ) -> Self:
        import torch
        from torch.nn.utils.rnn import pad_sequence

        from modelling.learners import networks

        self.assignment_ = splits.at_random(range(len(y)) if groups is None else groups, self.folds, self.seed)
        training = [rows for rows, _ in splits.pairs(self.assignment_)]
        x_low, x_span = _ranges([x[rows] for rows in training])
        y_low, y_span = _ranges([y[rows, None] for rows in training])
        inputs, targets = 2 * (x - x_low) / x_span - 1, (y[:, None] - y_low) / y_span

        def padded(scaled: np.ndarray) -> torch.Tensor:
            folds = [torch.tensor(fold[rows], dtype=torch.float32) for fold, rows in zip(scaled, training, strict=True)]
            return pad_sequence(folds, batch_first=True)

        random = torch.Generator().manual_seed(self.seed)
        parameters = networks.glorot(len(training) * self.seeds, [x.shape[1], *self.hidden, 1], random)
        schedule = networks.Schedule(self.epochs, self.batch_size, self.learning_rate, self.input_noise)
        sizes = torch.tensor([len(rows) for rows in training])
        networks.train(parameters, padded(inputs), padded(targets), sizes, schedule, random, progress=progress)
        self.arrays_ = {"x_low": x_low, "x_span": x_span, "y_low": y_low, "y_span": y_span}
        self.arrays_ |= {f"parameter_{index}": one.numpy() for index, one in enumerate(parameters)}
        return self

    def restore(self, arrays: Mapping[str, np.ndarray]) -> Self:
        self.arrays_ = dict(arrays)
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        blocks = np.array_split(x, len(x) // PREDICTION_BLOCK + 1)
        return np.concatenate([self.members(block).mean(axis=(0, 1)) for block in blocks])

    def members(self, x: np.ndarray) -> np.ndarray:
        """Every network's prediction, shaped (folds, seeds, rows). In numpy, since torch takes seconds to load."""
        arrays = self.arrays_
        folds = len(arrays["x_low"])
        values = (2 * (x - arrays["x_low"]) / arrays["x_span"] - 1)[:, None]
        for layer in range(len(self.hidden) + 1):
            weights, biases = (arrays[f"parameter_{2 * layer + part}"] for part in (0, 1))
            values = np.maximum(values, 0, out=values) if layer else values
            values = values @ weights.reshape(folds, -1, *weights.shape[1:])
            values += biases.reshape(folds, -1, *biases.shape[1:])
        return values[..., 0] * arrays["y_span"] + arrays["y_low"]


def _ranges(folds: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    low = np.array([fold.min(axis=0, keepdims=True) for fold in folds])
    span = np.array([np.ptp(fold, axis=0, keepdims=True) for fold in folds])
    return low, np.where(span > 0, span, 1)
