"""What the related assays say of any solution: a Gaussian process over their table of solutions × assays.

The covariance of two results is that of their solutions times that of their assays.
"""

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular

from modelling.science.learners.pooled.constants import Constants
from modelling.science.learners.pooled.likeness import Known

# In results: how much the usual value counts beside an assay's own, for a scale and for an agreement.
SCALE_PRIOR, AGREEMENT_PRIOR = 3, 4
LEAST_SHARE = 0.02


def _agreement(values: np.ndarray, strengths: np.ndarray, usual: float) -> np.ndarray:
    """The assays' correlations over the solutions that they share. Both tables have 0 where there is no result."""
    squares, shared = np.square(values).T @ (strengths > 0), strengths.T @ strengths
    measured = values.T @ values / np.sqrt(squares * squares.T + 1e-12)
    correlations = (measured * shared + usual * AGREEMENT_PRIOR) / (shared + AGREEMENT_PRIOR)
    np.fill_diagonal(correlations, 1)
    # Correlations over different solutions need not form a valid matrix.
    eigenvalues, vectors = np.linalg.eigh(correlations)
    valid = (vectors * np.maximum(eigenvalues, 0)) @ vectors.T
    return valid / np.sqrt(np.outer(valid.diagonal(), valid.diagonal()))


class Related:
    """There may be none, and every array is then empty."""

    def __init__(self, c: Constants, known: Known, among: np.ndarray, assay: np.ndarray, effects: np.ndarray) -> None:
        """`among` compares the distinct solutions. The last two are by row of `known`, and assay 0 is passed over."""
        rows = assay > 0
        self.solution, strength, effects = known.solution[rows], known.points.strength[rows], effects[rows]
        numbers, self.assay = np.unique(assay[rows], return_inverse=True)
        self.count = len(numbers)

        total = np.bincount(self.assay, strength**2, self.count)
        self.levels = np.bincount(self.assay, effects * strength, self.count) / (total + 1)
        residuals = effects - self.levels[self.assay] * strength
        pooled = (residuals @ residuals + 0.25) / (total.sum() + 1)
        squares = np.bincount(self.assay, residuals**2, self.count)
        self.scales = np.sqrt((squares + SCALE_PRIOR * pooled) / (total + SCALE_PRIOR))

        table = np.zeros((2, len(known.distinct), self.count))
        table[:, self.solution, self.assay] = residuals, strength
        agreement = _agreement(table[0], table[1], c.usual_agreement)
        unshared = np.array([c.unshared_trend, c.unshared_peculiar])[:, None, None]
        self.links = ((1 - unshared) * agreement + unshared * np.eye(self.count)) * np.outer(self.scales, self.scales)
        # An assay that agrees with no other is unlikely to resemble a new one.
        support = np.maximum((agreement.sum(axis=1) - 1) / max(self.count - 1, 1), LEAST_SHARE)
        self.shares = support / support.sum()

        covariance = np.diag(c.least_noise + c.noise * np.square(self.scales[self.assay] * strength))
        for part, link in zip(among, self.links, strict=True):
            covariance += part[self.solution][:, self.solution] * link[self.assay][:, self.assay]
        self.factor = cholesky(covariance, lower=True, overwrite_a=True, check_finite=False)
        self.duals = self.by_solution(cho_solve((self.factor, True), residuals), len(known.distinct))

    def by_solution(self, duals: np.ndarray, solutions: int) -> np.ndarray:
        """From one number for each row, those by which `parts` give each assay's effect: (2, solutions, assays)."""
        table = np.zeros((solutions, self.count))
        np.add.at(table, (self.solution, self.assay), duals)
        return table @ self.links

    def effects(self, parts: np.ndarray, strength: np.ndarray) -> np.ndarray:
        """What is expected in each assay, shaped (points, assays)."""
        return np.outer(strength, self.levels) + (parts @ self.duals).sum(axis=0)

    def explained(self, parts: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Shaped (rows, points). Its products are what the rows remove from the covariance of a weighted sum."""
        by_row = (self.links @ weights)[:, self.assay]
        across = parts[0].T[self.solution] * by_row[0][:, None] + parts[1].T[self.solution] * by_row[1][:, None]
        return solve_triangular(self.factor, across, lower=True, overwrite_b=True, check_finite=False)
