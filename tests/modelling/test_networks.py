import numpy as np
import pytest
import torch
from sklearn.base import clone

from modelling.science.learners import networks
from modelling.science.learners.paper import PaperNetworks


def test_each_network_of_a_batch_trains_as_it_would_alone():
    """Without noise, and with equal rows in a fold, the order of the rows cannot matter."""
    random = torch.Generator().manual_seed(0)
    sizes = torch.tensor([9, 8, 3])  # three, two and one steps an epoch
    inputs, targets = (torch.rand(3, 1, width, generator=random).repeat(1, 9, 1) for width in (2, 1))
    inputs[1, 8:] = inputs[2, 3:] = 1000  # padding
    parameters = networks.glorot(6, [2, 7, 5, 1], random)
    alone = [[one[index : index + 1].clone().requires_grad_() for one in parameters] for index in range(6)]

    networks.train(parameters, inputs, targets, sizes, networks.TrainingSettings(4, 4, 0.01, 0), random)

    for index, own in enumerate(alone):
        fold, adam = index // 2, torch.optim.Adam(own, lr=0.01)
        for batch in torch.arange(sizes[fold]).split(4) * 4:
            adam.zero_grad()
            hidden = torch.relu(torch.relu(inputs[fold, batch] @ own[0] + own[1]) @ own[2] + own[3])
            torch.nn.functional.mse_loss((hidden @ own[4] + own[5])[0], targets[fold, batch]).backward()
            adam.step()
        for batched, single in zip(parameters, own, strict=True):
            torch.testing.assert_close(batched[index], single[0].detach(), atol=1e-5, rtol=1e-4)


def test_ensemble_learns_and_a_seed_repeats_it():
    x = np.random.default_rng(0).uniform(0, 50, (120, 2))
    y = 3 * x[:, 0] - 200
    learner = PaperNetworks(seeds=3).fit(x[:100], y[:100])
    assert np.abs(learner.predict(x[100:]) - y[100:]).mean() < 0.25 * y.std()
    assert learner.members(x[100:]).shape == (10, 3, 20)
    assert np.array_equal(clone(learner).fit(x[:100], y[:100]).predict(x), learner.predict(x))


def test_published_blind_error_is_reproduced(manage):
    cases = {line["case"]: line for line in manage("reproduce", "ze41", "--pool", "2d", "--seeds", "1")}
    assert float(cases["blind_rmse_fs60"]["ours"]) == pytest.approx(73, abs=3)
    assert float(cases["blind_rmse_mean"]["ours"]) == 90.9
    marked = {name: cases[f"open_blind_rmse_{name}"]["blind_labels_in_selection"] for name in ("fs60", "fs15", "fs75")}
    assert marked == {"fs60": "false", "fs15": "true", "fs75": "true"}
