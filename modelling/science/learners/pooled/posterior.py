"""An assay's effect as a weighted sum of the related assays' effects and a part of its own, given its results.

Neither the weights nor the related effects are known exactly. Their product is taken as linear around the weights that
fit best, which leaves a Gaussian process.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.special import softmax

from modelling.science.learners.pooled.constants import Constants
from modelling.science.learners.pooled.likeness import Known, Points
from modelling.science.learners.pooled.related import Related

# How far the related assays may be trusted, with the prior chance of each step. With 0 they play no part.
TRUSTS = {1.0: 0.8, 0.5: 0.12, 0.0: 0.08}
# The usual size of an assay's own part: as a share of the related assays' scale, and without them.
OWN_SHARE, OWN_ALONE = 0.3, 0.7
# The sizes that are tried: in standard deviations of their logarithm, and that deviation.
STEPS, OWN_DOUBT = np.linspace(-3, 3, 9), 0.6
# Rows from which these few numbers are estimated.
MOST_TO_ESTIMATE = 300


@dataclass(frozen=True)
class Resemblance:
    """How an assay stands to the related ones."""

    trust: float
    weights: np.ndarray
    own_scale: float


@dataclass(frozen=True)
class Located:
    """Points with all that their covariances need. Each array's last axis runs over the points."""

    points: Points
    # The effect that is expected in each related assay.
    elsewhere: np.ndarray
    # What the related assays' rows explain, and once known, what the assay's own do.
    explained: np.ndarray

    def only(self, at: int) -> "Located":
        return Located(self.points[at : at + 1], self.elsewhere[:, at : at + 1], self.explained[:, at : at + 1])


class Prior:
    """Before the assay's own results."""

    def __init__(self, c: Constants, known: Known, related: Related, resemblance: Resemblance) -> None:
        self.c, self.known, self.related, self.resemblance = c, known, related, resemblance
        trust, weights, own = resemblance.trust, resemblance.weights, resemblance.own_scale**2
        shares = related.shares
        # Even an assay that agrees with no other may turn out to be the one that this resembles.
        chances = 0.8 * shares + 0.2 / max(related.count, 1)
        unequal = np.diag(chances) - np.outer(chances, chances)
        self.usual_weights = trust * shares
        self.weight_covariance = trust * (c.unequal_weights * unequal + c.unknown_scale * np.outer(shares, shares))
        # Beside related assays, what is left to an assay's own part is less of a trend, and more often noise.
        self.amounts = related.links @ weights @ weights + own * np.array([1 - 0.6 * trust, 1])
        self.noise_share = own * (0.12 + 0.18 * trust)
        self.level = 0.05 + 0.5 * (1 - trust) if known.likeness.vanishes else 1.0

    def locate(self, points: Points, parts: np.ndarray) -> Located:
        elsewhere = self.related.effects(parts, points.strength).T
        return Located(points, elsewhere, self.related.explained(parts, self.resemblance.weights))

    def covariance(self, one: Located, other: Located, parts: np.ndarray) -> np.ndarray:
        """`parts` compares the two. What both have as `explained` is taken off."""
        by_weights = one.elsewhere.T @ self.weight_covariance @ other.elsewhere
        level = self.level * np.outer(one.points.strength, other.points.strength)
        return np.tensordot(self.amounts, parts, 1) + by_weights + level - one.explained.T @ other.explained

    def variance(self, at: Located) -> np.ndarray:
        by_weights = ((self.weight_covariance @ at.elsewhere) * at.elsewhere).sum(axis=0)
        whole = self.amounts @ self.known.likeness.variances(at.points) + self.level * at.points.strength**2
        return np.maximum(whole + by_weights - np.einsum("ij,ij->j", at.explained, at.explained), 0)

    def noise(self, points: Points) -> np.ndarray:
        return self.c.least_noise + self.noise_share * points.strength**2


