"""A Gaussian process over reactions and conditions, blended with trees on the state of the reaction centre.

The covariance of two results is Σ w(c, s) · C(c) · S(s), over three ways C to compare conditions and seven ways S to
compare reactions. So the training rows decide, by their likelihood, how far reactions share the effect of a solvent or
of temperature, and whether substrate and reagent add up.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from core.progress import Progress
from modelling.science import kernels, threads
from modelling.science.descriptors.reaction_centre import COUNTS, STATE
from modelling.science.learners import trees
from modelling.science.learners.estimator import Estimator

STRUCTURE, CONDITIONS = slice(STATE.stop), slice(STATE.stop, None)
# The process needs memory by the square of its rows, and its weights many fits. Beyond these, each takes a sample.
MOST_ROWS, MOST_ROWS_FOR_WEIGHTS = 6000, 700
ROWS_WORTH_THREADS = 2500
# The weights start from these shares of the variance: structure alone, with solvent, with temperature; and noise.
FIRST_SHARES, FIRST_NOISE, LEAST_NOISE = (1, 0.15, 0.15), 0.02, 0.001
PRIOR_SD_OF_LOG_WEIGHT, STEPS = 2.0, 25
# How far apart two solvents may be on each scale and still be alike: five standard deviations of the standard solvents,
# and about twice that for the first seven scales, which restate the refractive index and the permittivity.
SOLVENT_LENGTHS = (
    *(0.33914970, 0.21148939, 2.63401460, 1.78121029, 1.06763561, 2.36672393, 0.22145243),
    *(2.03508166, 1.52727817, 1.35232886, 0.62861318, 1.42658842, 1.27738269),
)

Arrays = Mapping[str, np.ndarray]


class ReactionBlend(Estimator):
    """A row is one of the pool `cgr_centre`.

    One that lies more than `outlier` standard deviations from what the others say is given as much more noise.
    """

    def __init__(
        self,
        trees: int = 200,
        seed: int = 0,
        trees_share: float = 0.3,
        solvent_lengths: Sequence[float] = SOLVENT_LENGTHS,
        room_k: float = 298.15,
        unit_of_inverse_k: float = 0.0005,
        outlier: float = 2.0,
    ) -> None:
        self.trees = trees
        self.seed = seed
        self.trees_share = trees_share
        self.solvent_lengths = solvent_lengths
        self.room_k = room_k
        self.unit_of_inverse_k = unit_of_inverse_k
        self.outlier = outlier

    def _fit(self, x: np.ndarray, y: np.ndarray, groups: Sequence[str] | None, progress: Progress) -> None:
        self.arrays_ = trees.grow(x[:, STATE.start :], y, self.trees, self.seed, smallest_leaf=1)
        progress(0.3)
        # In an order that keeps a structure's rows together, since they are what shows the effect of conditions.
        structure = _distinct(x)[1]
        order = np.argsort(np.random.default_rng(self.seed).permutation(len(y))[structure], kind="stable")[:MOST_ROWS]
        x, level, unit = x[order], y.mean(), y.std() or 1
        residual = (y[order] - level) / unit
        known, structure = _distinct(x)
        self.arrays_ |= {
            "known": known,
            "structure": structure,
            "conditions": x[:, CONDITIONS],
            "state_mean": x[:, STATE].mean(axis=0, dtype=float),
            "state_sd": x[:, STATE].std(axis=0, dtype=float),
            "level": np.array([level]),
        }
        with threads.blas(small=True):
            few = slice(MOST_ROWS_FOR_WEIGHTS)
            weights, noise = _likeliest(x[few], residual[few], self.arrays_, self._by_conditions)
        self.arrays_["weights"] = weights
        with threads.blas(small=len(y) < ROWS_WORTH_THREADS):
            self.arrays_["duals"] = unit * _robust_duals(self._covariance(x), noise, residual, self.outlier)

    def members(self, x: np.ndarray) -> np.ndarray:
        """Each tree, blended with the process."""
        with threads.blas(small=True):
            smooth = self.arrays_["level"] + self._covariance(x) @ self.arrays_["duals"]
        return (1 - self.trees_share) * smooth + self.trees_share * trees.predictions(self.arrays_, x[:, STATE.start :])

    def _by_conditions(self, ours: np.ndarray, theirs: np.ndarray) -> Iterator[np.ndarray]:
        """A constant, the likeness of the solvents, and a line in 1/T, as Arrhenius and van 't Hoff have it."""
        yield np.ones((len(ours), len(theirs)))
        lengths = np.array(self.solvent_lengths)
        yield kernels.matern(cdist(ours[:, 1:-1] / lengths, theirs[:, 1:-1] / lengths))
        one, other = ((part[:, 0].astype(float) - 1 / self.room_k) / self.unit_of_inverse_k for part in (ours, theirs))
        yield np.outer(one, other)

    def _covariance(self, x: np.ndarray) -> np.ndarray:
        """Of these rows with the training rows."""
        arrays, (ours, structure) = self.arrays_, _distinct(x)
        weighted = np.zeros((len(FIRST_SHARES), len(ours), len(arrays["known"])))
        for weights, alike in zip(arrays["weights"].T, _by_structure(ours, arrays["known"], arrays), strict=True):
            weighted += weights[:, None, None] * alike
        total = np.zeros((len(x), len(arrays["structure"])))
        for start in range(0, len(x), self.block):
            rows = slice(start, start + self.block)
            conditions = self._by_conditions(x[rows, CONDITIONS], arrays["conditions"])
            for part, alike in zip(weighted, conditions, strict=True):
                total[rows] += alike * part[structure[rows]][:, arrays["structure"]]
        return total


