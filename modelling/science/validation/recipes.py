"""Features, selection and learner, by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np

from core.progress import SILENT, Progress
from experiments.efficiency.averaging import power_db
from modelling.science.selection import vote
from modelling.science.validation.intervals import EFFICIENCY, LOGARITHM, Scale


@dataclass(frozen=True)
class LearnerMethod:
    """A learner has fit(x, y, groups, progress), predict(x), its members' predictions as members(x), its fitted state
    as the plain arrays `arrays_`, and restore(arrays). Every constant that it predicts with is a parameter.
    """

    # Named and not imported, since scikit-learn takes a second to load.
    path: str
    # Raise it when stored weights and parameters would predict anything else. Older models are then refitted.
    version: str


LEARNERS = {
    "pooled_process": LearnerMethod("modelling.science.learners.pooled.learner:PooledProcess", "1"),
    "networks": LearnerMethod("modelling.science.learners.paper:PaperNetworks", "1"),
    "searched_networks": LearnerMethod("modelling.science.learners.search:SearchedNetworks", "1"),
    "ordinal_networks": LearnerMethod("modelling.science.learners.ordinal:OrdinalNetworks", "1"),
    "kernel_ridge": LearnerMethod("modelling.science.learners.ridge:KernelRidge", "1"),
    "random_forest": LearnerMethod("modelling.science.learners.forest:RandomForest", "1"),
    "reaction_blend": LearnerMethod("modelling.science.learners.reaction_blend:ReactionBlend", "1"),
}
# The pool whose columns are the similarities to each of the dataset's compounds.
SOAP = "soap"


def learner(name: str, **parameters: Any) -> Any:
    return resolve_name(LEARNERS[name].path)(**parameters)


@dataclass(frozen=True)
class Selection:
    pool: str = "open"
    method: str = "rfe"
    size: int = 5
    folds: int = 10
    seeds: int = 100
    target: str = "ie"
    seed: int = 0

    def aim(self, ie: np.ndarray) -> np.ndarray:
        return ie if self.target == "ie" else np.array([power_db(value) for value in ie], dtype=float)

    def choose(
        self, x: np.ndarray, ie: np.ndarray, training: Sequence[np.ndarray], progress: Progress = SILENT
    ) -> np.ndarray:
        options: dict[str, Any] = {"method": self.method, "size": self.size, "seeds": self.seeds, "seed": self.seed}
        return vote.choose(x, self.aim(ie), training, progress=progress, **options)


@dataclass(frozen=True)
class Recipe:
    label: str
    learner: str
    # Either the vote that selects its descriptors, or the pool that it takes whole.
    features: Selection | str
    # Whether it takes the auxiliary rows, and so `Solutions` in place of a plain array.
    pooled: bool = False
    # A smaller learner for the folds of validation, which are fitted many times over.
    in_validation: Mapping[str, Any] = field(default_factory=dict)
    scale: Scale = EFFICIENCY
    # Of the learner, where they differ from its defaults.
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        """From what `dataclasses.asdict` gave."""
        features = stored["features"] if isinstance(stored["features"], str) else Selection(**stored["features"])
        parts: dict[str, Any] = {"features": features, "scale": Scale(**stored["scale"])}
        return cls(**{one.name: stored[one.name] for one in fields(cls) if one.name in stored} | parts)

    @property
    def selection(self) -> Selection | None:
        return self.features if isinstance(self.features, Selection) else None

    def new_learner(self, seed: int, **more: Any) -> Any:
        return learner(self.learner, seed=seed, **{**self.parameters, **more})

    def voting_at_most(self, seeds: int) -> Self:
        if self.selection is None:
            return self
        return replace(self, features=replace(self.selection, seeds=min(self.selection.seeds, seeds)))

    def seeded(self, seed: int) -> Self:
        return replace(self, features=replace(self.selection, seed=seed)) if self.selection else self


RECIPES = {
    "best": Recipe(
        "best: solution chemistry, dose, conditions and related assays in one Gaussian process",
        "pooled_process",
        "solution",
        pooled=True,
        in_validation={"most_rows": 1200},
    ),
    "paper": Recipe("paper: its vote and networks, in minutes", "networks", Selection(), in_validation={"seeds": 10}),
    "search": Recipe(
        "search: as paper, with a search for the architecture",
        "searched_networks",
        Selection(),
        in_validation={"seeds": 10},
    ),
    "ordinal": Recipe(
        "ordinal: as paper, on five ordered classes", "ordinal_networks", Selection(), in_validation={"seeds": 10}
    ),
    "exchem": Recipe("exchem: kernel ridge regression on SOAP similarities", "kernel_ridge", SOAP),
}
REACTION_RECIPES = {
    "best": Recipe(
        "best: the reaction centre and the conditions, in a Gaussian process and trees",
        "reaction_blend",
        "cgr_centre",
        in_validation={"trees": 40},
        scale=LOGARITHM,
    ),
    "tutorial": Recipe(
        "tutorial: paths of the condensed graph, in a random forest", "random_forest", "cgr_paths", scale=LOGARITHM
    ),
}
DEFAULT_RECIPE = "best"
# For a feature set, which a recipe with descriptors of its own cannot use.
DEFAULT_VOTING_RECIPE = "paper"
