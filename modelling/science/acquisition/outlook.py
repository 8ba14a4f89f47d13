"""What the fitted processes expect of each candidate, and how that would change as candidates are measured."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, ndtr

from modelling.science.acquisition.aims import Aim
from modelling.science.learners.pooled.learner import PooledProcess
from modelling.science.learners.solutions import Solutions

BEST_SHARE = 0.1
# With fewer results of its own, an assay's best tenth is judged by what is predicted for the related assays' solutions.
FEWEST_TO_RANK = 10
# How near to a target is near enough, on the model's scale. Around an efficiency of 0 that is 15 points.
TARGET_BAND = 0.15


@dataclass(frozen=True)
class Goal:
    """One assay's part in an aim. `solutions` are the candidates, under that assay's conditions."""

    process: PooledProcess
    aim: Aim
    solutions: Solutions


class Outlook:
    """For all candidates: the mean and variance of the effect that a result would show."""

    def __init__(self, goal: Goal) -> None:
        self.goal, process = goal, goal.process
        self.mean, self.variance = process.mean_and_variance(goal.solutions)
        if goal.aim.kind == "target":
            self.bar = float(process.effects_of(np.array(goal.aim.target)))
            return
        rows = process.rows
        effects = process.arrays_["effects"][rows.assay == 0]
        if len(effects) < FEWEST_TO_RANK:
            effects = process.mean_and_variance(rows)[0]
        self.bar = float(np.quantile(goal.aim.direction * effects, 1 - BEST_SHARE))

    def log_chance(self, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
        """Of a result that ranks with the best tenth, or lies near the target."""
        spread, aim = np.sqrt(variance), self.goal.aim
        if aim.kind != "target":
            return log_ndtr((aim.direction * mean - self.bar) / spread)
        gap = np.abs(mean - self.bar)
        return np.log(ndtr((TARGET_BAND - gap) / spread) - ndtr((-TARGET_BAND - gap) / spread) + 1e-300)


class Shortlist:
    """The outlook for some candidates, as it would be once those picked so far had given the expected results."""

    def __init__(self, outlook: Outlook, rows: np.ndarray) -> None:
        self.outlook, self.process = outlook, outlook.goal.process
        found = self.process.effects(outlook.goal.solutions[rows])
        self.mean, self.variance, self.noise, self.located = found.mean, found.variance, found.noise, found.located
        self.news = np.zeros((0, len(rows)))
        # The covariance of the related assays' weights with each candidate's effect, as far as the picks leave it.
        self.with_weights = self.process.posterior.prior.weight_covariance @ self.located.elsewhere

    @property
    def log_chance(self) -> np.ndarray:
        return self.outlook.log_chance(self.mean, self.variance + self.noise)

    @property
    def on_weights(self) -> np.ndarray:
        """How much of the weights' variance each result would remove. Their common scale counts for little."""
        scale = np.outer(self.process.posterior.prior.related.shares, self.with_weights.sum(axis=0))
        return np.square(self.with_weights - 0.8 * scale).sum(axis=0) / (self.variance + self.noise)

    def suppose(self, at: int) -> np.ndarray:
        """That it is measured. Gives how alike each candidate's chemistry is to its own, from 0 to 1."""
        one, scatter = self.located.only(at), np.sqrt(self.variance[at] + self.noise[at])
        news = (self.process.covariance(one, self.located)[0] - self.news[:, at] @ self.news) / scatter
        self.with_weights = self.with_weights - np.outer(self.with_weights[:, at] / scatter, news)
        self.variance = np.maximum(self.variance - np.square(news), 0)
        self.news = np.vstack([self.news, news])
        return self.process.posterior.prior.known.likeness.resemblance(one.points, self.located.points)[0]