def _distinct(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different structures, and which of them each row has."""
    first, structure = kernels.distinct_rows(x[:, STRUCTURE])
    return x[first, STRUCTURE], structure


def _by_structure(ours: np.ndarray, theirs: np.ndarray, arrays: Arrays) -> Iterator[np.ndarray]:
    """A constant, Tanimoto on the roots of each kind of count, and the likeness of the centres' states."""
    yield np.ones((len(ours), len(theirs)))
    for columns in COUNTS:
        one, other = (
            np.sign(part) * np.sqrt(np.abs(part), dtype=float) for part in (ours[:, columns], theirs[:, columns])
        )
        shared = one @ other.T
        yield (shared + 1e-9) / (np.square(one).sum(axis=1)[:, None] + np.square(other).sum(axis=1) - shared + 1e-9)
    varying = arrays["state_sd"] > 1e-6
    mean, sd = arrays["state_mean"][varying], arrays["state_sd"][varying]
    one, other = (np.clip((part[:, STATE][:, varying] - mean) / sd, -4, 4) for part in (ours, theirs))
    yield kernels.matern(kernels.rms_distances(one, other))


def _likeliest(
    x: np.ndarray, y: np.ndarray, arrays: Arrays, by_conditions: Callable[..., Iterator[np.ndarray]]
) -> tuple[np.ndarray, float]:
    """The weights w(c, s) and the noise. The gradient of −ln p(y) by the covariance K is (K⁻¹ − K⁻¹y yᵀK⁻¹) / 2."""
    known, structure = _distinct(x)
    lower = np.tril_indices(len(y))
    pairs = structure[lower[0]], structure[lower[1]]
    structures = np.array([alike[pairs] for alike in _by_structure(known, known, arrays)])
    conditions = np.array([alike[lower] for alike in by_conditions(x[:, CONDITIONS], x[:, CONDITIONS])])
    shares = np.where(lower[0] == lower[1], 0.5, 1)
    start = np.log([*np.repeat(FIRST_SHARES, len(structures)) / len(structures), FIRST_NOISE])

    def cost(logs: np.ndarray) -> tuple[float, np.ndarray]:
        weights, covariance = np.exp(logs), np.zeros((len(y), len(y)))
        covariance[lower] = (weights[:-1].reshape(len(conditions), -1) @ structures * conditions).sum(axis=0)
        covariance[np.diag_indices(len(y))] += weights[-1] + LEAST_NOISE
        root = cholesky(covariance, lower=True, check_finite=False)
        duals = cho_solve((root, True), y, check_finite=False)
        slope = lapack.dpotri(root, lower=1)[0] - np.outer(duals, duals)
        gradient = np.append((conditions * (slope[lower] * shares)) @ structures.T, slope.trace() / 2)
        away = (logs - start) / PRIOR_SD_OF_LOG_WEIGHT
        value = (y @ duals + away @ away) / 2 + np.log(root.diagonal()).sum()
        return value, gradient * weights + away / PRIOR_SD_OF_LOG_WEIGHT

    bounds = np.c_[start - 7, start + 4]
    found = np.exp(minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": STEPS}).x)
    return found[:-1].reshape(len(conditions), -1), float(found[-1] + LEAST_NOISE)


def _robust_duals(covariance: np.ndarray, noise: float, y: np.ndarray, outlier: float) -> np.ndarray:
    """K⁻¹y, once the rows that contradict the others count less. A row's left-out error is (K⁻¹y)ᵢ / (K⁻¹)ᵢᵢ."""
    diagonal = np.diag_indices(len(y))
    covariance[diagonal] += noise
    inverse_root = lapack.dtrtri(cholesky(covariance, lower=True, check_finite=False), lower=1, overwrite_c=1)[0]
    precision = np.einsum("ij,ij->j", inverse_root, inverse_root)
    surprise = np.square(inverse_root.T @ (inverse_root @ y)) / precision
    covariance[diagonal] += np.maximum(surprise / outlier**2 - 1, 0) / precision
    return cho_solve((cholesky(covariance, lower=True, check_finite=False), True), y, check_finite=False)
