"""The paper's 1,000 networks on DS60: as one batch, and one after another in a process on each core."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import nn

from benchmarks import home
from benchmarks.figures import Figure, seconds
from core.parallel import cores, parallel_map
from modelling.science import splits
from modelling.science.learners.paper import PaperNetworks
from modelling.science.validation import scores


def _one_by_one(
    x: np.ndarray, y: np.ndarray, blind: np.ndarray, seeds: int, first_seed: int
) -> tuple[np.ndarray, float]:
    """The mean prediction, and the seconds that it took."""
    torch.set_num_threads(1)
    torch.manual_seed(first_seed)
    torch.optim.Adam([torch.zeros(1, requires_grad=True)], fused=True)  # loads more of torch
    predictions, start = [], time.perf_counter()
    for training, _ in splits.pairs(splits.at_random(range(len(y)), 10, 0)):
        low, span = x[training].min(axis=0), np.ptp(x[training], axis=0)
        inputs, unseen = (torch.tensor(2 * (rows - low) / span - 1).float() for rows in (x[training], blind))
        targets = torch.tensor((y[training] - y[training].min()) / np.ptp(y[training])).float()[:, None]
        for _ in range(seeds):
            layers = [nn.Linear(*widths) for widths in ((x.shape[1], 50), (50, 20), (20, 10), (10, 1))]
            for layer in layers:
                nn.init.xavier_uniform_(layer.weight)
                nn.init.zeros_(layer.bias)
            network = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2], nn.ReLU(), layers[3])
            adam = torch.optim.Adam(network.parameters(), lr=0.01, fused=True)
            for _ in range(25):
                for batch in torch.randperm(len(inputs)).split(32):
                    adam.zero_grad()
                    noisy = inputs[batch] + 0.1 * torch.randn(len(batch), x.shape[1])
                    nn.functional.mse_loss(network(noisy), targets[batch]).backward()
                    adam.step()
            predictions.append(network(unseen).detach().numpy()[:, 0] * np.ptp(y[training]) + y[training].min())
    return np.mean(predictions, axis=0), time.perf_counter() - start


def measure() -> Iterator[Figure]:
    home.folder()
    from experiments.services import study

    rows = study.published("ze41")
    x, y = np.array([row.descriptors for row in rows]), np.array([row.ie for row in rows])
    share = partial(_one_by_one, x[:60], y[:60], x[60:], 100 // cores())
    theirs, times = zip(*parallel_map(share, range(cores())), strict=True)
    peer_s = max(times)
    ours: list[np.ndarray] = []
    our_s = seconds(lambda: ours.append(PaperNetworks().fit(x[:60], y[:60]).predict(x[60:])), 5)
    peer = "one after another in torch, on every core"
    yield Figure("1,000 networks on DS60", "seconds", our_s, peer, peer_s)
    yield Figure(
        "DS15", "RMSE", scores.score(y[60:], ours[0]).rmse, peer, scores.score(y[60:], np.mean(theirs, axis=0)).rmse
    )
