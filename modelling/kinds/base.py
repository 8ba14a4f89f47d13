from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from django import forms

from core.errors import Refusal
from core.progress import Progress
from core.tables.reading import Wanted
from core.tables.rows import Row
from core.tables.source import Source
from core.tables.table import Table
from experiments.models import Assay
from modelling.models import DatasetRow, TrainedModel
from modelling.science.splits import Pair
from modelling.science.validation.influences import Influence
from modelling.science.validation.nested import TrainingTable
from modelling.science.validation.recipes import Recipe, Selection
from modelling.services.features.preparing import Data

NEIGHBOURS = 3


@dataclass(frozen=True)
class Prediction:
    smiles: str
    prediction: float | None = None
    low: float | None = None
    high: float | None = None
    in_domain: bool | None = None
    message: str = ""
    # The most similar training rows, as dataclasses of the kind's own.
    neighbours: tuple[Any, ...] = ()
    influences: tuple[Influence, ...] = ()
    # The least, the quartiles and the greatest of the ensemble's members.
    box: tuple[float, ...] = ()
    # The compound's results that the model has learnt, in its own assay and in related ones.
    known_results: tuple[Any, ...] = ()


@dataclass(frozen=True)
class FrozenRows:
    """A dataset's content. The first block is scored, and the others are auxiliary."""

    blocks: list[list[DatasetRow]]
    # The results that it does not take, each with the reason.
    left_out: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Split:
    title: str
    explanation: str


class Kind(ABC):
    """All that datasets, training and predicting need to know about what an assay measures."""

    # As in `Assay.kind`.
    name: str
    # What its rows are grouped by, as a page calls it.
    groups: str
    recipes: Mapping[str, Recipe]
    # The first is the usual one.
    splits: Mapping[str, Split]
    # Those that every model is validated on, where its dataset allows.
    splits_of_every_model: Sequence[str]
    usual_pool: str
    # What is given beside the compounds or reactions that are typed into a page or sent to the API.
    conditions_form: type[forms.Form]
    # The columns of a file of queries. The first names what is predicted.
    queries: Wanted

    def recipe(self, assay: Assay, name: str, vote: Mapping[str, Any] | None = None) -> Recipe:
        """Today's recipe of this name, with these settings for its vote."""
        return replace(self.recipes[name], features=Selection(**vote)) if vote else self.recipes[name]

    def check_choices(self, assay: Assay, recipe: str, split: str) -> None:
        for what, name, known in (("recipe", recipe, self.recipes), ("split", split, self.splits)):
            if name and name not in known:
                raise Refusal(
                    f"{assay} is an assay of {self.name}: its {what} is one of {', '.join(known)}, not {name}."
                )

    # Rows

    @abstractmethod
    def rows(self, assay: Assay) -> FrozenRows:
        """The assay's results as they are now, in an order that database ids do not affect."""

    @abstractmethod
    def cells(self, row: DatasetRow) -> dict[str, Any]:
        """The columns with which every download names a row."""

    def last_cells(self, row: DatasetRow) -> dict[str, Any]:
        """Those with which a dataset's own download ends."""
        return {}

    @abstractmethod
    def conditions(self, row: DatasetRow) -> dict[str, str]:
        """A row's conditions as a page shows them, by label."""

    # Features and folds

    @abstractmethod
    def names_in(self, pool: str) -> Sequence[str]:
        """The descriptors of a pool."""

    @abstractmethod
    def matrix(self, rows: Sequence[DatasetRow], pool: str, names: Sequence[str], *, fill: bool) -> np.ndarray:
        """These descriptors of the pool for each row. With `fill`, one that is undefined counts as 0."""

    def prepare_matrix(self, rows: Sequence[DatasetRow], names: Sequence[str]) -> None:  # noqa: B027
        """Does the slow part of `matrix` beforehand, if there is one."""

    @abstractmethod
    def data(self, rows: Sequence[DatasetRow], recipe: Recipe, progress: Progress) -> Data:
        """Those of a dataset's rows that the recipe can learn from, with their descriptors."""

    def splits_beside(self, data: Data) -> Sequence[str]:
        """Those of `splits_of_every_model` that mean something for this data."""
        return self.splits_of_every_model

    @abstractmethod
    def folds(
        self, rows: Sequence[DatasetRow], data: Data, recipe: Recipe, split: str, seed: int
    ) -> tuple[TrainingTable, list[Pair]]:
        """They are drawn on all of the dataset's rows, so that recipes share them even where one cannot take a row."""

    # The domain, and predictions

    @abstractmethod
    def record_domain(self, model: TrainedModel, data: Data, recipe: Recipe, seed: int) -> dict[str, np.ndarray]:
        """Notes on a new model what its training rows cover. Returns the arrays to store among its weights."""

    @abstractmethod
    def read(self, source: Source) -> Table:
        """A file of queries."""

    def check_typed(self, model: TrainedModel, conditions: Mapping[str, Any]) -> None:  # noqa: B027
        """Refuses values of `conditions_form` that this model would ignore."""

    @abstractmethod
    def parse(self, model: TrainedModel, rows: Iterable[Row]) -> Iterable[Any]:
        """For each row, a query for `predict` or a Refusal."""

    @abstractmethod
    def predict(
        self, model: TrainedModel, learner: Any, queries: Sequence[Any], progress: Progress
    ) -> Iterable[Prediction]:
        """One for each query, in order."""

    @abstractmethod
    def most_while_waiting(self, model: TrainedModel) -> int:
        """How many queries a page or an endpoint answers at once."""
