"""Trains many small networks at once: every weight matrix has a leading axis with one entry for each network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor

from core.progress import SILENT, Progress

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8


@dataclass(frozen=True)
class TrainingSettings:
    epochs: int = 25
    batch_size: int = 32
    learning_rate: float = 0.01
    input_noise: float = 0.1


def squared_error(outputs: Tensor, targets: Tensor) -> Tensor:
    return (outputs - targets).square().mean(-1)


def glorot(count: int, widths: Sequence[int], random: torch.Generator) -> list[Tensor]:
    """Weights uniform within ±√(6 / (fan-in + fan-out)) and biases of zero, in turn for each layer."""
    parameters = []
    for fan_in, fan_out in pairwise(widths):
        limit = (6 / (fan_in + fan_out)) ** 0.5
        parameters.append(torch.empty(count, fan_in, fan_out).uniform_(-limit, limit, generator=random))
        parameters.append(torch.zeros(count, 1, fan_out))
    return parameters


def forward(parameters: Sequence[Tensor], inputs: Tensor) -> Tensor:
    for layer in range(0, len(parameters), 2):
        inputs = torch.baddbmm(parameters[layer + 1], inputs.relu_() if layer else inputs, parameters[layer])
    return inputs


def train(
    parameters: list[Tensor],
    inputs: Tensor,
    targets: Tensor,
    sizes: Tensor,
    schedule: TrainingSettings,
    random: torch.Generator,
    loss: Callable[[Tensor, Tensor], Tensor] = squared_error,
    progress: Progress = SILENT,
) -> None:
    """Adam, in place. Each network shuffles, draws its noise and steps just as it would alone.

    `inputs` and `targets` are (folds, rows, columns), padded at the end to the largest of the folds' `sizes`. The
    networks are shared evenly among the folds, in order. `loss` gives a value for each network and row.
    """
    count, rows = len(parameters[0]), inputs.shape[1]
    fold = torch.arange(len(sizes)).repeat_interleave(count // len(sizes))[:, None]
    is_real = torch.arange(rows) < sizes[fold]
    moments = [(torch.zeros_like(one), torch.zeros_like(one)) for one in parameters]
    steps = torch.zeros(count, 1, 1)
    for one in parameters:
        one.requires_grad_()
    for epoch in range(schedule.epochs):
        order = (torch.rand(count, rows, generator=random) + ~is_real * 2).argsort()
        for start in range(0, rows, schedule.batch_size):
            taken, real = (both[:, start : start + schedule.batch_size] for both in (order, is_real))
            batch = inputs[fold, taken]
            batch += schedule.input_noise * torch.randn(batch.shape, generator=random)
            shares = real / real.sum(1, keepdim=True).clamp(min=1)
            total = (loss(forward(parameters, batch), targets[fold, taken]) * shares).sum()
            gradients = torch.autograd.grad(total, parameters)
            # A smaller fold may have run out of rows, and then its networks sit this step out.
            stepping = real[:, :1, None].float()
            steps += stepping
            with torch.no_grad():
                _adam(parameters, gradients, moments, steps, stepping, schedule.learning_rate)
        progress((epoch + 1) / schedule.epochs)
    for one in parameters:
        one.requires_grad_(False)


def _adam(
    parameters: Sequence[Tensor],
    gradients: Sequence[Tensor],
    moments: Sequence[tuple[Tensor, Tensor]],
    steps: Tensor,
    stepping: Tensor,
    learning_rate: float,
) -> None:
    """torch.optim.Adam keeps one step count for a whole tensor, where each network needs its own."""
    unbias = (1 - BETA_2**steps).sqrt()
    inverse_rate = (1 - BETA_1**steps) / (learning_rate * unbias * stepping)
    for parameter, gradient, (mean, square) in zip(parameters, gradients, moments, strict=True):
        mean.lerp_(gradient, (1 - BETA_1) * stepping)
        square.lerp_(gradient.square_(), (1 - BETA_2) * stepping)
        # The floor keeps a dead unit's zeros off the processor's slow path for square roots.
        scale = torch.clamp(square, min=1e-30, out=gradient).sqrt_().add_(EPSILON * unbias).mul_(inverse_rate)
        parameter.addcdiv_(mean, scale, value=-1)
