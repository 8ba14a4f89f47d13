"""Ways to choose the next compounds. Each yields picks, the best first, for as long as more are wanted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from core.errors import Refusal

if TYPE_CHECKING:
    from modelling.science.acquisition.belief import Belief

PARENTS = 20
CHILDREN = 5
# Candidates among which a batch is put together.
SHORTLIST = 3000
# The prior correlation of near-twins, such as positional isomers.
TWINS = 0.9

AIMS = {
    "inhibitors": "inhibitors, or better values",
    "accelerators": "accelerators, or worse values",
    "target": "a target value",
}


@dataclass(frozen=True)
class Aim:
    kind: str = "inhibitors"
    target: float = 0.0
    # For an assay of another quantity than efficiency: its name, and −1 if lower is better.
    quantity: str = ""
    sign: int = 1

    @property
    def direction(self) -> int:
        return -self.sign if self.kind == "accelerators" else self.sign

    def utility(self, values: np.ndarray) -> np.ndarray:
        return -np.abs(values - self.target) if self.kind == "target" else self.direction * values

    def __str__(self) -> str:
        if self.kind == "target":
            return f"a {self.quantity} near {self.target:g}" if self.quantity else f"an IE near {self.target:g} %"
        return f"a {'high' if self.direction > 0 else 'low'} {self.quantity}" if self.quantity else self.kind


@dataclass(frozen=True)
class Pick:
    """Both numbers are places: among the candidates, and among the tested compounds."""

    candidate: int
    reason: str
    parent: int | None = None


@dataclass(frozen=True)
class Solutions:
    """Rows as `learners.solutions` defines them. NaN marks a compound whose descriptors failed."""

    tested: np.ndarray
    pending: np.ndarray
    candidates: np.ndarray


class SelectionInputs(Protocol):
    """What a strategy may ask for. Only what it does ask for is computed."""

    aim: Aim
    random: np.random.Generator
    # The tested compounds' efficiencies.
    values: np.ndarray

    def solutions(self) -> Solutions: ...

    def similarities(self, parents: Sequence[int]) -> np.ndarray:
        """By the SOAP kernel, shaped (candidates, parents). NaN where there is no geometry."""

    def predictions(self, ranking: Callable[[], np.ndarray]) -> np.ndarray:
        """The model's, NaN where it has none. If it cannot afford all, for the first of `ranking`'s candidates."""


def exchem(inputs: SelectionInputs) -> Iterator[Pick]:
    """Random children of random parents. Once the nearest five of each are used up, the next five follow."""
    parents = inputs.random.permutation(len(inputs.values))[:PARENTS].tolist()
    similarities = inputs.similarities(parents)
    nearest = np.argsort(-similarities, axis=0, kind="stable")
    seen: set[int] = set()
    for start in range(0, len(nearest), CHILDREN):
        children: dict[int, tuple[float, int, int]] = {}
        for rank, row in enumerate(nearest[start : start + CHILDREN].tolist(), start + 1):
            for parent, child in enumerate(row):
                if child not in seen and np.isfinite(similarity := similarities[child, parent]):
                    children[child] = max((similarity, parent, rank), children.get(child, (0, 0, 0)))
        seen.update(children)
        for child in inputs.random.permutation(list(children)).tolist():
            _, parent, rank = children[child]
            yield Pick(child, f"Drawn at random: number {rank} in similarity to a random parent.", parents[parent])


def exploit(inputs: SelectionInputs) -> Iterator[Pick]:
    def by_cheap_descriptors() -> np.ndarray:
        belief, places = _belief(inputs)
        return places[places >= 0][np.argsort(-belief.mean[places >= 0], kind="stable")]

    utility = inputs.aim.utility(inputs.predictions(by_cheap_descriptors))
    predicted = int(np.isfinite(utility).sum())
    for rank, candidate in enumerate(np.argsort(-utility, kind="stable")[:predicted].tolist(), 1):
        yield Pick(candidate, f"Number {rank} of the {predicted:,} that the model ranked for {inputs.aim}.")


def explore(inputs: SelectionInputs) -> Iterator[Pick]:
    for candidate, _, variance in _batch(inputs, lambda belief, mean, variance: variance):
        yield Pick(candidate, f"The least known, given the picks before it: {variance**0.5:.1f} SD of uncertainty.")


def bayesian(inputs: SelectionInputs) -> Iterator[Pick]:
    for candidate, chance, variance in _batch(inputs, lambda belief, *both: belief.chance(*both)):
        basis = "A lead from similar tested compounds" if variance < 0.7 else "A bet on less known chemistry"
        yield Pick(candidate, f"Chance of the best tenth for {inputs.aim}: {100 * chance:.0f} %. {basis}.")


def _belief(inputs: SelectionInputs) -> tuple["Belief", np.ndarray]:
    """About the pending compounds and then the candidates, with each one's place among the latter, negative if none."""
    from modelling.science.acquisition.belief import Belief, Covariance  # loads SciPy

    given = inputs.solutions()
    x = np.vstack([given.tested, given.pending, given.candidates])
    usable = np.isfinite(x).all(axis=1)
    known, untested = np.split(usable, [len(given.tested)])
    if not known.any():
        raise Refusal("No tested compound has descriptors.")
    x = x[usable]
    belief = Belief(Covariance(x), inputs.aim.utility(inputs.values[known]))
    return belief, np.flatnonzero(untested) - len(given.pending)


def _batch(
    inputs: SelectionInputs, worth: Callable[["Belief", np.ndarray, np.ndarray], np.ndarray]
) -> Iterator[tuple[int, float, float]]:
    """Each pick with its worth and variance. Compounds that await another blind test count as earlier picks."""
    from modelling.science.acquisition.belief import Picked

    belief, places = _belief(inputs)
    pending = np.flatnonzero(places < 0)
    shuffled = inputs.random.permutation(np.flatnonzero(places >= 0))
    ranked = shuffled[np.argsort(-worth(belief, belief.mean, belief.variance)[shuffled], kind="stable")]
    shortlist = np.concatenate([pending, ranked[:SHORTLIST]])
    batch = Picked(belief, shortlist)
    taken, twins = np.arange(len(shortlist)) < len(pending), np.zeros(len(shortlist), bool)
    for step in range(len(shortlist)):
        at = step
        if step >= len(pending):
            worths = worth(belief, batch.mean, batch.variance)
            free = np.flatnonzero(~taken if (taken | twins).all() else ~taken & ~twins)
            at = int(free[np.argmax(worths[free])])
            yield int(places[shortlist[at]]), float(worths[at]), float(batch.variance[at])
        taken[at] = True
        twins |= batch.suppose(at) > TWINS


@dataclass(frozen=True)
class Strategy:
    label: str
    picks: Callable[[SelectionInputs], Iterator[Pick]]


STRATEGIES = {
    "bayesian": Strategy("bayesian: balanced", bayesian),
    "exploit": Strategy("exploit: best predicted", exploit),
    "explore": Strategy("explore: least known", explore),
    "exchem": Strategy("exchem: the paper's", exchem),
}
DEFAULT_STRATEGY = "bayesian"