class Posterior:
    def __init__(self, prior: Prior, own: Located, solution: np.ndarray, among: np.ndarray, effects: np.ndarray):
        """For each of the assay's rows: its place among the distinct solutions, which `among` compares."""
        self.prior, self.own, self.solution = prior, own, solution
        covariance = prior.covariance(own, own, among[:, solution][:, :, solution]) + np.diag(prior.noise(own.points))
        self.factor = cholesky(covariance, lower=True, overwrite_a=True, check_finite=False)
        gaps = effects - prior.usual_weights @ own.elsewhere
        self.duals = cho_solve((self.factor, True), gaps, check_finite=False)
        self.log_likelihood = float(-gaps @ self.duals / 2 - np.log(self.factor.diagonal()).sum())
        self.weights = prior.usual_weights + prior.weight_covariance @ own.elsewhere @ self.duals

    def linear_form(self) -> tuple[float, np.ndarray]:
        """The mean effect is the first times the strength, plus `Known.parts` times the second."""
        prior, related, count = self.prior, self.prior.related, len(self.prior.known.distinct)
        through_rows = solve_triangular(related.factor, self.own.explained @ self.duals, lower=True, trans="T")
        by_solution = (
            related.duals @ self.weights - related.by_solution(through_rows, count) @ prior.resemblance.weights
        )
        by_solution += np.outer(prior.amounts, np.bincount(self.solution, self.duals, count))
        return related.levels @ self.weights + prior.level * self.own.points.strength @ self.duals, by_solution

    def locate(self, points: Points, parts: np.ndarray) -> Located:
        """Between points that are located here, the prior's `covariance` and `variance` are the posterior's."""
        at = self.prior.locate(points, parts)
        across = self.prior.covariance(at, self.own, parts[:, :, self.solution]).T
        by_own = solve_triangular(self.factor, across, lower=True, overwrite_b=True, check_finite=False)
        return replace(at, explained=np.vstack([at.explained, by_own]))


class Evidence:
    """The assay's own rows, from which its resemblance is estimated and its posterior follows."""

    def __init__(self, c: Constants, known: Known, assay: np.ndarray, effects: np.ndarray) -> None:
        self.c, self.known, self.among = c, known, known.parts(known.distinct)
        self.related = Related(c, known, self.among, assay, effects)
        self.rows, self.effects = np.flatnonzero(assay == 0), effects

    def posteriors(self, rows: np.ndarray, trust: float, weights: np.ndarray, scales: np.ndarray) -> list[Posterior]:
        priors = [Prior(self.c, self.known, self.related, Resemblance(trust, weights, scale)) for scale in scales]
        solution = self.known.solution[rows]
        own = priors[0].locate(self.known.points[rows], self.among[:, solution])
        return [Posterior(prior, own, solution, self.among, self.effects[rows]) for prior in priors]

    def resemblance(self) -> Resemblance:
        """The mean over a grid of trusts and sizes of the own part, weighted by how well each explains the rows."""
        rows, related = self.rows[:: len(self.rows) // MOST_TO_ESTIMATE + 1], self.related
        scale = float(np.sqrt(related.shares @ related.scales**2))
        tried, chances = [], []
        for trust, chance in (TRUSTS if related.count else {0.0: 1.0}).items():
            usual = trust * OWN_SHARE * scale + (1 - trust) * OWN_ALONE
            (first,) = self.posteriors(rows, trust, trust * related.shares, np.array([usual]))
            tried += self.posteriors(rows, trust, first.weights, usual * np.exp(OWN_DOUBT * STEPS))
            chances += list(np.log(chance) - STEPS**2 / 2)
        shares = softmax(np.add(chances, [one.log_likelihood for one in tried]))
        return Resemblance(
            trust=float(shares @ [one.prior.resemblance.trust for one in tried]),
            weights=shares @ np.array([one.weights for one in tried]),
            own_scale=float(np.exp(shares @ np.log([one.prior.resemblance.own_scale for one in tried]))),
        )
