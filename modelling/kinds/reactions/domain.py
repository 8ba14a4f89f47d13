"""Predicts reactions under their conditions, and says what is new to the model in each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import hypot
from typing import Any

import numpy as np

from core.parallel import batched
from core.progress import Progress
from experiments.services.reaction_columns import ReactionConditions
from modelling.kinds.base import NEIGHBOURS, Prediction
from modelling.models import DatasetRow, TrainedModel
from modelling.science import splits
from modelling.science.descriptors.reactions import POOLS, ReactionSample
from modelling.science.validation import intervals, neighbours
from registry.chemistry.reactions import condensed, paths
from registry.chemistry.reactions.condensed import ELEMENT, Graph
from registry.chemistry.reactions.reading import Drawn

# How far past the training rows a temperature, and a solvent's mole fraction, may lie.
MARGIN_K, MARGIN_OF_FRACTION = 10, 0.15
FEWEST_TO_CALIBRATE = 10
QUERIES_AT_A_TIME = 2000


@dataclass(frozen=True)
class ReactionQuery:
    drawn: Drawn
    conditions: ReactionConditions

    @property
    def sample(self) -> ReactionSample:
        medium = self.conditions.medium
        return ReactionSample(self.drawn.smiles, self.conditions.temperature_k, medium.solvent.scales, medium.fraction)


@dataclass(frozen=True)
class NearestReaction:
    name: str
    smiles: str
    similarity: float
    solvent: str
    temperature_K: float
    value: float

    def __str__(self) -> str:
        where = f"in {self.solvent} at {self.temperature_K:g} K"
        return f"{self.name} ({self.value:.2f} {where}, similarity {self.similarity:.2f})"


def predict(
    model: TrainedModel, learner: Any, queries: Sequence[ReactionQuery], progress: Progress
) -> Iterator[Prediction]:
    pool, known = str(model.resolved_recipe.features), Coverage(model)
    progress = progress.part(0, 1, f"Predicting {len(queries):,} reactions")
    for done, batch in enumerate(batched(queries, QUERIES_AT_A_TIME)):
        progress(done * QUERIES_AT_A_TIME / len(queries))
        values = learner.predict(POOLS[pool].matrix([query.sample for query in batch])).tolist()
        graphs = [condensed.of(query.drawn.smiles) for query in batch]
        places, alike = neighbours.most_alike(paths.fingerprints(graphs), known.fingerprints, NEIGHBOURS)
        for at, query in enumerate(batch):
            found = known.judge(query, graphs[at], alike[at, 0], values[at])
            nearest = tuple(known.neighbour(query, *pair) for pair in zip(places[at], alike[at].tolist(), strict=True))
            said = filter(None, [found.message, query.conditions.remark])
            yield replace(found, message=" ".join(said), neighbours=nearest)


class Coverage:
    """What a model's training rows cover, and how large its held-out errors were beyond that."""

    def __init__(self, model: TrainedModel) -> None:
        self.rows = list(model.dataset.rows.all())
        self.validations = {one.split: one for one in model.validations}
        self.by_transformation: dict[str, list[DatasetRow]] = {}
        self.fractions: dict[str, set[float]] = {}
        for row in self.rows:
            self.by_transformation.setdefault(row.group, []).append(row)
            self.fractions.setdefault(row.conditions["solvent"], set()).add(row.conditions["fraction"])
        self.transformations = list(self.by_transformation.values())
        graphs = [condensed.of(rows[0].structure) for rows in self.transformations]
        self.fingerprints = paths.fingerprints(graphs)
        self.least_similarity = neighbours.least_alike(self.fingerprints)
        self.changes = set().union(*map(condensed.changes, graphs))
        self.elements = set().union(*map(_elements, graphs))
        self.values = np.array([row.value for row in self.rows])
        temperatures = [row.conditions["temperature_K"] for row in self.rows]
        self.coldest, self.hottest = min(temperatures), max(temperatures)

    @cached_property
    def spread_of_known(self) -> float:
        """From the rows of the shuffled folds whose transformation and solvent were both among the training rows."""
        shuffled = self.validations["random"]
        folds = np.array([fold for _, fold in shuffled.fold_of_row])
        labels = np.array([(row.group, row.conditions["solvent"]) for row in self.rows]).T
        seen = splits.seen_in_training(labels[0], folds) & splits.seen_in_training(labels[1], folds)
        if seen.sum() < FEWEST_TO_CALIBRATE:
            return shuffled.spread
        predicted = np.array([point.predicted for point in shuffled.held_out])
        return intervals.even_spread(self.values[seen], predicted[seen])

    @cached_property
    def spread_of_mean(self) -> float:
        return max(intervals.even_spread(self.values, self.values.mean()), self.validations["random"].spread)

    def spread_without(self, split: str) -> float:
        """Where validation could not try the case, nothing shows that the model beats the mean."""
        tried = self.validations.get(split)
        enough = tried and tried.n >= FEWEST_TO_CALIBRATE
        return max(tried.spread if tried and enough else self.spread_of_mean, self.spread_of_known)

    def judge(self, query: ReactionQuery, graph: Graph, similarity: float, value: float) -> Prediction:
        doubts, spreads = [], []
        solvent, fraction = query.conditions.medium.solvent.name, query.conditions.medium.fraction
        if query.drawn.transformation not in self.by_transformation:
            doubts.append("New transformation: the model was not trained on this reaction.")
            spreads.append(self.spread_without("transformation"))
            if strange := self._strangeness(graph, similarity):
                doubts.append(strange)
                spreads = [max(*spreads, self.spread_of_mean)]
        if solvent not in self.fractions:
            doubts.append(f"New solvent: the model has no result in {solvent}.")
            spreads.append(self.spread_without("solvent"))
        elif min(abs(fraction - other) for other in self.fractions[solvent]) > MARGIN_OF_FRACTION:
            doubts.append(f"New solvent mixture: the model has no result near a mole fraction of {fraction:.2g}.")
            spreads.append(self.spread_without("solvent"))
        if not self.coldest - MARGIN_K <= query.conditions.temperature_k <= self.hottest + MARGIN_K:
            doubts.append(f"The training temperatures are from {self.coldest:g} to {self.hottest:g} K.")
        spread = hypot(*spreads) if spreads else self.spread_of_known
        return Prediction(query.drawn.smiles, value, value - spread, value + spread, not doubts, " ".join(doubts))

    def _strangeness(self, graph: Graph, similarity: float) -> str:
        """Why transformation-out validation says little about a new transformation, if it does."""
        if condensed.changes(graph) - self.changes or _elements(graph) - self.elements:
            return "It has an element, or a change of bonds, that no training reaction has."
        return "It resembles no training reaction." if similarity < self.least_similarity else ""

    def neighbour(self, query: ReactionQuery, place: int, similarity: float) -> NearestReaction:
        """Of a transformation's rows, the one whose conditions are nearest."""
        solvent, conditions = query.conditions.medium.solvent.name, query.conditions

        def distance(row: DatasetRow) -> tuple[bool, float, float]:
            own = row.conditions
            mixture, heat = (
                own["fraction"] - conditions.medium.fraction,
                own["temperature_K"] - conditions.temperature_k,
            )
            return own["solvent"] != solvent, abs(mixture), abs(heat)

        row = min(self.transformations[place], key=distance)
        return NearestReaction(
            row.name, row.structure, similarity, row.medium, row.conditions["temperature_K"], row.value
        )


def _elements(graph: Graph) -> set[int]:
    return set(graph.atoms[0, :, ELEMENT].tolist())
