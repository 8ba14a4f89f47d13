"""What the tested compounds suggest about untested ones: a Gaussian process on descriptors that cost milliseconds.

It learns a compound's merit, −ln(share of tested compounds that serve the aim better). That scale spreads the best
compounds apart and ignores how bad the worst are, and it is the same for every aim and material.
"""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import ndtr
from scipy.stats import rankdata
from sklearn.gaussian_process.kernels import Matern

from modelling.learners import solutions

# As a share of the merits' variance.
NOISE = 0.25
# The covariance of all compounds, through their common level.
LEVEL = 1.0
# Candidates at a time, which limits the memory.
BLOCK = 2000


class Covariance:
    """The `best` recipe's, which knows magnesium's solution chemistry, plus a plain one on structure.

    Its arguments are solutions, as `solutions` defines them, at one concentration.
    """

    def __init__(self, x: np.ndarray) -> None:
        self.scales = solutions.scaling(x)
        self.strength = float(solutions.strength(x[:1])[0])
        self.structure = Matern(solutions.REACH * len(self.scales["structure_scale"]) ** 0.5, nu=1.5)
        self.variance = float(self(x[:1], x[:1])[0, 0])

    def _standard(self, x: np.ndarray) -> np.ndarray:
        centre, scale = self.scales["structure_centre"], self.scales["structure_scale"]
        return np.clip((x[:, -1 - len(centre) : -1] - centre) / scale, -solutions.FURTHEST, solutions.FURTHEST)

    def __call__(self, x: np.ndarray, other: np.ndarray) -> np.ndarray:
        chemistry = np.add(*solutions.covariance(x, other, self.scales)) / self.strength**2
        return LEVEL + chemistry + self.structure(self._standard(x), self._standard(other))


class Belief:
    """The mean and variance of each candidate's merit, in standard deviations of the tested compounds'."""

    def __init__(self, tested: np.ndarray, utility: np.ndarray, candidates: np.ndarray, covariance: Covariance) -> None:
        merit = -np.log((rankdata(-utility) - 0.5) / len(utility))
        merit = (merit - merit.mean()) / (merit.std() or 1)
        self.best_tenth = float(np.quantile(merit, 0.9))
        self.tested, self.candidates, self.covariance = tested, candidates, covariance
        self.factor = np.linalg.cholesky(covariance(tested, tested) + NOISE * np.eye(len(tested)))
        self.whitened = solve_triangular(self.factor, merit, lower=True)
        self.mean, self.variance = np.empty((2, len(candidates)))
        for start in range(0, len(candidates), BLOCK):
            rows = slice(start, start + BLOCK)
            explained = self.explained(candidates[rows])
            self.mean[rows] = self.whitened @ explained
            self.variance[rows] = covariance.variance - np.square(explained).sum(axis=0)

    def explained(self, x: np.ndarray) -> np.ndarray:
        return solve_triangular(self.factor, self.covariance(self.tested, x), lower=True, check_finite=False)

    def chance(self, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
        """Of a result that ranks with the best tenth of the tested compounds."""
        return ndtr((mean - self.best_tenth) / np.sqrt(np.maximum(variance, 0) + NOISE))


class Batch:
    """The belief about a shortlist, as it would be once the compounds picked so far had been measured."""

    def __init__(self, belief: Belief, shortlist: np.ndarray) -> None:
        self.belief, self.x = belief, belief.candidates[shortlist]
        self.mean, self.variance = belief.mean[shortlist], belief.variance[shortlist]
        self.explained = belief.explained(self.x)

    def suppose(self, at: int, shortfall: float) -> np.ndarray:
        """That it is measured, and falls short by so many standard deviations. Gives its prior correlations."""
        prior = self.belief.covariance(self.x[at : at + 1], self.x)[0]
        news = (prior - self.explained[:, at] @ self.explained) / np.sqrt(self.variance[at] + NOISE)
        self.mean, self.variance = self.mean - shortfall * news, self.variance - np.square(news)
        self.explained = np.vstack([self.explained, news])
        return (prior - LEVEL) / (self.belief.covariance.variance - LEVEL)
