"""Ways to choose the next compounds. Each yields picks, the best first, for as long as more are wanted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from core.errors import Refusal
from modelling.science.acquisition.aims import Aim
from modelling.science.acquisition.variety import Variety

if TYPE_CHECKING:
    from modelling.science.acquisition.outlook import Goal, Outlook, Shortlist

PARENTS = 20
CHILDREN = 5
# For each child that a parent needs, this many of its nearest by a rough similarity get a geometry.
BUILT_PER_CHILD = 10
# Offers among which a batch is put together.
SHORTLIST = 2000
# The resemblance of near-twins, such as positional isomers.
TWINS = 0.97
# A bottle on the shelf wins over one to order that is up to this many times as promising.
SHELF_BONUS = 1.25


@dataclass(frozen=True)
class Pick:
    """Both numbers are places: among the candidates, and among the tested compounds."""

    candidate: int
    reason: str
    parent: int | None = None
    # Only if the strategy chose it.
    molar: float | None = None


class Child(NamedTuple):
    candidate: int
    similarity: float
    # Its parent's place among those drawn, and its own among that parent's nearest, counted from 1.
    parent: int
    rank: int


@dataclass(frozen=True)
class Offers:
    """Each is a candidate at a concentration, and a row of every goal's solutions. The first goal is the assay's."""

    goals: Sequence["Goal"]
    # Its place among the candidates, or −1 for a compound that awaits another blind test.
    candidate: np.ndarray


class SelectionInputs(Protocol):
    """What a strategy may ask for. Only what it does ask for is computed."""

    aim: Aim
    random: np.random.Generator
    # How many compounds have been tested, and how many are to be.
    tested_count: int
    count: int
    # By candidate.
    on_shelf: np.ndarray

    def affordable(self) -> np.ndarray:
        """By candidate, after the picks so far."""

    def offers(self) -> Offers: ...

    def rough_similarities(self, parents: Sequence[int]) -> np.ndarray:
        """By the bonds alone, shaped (candidates, parents)."""

    def similarities(self, candidates: np.ndarray, parents: Sequence[int]) -> np.ndarray:
        """By the SOAP kernel, shaped (these candidates, parents). NaN where there is no geometry."""

    def predictions(self, ranking: Callable[[], np.ndarray]) -> np.ndarray:
        """The model's, NaN where it has none. If it cannot afford all, for the first of `ranking`'s candidates."""


def exchem(inputs: SelectionInputs) -> Iterator[Pick]:
    """Random children of random parents. Once the nearest five of each are used up, the next five follow."""
    if not inputs.tested_count:
        raise Refusal("The strategy 'exchem' starts from tested compounds, and there are none: choose 'panel'.")
    parents = inputs.random.permutation(inputs.tested_count)[:PARENTS].tolist()
    seen: set[int] = set()
    for nearest in _nearest_five_at_a_time(inputs, parents):
        children: dict[int, tuple[float, int, int]] = {}
        for child, similarity, parent, rank in nearest:
            if child not in seen:
                children[child] = max((similarity, parent, rank), children.get(child, (0, 0, 0)))
        seen.update(children)
        for child in inputs.random.permutation(list(children)).tolist():
            _, parent, rank = children[child]
            yield Pick(child, f"Drawn at random: number {rank} in similarity to a random parent.", parents[parent])


def _nearest_five_at_a_time(inputs: SelectionInputs, parents: Sequence[int]) -> Iterator[list[Child]]:
    """When it has to look deeper it compares more candidates, and starts again from the nearest."""
    roughly = np.argsort(-inputs.rough_similarities(parents), axis=0, kind="stable")
    similarities, is_compared = np.full(roughly.shape, np.nan), np.zeros(len(roughly), bool)
    depth = CHILDREN
    while not is_compared.all():
        new = np.setdiff1d(roughly[: depth * BUILT_PER_CHILD], np.flatnonzero(is_compared))
        similarities[new], is_compared[new] = inputs.similarities(new, parents), True
        nearest = np.argsort(-similarities, axis=0, kind="stable")[: None if is_compared.all() else depth]
        for start in range(0, len(nearest), CHILDREN):
            yield [
                Child(candidate, similarities[candidate, parent], parent, rank)
                for rank, row in enumerate(nearest[start : start + CHILDREN].tolist(), start + 1)
                for parent, candidate in enumerate(row)
                if np.isfinite(similarities[candidate, parent])
            ]
        depth *= 2


def exploit(inputs: SelectionInputs) -> Iterator[Pick]:
    def by_cheap_descriptors() -> np.ndarray:
        offers = inputs.offers()
        goal = offers.goals[0]
        ranked = offers.candidate[np.argsort(-inputs.aim.utility(goal.process.predict(goal.solutions)), kind="stable")]
        return ranked[ranked >= 0]

    utility = inputs.aim.utility(inputs.predictions(by_cheap_descriptors))
    predicted = int(np.isfinite(utility).sum())
    for rank, candidate in enumerate(np.argsort(-utility, kind="stable")[:predicted].tolist(), 1):
        yield Pick(candidate, f"Number {rank} of the {predicted:,} that the model ranked for {inputs.aim}.")


def bayesian(inputs: SelectionInputs) -> Iterator[Pick]:
    def reason(lists: Sequence["Shortlist"], at: int) -> str:
        chance = 100 * np.exp(sum(one.log_chance[at] for one in lists))
        hit = f"a result for {inputs.aim}" if inputs.aim.kind == "target" else f"the best tenth for {inputs.aim}"
        return f"Chance of {hit}{f', in all {len(lists)} assays' if lists[1:] else ''}: {chance:.0f} %."

    return _batch(inputs, lambda one: one.log_chance(one.mean, one.variance), lambda one: one.log_chance, reason)


def explore(inputs: SelectionInputs) -> Iterator[Pick]:
    return _batch(
        inputs,
        lambda one: np.log(one.variance),
        lambda one: np.log(one.variance + one.noise),
        lambda lists, at: "The least known, given the picks before it.",
    )


def panel(inputs: SelectionInputs) -> Iterator[Pick]:
    """The compounds whose results say most about the weights of the related assays."""
    if not inputs.offers().goals[0].process.rows.assay.any():
        raise Refusal("A panel compares an assay with its related ones, and this has none.")
    return _batch(
        inputs,
        # A compound that the related assays have not measured says little about them, and is the less certain.
        lambda one: -np.log(one.variance / (1 + np.square(one.mean))),
        lambda one: np.log(one.on_weights + 1e-300),
        lambda lists, at: "It tells most about which related assays this one resembles, given the picks before it.",
    )


def _batch(
    inputs: SelectionInputs,
    first_worth: Callable[["Outlook"], np.ndarray],
    worth: Callable[["Shortlist"], np.ndarray],
    reason: Callable[[Sequence["Shortlist"], int], str],
) -> Iterator[Pick]:
    """Both worths are logarithms, and add up over the goals. The first only draws up the shortlist.

    Compounds that await another blind test count as earlier picks. Near-twins of a pick, and compounds with a group of
    which the batch has enough, come last.
    """
    from modelling.science.acquisition.outlook import Outlook, Shortlist  # loads SciPy

    offers = inputs.offers()
    outlooks, solutions = list(map(Outlook, offers.goals)), offers.goals[0].solutions
    pending, bonus = np.flatnonzero(offers.candidate < 0), np.log(SHELF_BONUS) * inputs.on_shelf[offers.candidate]
    shuffled = inputs.random.permutation(np.flatnonzero(offers.candidate >= 0))
    too_dear = ~inputs.affordable()[offers.candidate]
    ranked = shuffled[np.lexsort([-sum(map(first_worth, outlooks), bonus)[shuffled], too_dear[shuffled]])]
    rows = np.concatenate([pending, ranked[:SHORTLIST]])
    lists, candidates = [Shortlist(one, rows) for one in outlooks], offers.candidate[rows]
    variety, twins, taken = (
        Variety(solutions.descriptors[rows], inputs.count),
        np.zeros(len(rows), bool),
        candidates < 0,
    )

    def suppose(at: int) -> np.ndarray:
        resemblances = [one.suppose(at) for one in lists]
        return resemblances[0] > TWINS

    for at in range(len(pending)):
        twins |= suppose(at)
    while (free := ~taken & inputs.affordable()[candidates]).any():
        varied = free & variety.allowed()
        free = next(some for some in (varied & ~twins, varied, free & ~twins, free) if some.any())
        at = int(np.flatnonzero(free)[np.argmax(sum(map(worth, lists), bonus[rows])[free])])
        yield Pick(int(candidates[at]), reason(lists, at), molar=float(solutions.molar[rows[at]]))
        taken |= candidates == candidates[at]
        twins |= suppose(at)
        variety.add(at)


@dataclass(frozen=True)
class Strategy:
    label: str
    picks: Callable[[SelectionInputs], Iterator[Pick]]
    # Whether it can weigh several assays, and choose concentrations.
    weighs_offers: bool = True


STRATEGIES = {
    "bayesian": Strategy("bayesian: balanced", bayesian),
    "panel": Strategy("panel: a new material's first", panel),
    "exploit": Strategy("exploit: best predicted", exploit, weighs_offers=False),
    "explore": Strategy("explore: least known", explore),
    "exchem": Strategy("exchem: the paper's", exchem, weighs_offers=False),
}
DEFAULT_STRATEGY = "bayesian"
