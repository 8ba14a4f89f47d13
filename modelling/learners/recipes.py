"""Features, selection and learner, by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

# By path, since scikit-learn takes a second to load. A learner has fit(x, y, groups, progress), predict(x), its
# fitted state as the plain arrays `arrays_`, and restore(arrays).
LEARNERS = {"networks": "modelling.learners.paper:PaperNetworks"}


def learner(name: str, **parameters: Any) -> Any:
    return resolve_name(LEARNERS[name])(**parameters)


@dataclass(frozen=True)
class Selection:
    pool: str = "open"
    method: str = "rfe"
    size: int = 5
    folds: int = 10
    seeds: int = 100
    target: str = "ie"
    seed: int = 0


@dataclass(frozen=True)
class Recipe:
    label: str
    selection: Selection
    learner: str
    # A smaller learner for the folds of validation, which are fitted ten times over.
    in_validation: Mapping[str, Any] = field(default_factory=dict)


RECIPES = {
    "quick": Recipe(
        "quick: the paper's method on 2D descriptors, in seconds", Selection("2d", seeds=20), "networks", {"seeds": 10}
    ),
    "paper": Recipe("paper: with 3D and quantum descriptors, in minutes", Selection(), "networks", {"seeds": 10}),
}
DEFAULT_RECIPE = "quick"
