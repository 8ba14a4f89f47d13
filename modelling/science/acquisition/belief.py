"""What the tested compounds suggest about untested ones: a Gaussian process on descriptors that cost milliseconds.

It learns a compound's merit, −ln(share of tested compounds that serve the aim better). That scale spreads the best
compounds apart and ignores how bad the worst are, and it is the same for every aim and material.
"""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import ndtr, ndtri
from scipy.stats import rankdata

from modelling.science import kernels
from modelling.science.descriptors.solution import NAMES
from modelling.science.learners.solutions import Likeness

# All as shares of the merits' variance: the noise, the level common to all compounds, and the covariance's two parts.
NOISE, LEVEL, CHEMISTRY, STRUCTURE = 0.25, 1.0, 0.7, 1.0
# Candidates, and columns, at a time. Both limit the memory.
BLOCK, COLUMNS = 2000, 32
LIKENESS = Likeness()


def _normal_scores(x: np.ndarray) -> np.ndarray:
    """Most descriptors have a long tail, which would leave all ordinary compounds looking alike."""
    scores = ndtri((rankdata(x, axis=0) - 0.5) / len(x))
    scores = scores[:, scores.std(axis=0) > 1e-6]
    return np.clip((scores - scores.mean(axis=0)) / scores.std(axis=0), -LIKENESS.furthest, LIKENESS.furthest)


class Covariance:
    """The `best` recipe's, which knows magnesium's solution chemistry, plus a plain one on structure.

    `x` holds solutions, as `solutions` defines them, at one concentration. Everything else names its rows by number.
    """

    def __init__(self, x: np.ndarray) -> None:
        self.x, self.scales = x, LIKENESS.scaling(x)
        self.strength = float(LIKENESS.strength(x[:1])[0])
        structure = x[:, len(NAMES) : -1]
        starts = range(0, structure.shape[1], COLUMNS)
        self.scores = np.hstack([_normal_scores(structure[:, start : start + COLUMNS]) for start in starts])
        self.variance = float(self(np.arange(1), np.arange(1))[0, 0])

    def __call__(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        chemistry = np.add(*LIKENESS.covariance(self.x[rows], self.x[others], self.scales)) / self.strength**2
        apart = kernels.rms_distances(self.scores[rows], self.scores[others])
        return LEVEL + CHEMISTRY * chemistry + STRUCTURE * LIKENESS.matern(apart)


class Belief:
    """The mean and variance of each candidate's merit, in standard deviations of the tested compounds'.

    The tested compounds are the covariance's first rows, one for each utility, and the candidates are the rest.
    """

    def __init__(self, covariance: Covariance, utility: np.ndarray) -> None:
        merit = -np.log((rankdata(-utility) - 0.5) / len(utility))
        merit = (merit - merit.mean()) / (merit.std() or 1)
        self.best_tenth = float(np.quantile(merit, 0.9))
        self.covariance = covariance
        self.tested, self.candidates = np.split(np.arange(len(covariance.x)), [len(utility)])
        self.factor = np.linalg.cholesky(covariance(self.tested, self.tested) + NOISE * np.eye(len(utility)))
        whitened = solve_triangular(self.factor, merit, lower=True)
        self.mean, self.variance = np.empty((2, len(self.candidates)))
        for start in range(0, len(self.candidates), BLOCK):
            block = slice(start, start + BLOCK)
            explained = self.explained(self.candidates[block])
            self.mean[block] = whitened @ explained
            self.variance[block] = covariance.variance - np.square(explained).sum(axis=0)

    def explained(self, rows: np.ndarray) -> np.ndarray:
        return solve_triangular(self.factor, self.covariance(self.tested, rows), lower=True, check_finite=False)

    def chance(self, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
        """Of a result that ranks with the best tenth of the tested compounds."""
        return ndtr((mean - self.best_tenth) / np.sqrt(np.maximum(variance, 0) + NOISE))


class Picked:
    """The belief about a shortlist, as it would be once the compounds picked so far had been measured."""

    def __init__(self, belief: Belief, shortlist: np.ndarray) -> None:
        self.covariance, self.rows = belief.covariance, belief.candidates[shortlist]
        self.mean, self.variance = belief.mean[shortlist], belief.variance[shortlist]
        self.explained = belief.explained(self.rows)

    def suppose(self, at: int) -> np.ndarray:
        """That it is measured, with the result that is expected. Gives its prior correlations."""
        prior = self.covariance(self.rows[at : at + 1], self.rows)[0]
        news = (prior - self.explained[:, at] @ self.explained) / np.sqrt(self.variance[at] + NOISE)
        self.variance = self.variance - np.square(news)
        self.explained = np.vstack([self.explained, news])
        return (prior - LEVEL) / (self.covariance.variance - LEVEL)
