from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from django import forms

from core.errors import Refusal
from core.progress import Progress
from core.tables.parsing import parse_rows
from core.tables.reading import Wanted
from core.tables.rows import Row
from core.tables.source import Source
from core.tables.table import Table
from experiments.models import Assay
from experiments.services import reaction_columns
from modelling.kinds.base import FrozenRows, Kind, Prediction, Split
from modelling.kinds.reactions import domain, learnt_solvents
from modelling.kinds.reactions.domain import ReactionQuery
from modelling.models import DatasetRow, TrainedModel
from modelling.science import splits
from modelling.science.descriptors.reactions import POOLS, ReactionSample
from modelling.science.splits import Pair
from modelling.science.validation.nested import TrainingTable
from modelling.science.validation.recipes import REACTION_RECIPES, Recipe
from modelling.services.features.preparing import Data
from registry.chemistry import identifiers
from registry.chemistry.reactions.files import read_reactions
from registry.chemistry.solvents import Medium
from registry.services import reactions

FOLDS = 5
MOST_WHILE_WAITING = 1000


class ConditionsForm(forms.Form):
    solvent = forms.CharField(help_text="Any of its names, or a mixture such as dioxane:water (60:40 v/v).")
    fraction = forms.FloatField(required=False, help_text="The solvent's mole fraction in water.")
    temperature_K = forms.FloatField(label="Temperature (K)")


def row_of(smiles: str, transformation: str, medium: Medium, temperature_k: float, value: float) -> DatasetRow:
    """It copies the solvent's descriptors too, since users can change those."""
    conditions = {
        "solvent": medium.solvent.name,
        "scales": list(medium.solvent.scales),
        "fraction": float(medium.fraction),
        "temperature_K": float(temperature_k),
    }
    return DatasetRow(structure=smiles, group=transformation, conditions=conditions, value=value)


def sample_of(row: DatasetRow) -> ReactionSample:
    own = row.conditions
    return ReactionSample(row.structure, own["temperature_K"], own["scales"], own["fraction"])


def in_order(rows: Iterable[DatasetRow]) -> list[DatasetRow]:
    """One that depends on neither the file's order nor the atoms' numbers, so that the folds do not."""
    return sorted(rows, key=lambda one: (one.group, sorted(one.conditions.items()), one.value, one.structure))


class Reactions(Kind):
    name = Assay.Kind.REACTIONS
    groups = "Transformations"
    recipes = REACTION_RECIPES
    splits = {
        "transformation": Split(
            "Transformation-out", "Five folds of transformations, scored where the solvent is known."
        ),
        "solvent": Split("Solvent-out", "Folds of whole solvents, scored where the transformation is known."),
        "random": Split("Shuffled", "Five folds of rows. A reaction may train under other conditions, which flatters."),
    }
    splits_of_every_model = tuple(splits)
    usual_pool = "cgr_paths"
    conditions_form = ConditionsForm
    queries = Wanted(reaction_columns.COLUMNS, [["reaction"], ["solvent"], ["temperature"]], None)

    def rows(self, assay: Assay) -> FrozenRows:
        rows = []
        for result in assay.reaction_results.select_related("reaction", "solvent"):
            reaction, medium = result.reaction, Medium(result.solvent.liquid, result.fraction)
            rows.append(row_of(reaction.smiles, reaction.transformation, medium, result.temperature_K, result.value))
            rows[-1].assay, rows[-1].reaction, rows[-1].name = assay, reaction, reaction.name or reaction.code
        return FrozenRows([in_order(rows)])

    def cells(self, row: DatasetRow) -> dict[str, Any]:
        own = row.conditions
        named = {"code": identifiers.reaction_code(row.reaction_id or 0), "name": row.name, "reaction": row.structure}
        medium = {"solvent": own["solvent"], "mole_fraction": own["fraction"]}
        return named | medium | {"temperature_K": own["temperature_K"], "value": row.value}

    def conditions(self, row: DatasetRow) -> dict[str, str]:
        return {"Solvent": row.medium, "Temperature (K)": f"{row.conditions['temperature_K']:g}"}

    def names_in(self, pool: str) -> Sequence[str]:
        if pool not in POOLS:
            raise Refusal(f"Reactions have no pool of descriptors named '{pool}' (they have: {', '.join(POOLS)}).")
        return POOLS[pool].names

    def matrix(self, rows: Sequence[DatasetRow], pool: str, names: Sequence[str], *, fill: bool) -> np.ndarray:
        return POOLS[pool].matrix(list(map(sample_of, rows)))

    def data(self, rows: Sequence[DatasetRow], recipe: Recipe, progress: Progress) -> Data:
        progress.part(0, 1, f"Describing {len(rows):,} reactions")
        names = list(self.names_in(pool := str(recipe.features)))
        return Data(list(rows), names, self.matrix(rows, pool, names, fill=False), [])

    def folds(
        self, rows: Sequence[DatasetRow], data: Data, recipe: Recipe, split: str, seed: int
    ) -> tuple[TrainingTable, list[Pair]]:
        table, solvents = data.table(recipe), np.array([row.conditions["solvent"] for row in data.rows])
        if split == "random":
            return table, splits.pairs(splits.at_random(range(table.scored), FOLDS, seed))
        if split == "transformation":
            assignment, scored = splits.transformation_out(table.groups, solvents, FOLDS, seed)
        else:
            assignment, scored = splits.solvent_out(table.groups, solvents)
        return table, splits.pairs(assignment, scored=scored)

    def record_domain(self, model: TrainedModel, data: Data, recipe: Recipe, seed: int) -> dict[str, np.ndarray]:
        model.solvents, model.unusual_rows = learnt_solvents.record(model.dataset), []
        return {}

    def read(self, source: Source) -> Table:
        return read_reactions(source, self.queries)

    def parse(self, model: TrainedModel, rows: Iterable[Row]) -> Iterator[ReactionQuery | Refusal]:
        known = learnt_solvents.directory(model)

        def query(row: Row) -> ReactionQuery:
            drawn = reactions.drawn(reaction_columns.reaction_in(row))
            return ReactionQuery(drawn, reaction_columns.conditions_in(row, known))

        return (answer for batch in parse_rows(query, rows) for _, answer in batch)

    def predict(
        self, model: TrainedModel, learner: Any, queries: Sequence[Any], progress: Progress
    ) -> Iterator[Prediction]:
        return domain.predict(model, learner, queries, progress)

    def most_while_waiting(self, model: TrainedModel) -> int:
        return MOST_WHILE_WAITING
