from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from django import forms
from django.db.models import Avg

from core.constraints import Range
from core.errors import Refusal
from core.progress import SILENT, Progress
from core.tables.rows import Row
from core.tables.source import Source
from core.tables.table import Table
from experiments.efficiency.averaging import efficiency
from experiments.efficiency.checks import WHOLE_YIELD_ML_PER_G
from experiments.efficiency.conditions import Conditions
from experiments.models.assays import CONCENTRATION, DURATION, PH, SALT, TEMPERATURE, Assay
from modelling.kinds.base import FrozenRows, Kind, Prediction, Split
from modelling.kinds.compounds import asking, domain, rows
from modelling.kinds.compounds.domain import CompoundQuery
from modelling.models import DatasetRow, TrainedModel
from modelling.science import splits
from modelling.science.splits import Pair
from modelling.science.validation.intervals import Scale
from modelling.science.validation.nested import TrainingTable
from modelling.science.validation.recipes import RECIPES, Recipe
from modelling.services.features import matrices, preparing
from modelling.services.features.computing import Store
from modelling.services.features.preparing import Data
from registry.chemistry import identifiers
from registry.chemistry.files import read_structures

FOLDS = 10
MOST_WHILE_WAITING, LONGEST_WAIT_S = 10_000, 60


def _condition(label: str, limits: Range) -> forms.FloatField:
    return forms.FloatField(
        label=label, required=False, validators=[limits.validate], help_text="For a model that has learnt several."
    )


class ConcentrationForm(forms.Form):
    concentration_M = forms.FloatField(
        label="Concentration (mol/L)",
        required=False,
        validators=[CONCENTRATION.validate],
        help_text="If empty, the protocol's when the model was trained.",
    )
    ph = _condition("pH", PH)
    temperature_c = _condition("Temperature (°C)", TEMPERATURE)
    time_h = _condition("Time (h)", DURATION)
    salt_M = _condition("Salt (mol/L)", SALT)


class Compounds(Kind):
    name = Assay.Kind.COMPOUNDS
    groups = "Compounds"
    recipes = RECIPES
    splits = {
        "random": Split("New compounds like those measured", "Ten folds of compounds, each unseen in any assay."),
        "scaffold": Split("Compounds with new ring systems", "Ten folds of scaffolds, each unseen in any assay."),
        "date": Split("Later results from earlier ones", "The later half of the compounds, in consecutive folds."),
        "known": Split("Compounds known on related materials", "Ten folds of compounds, unseen only in this assay."),
    }
    splits_of_every_model = ("known",)
    usual_pool = "2d"
    conditions_form = ConcentrationForm
    queries = asking.WANTED

    def recipe(self, assay: Assay, name: str, vote: Mapping[str, Any] | None = None) -> Recipe:
        found = super().recipe(assay, name, vote)
        if not assay.measures_efficiency:
            return replace(found, scale=Scale(), parameters={"is_efficiency": False} if found.pooled else {})
        references = assay.experiments.exclude(signed_off_at=None).aggregate(volume=Avg("references__mean"))["volume"]
        if not references or references >= WHOLE_YIELD_ML_PER_G:
            return found
        # A reported result may be lower, if its source had other chips.
        lowest = min(efficiency(WHOLE_YIELD_ML_PER_G, references), *assay.results.values_list("value", flat=True), 0)
        return replace(found, scale=replace(found.scale, lowest=lowest))

    def check_choices(self, assay: Assay, recipe: str, split: str) -> None:
        super().check_choices(assay, recipe, split)
        if recipe == "ordinal" and not assay.measures_efficiency:
            raise Refusal(
                f"The classes of the recipe 'ordinal' are efficiencies, and {assay} measures {assay.quantity}."
            )

    def rows(self, assay: Assay) -> FrozenRows:
        return rows.of_assay(assay)

    def cells(self, row: DatasetRow) -> dict[str, Any]:
        named = {"compound": row.compound_id and identifiers.code(row.compound_id), "name": row.name}
        return named | {"smiles": row.structure, "concentration_M": row.conditions["concentration_M"], "ie": row.value}

    def last_cells(self, row: DatasetRow) -> dict[str, Any]:
        headings = ("ph", "temperature_C", "time_h", "salt_concentration_M")
        return {"value": row.value, **dict(zip(headings, vars(row.solution_conditions).values(), strict=True))}

    def conditions(self, row: DatasetRow) -> dict[str, str]:
        molar = row.conditions["concentration_M"]
        return {"Conc. (M)": f"{molar:g}" if molar else "Not known", "Conditions": str(row.solution_conditions)}

    def names_in(self, pool: str) -> Sequence[str]:
        return matrices.names_in(pool)

    def matrix(self, rows: Sequence[DatasetRow], pool: str, names: Sequence[str], *, fill: bool) -> np.ndarray:
        return preparing.descriptors([row.structure for row in rows], names, fill, SILENT).values

    def prepare_matrix(self, rows: Sequence[DatasetRow], names: Sequence[str]) -> None:
        matrices.prepare([row.structure for row in rows], names)

    def data(self, rows: Sequence[DatasetRow], recipe: Recipe, progress: Progress) -> Data:
        taken = [row for row in rows if recipe.pooled or not row.auxiliary]
        return preparing.prepare(taken, recipe.features, progress, fill=recipe.pooled)

    def splits_beside(self, data: Data) -> Sequence[str]:
        return self.splits_of_every_model if len(_known_elsewhere(data)) >= preparing.FEWEST_ROWS else ()

    def folds(
        self, rows: Sequence[DatasetRow], data: Data, recipe: Recipe, split: str, seed: int
    ) -> tuple[TrainingTable, list[Pair]]:
        groups, scored = [row.group for row in rows], [row for row in rows if not row.auxiliary]
        if split == "scaffold":
            groups = splits.scaffolds_of([row.structure for row in rows], groups)
        if split == "date":
            assignment = splits.by_date([row.date for row in scored], groups[: len(scored)], FOLDS)
        else:
            assignment = splits.at_random(groups[: len(scored)], FOLDS, seed)
        place = {row.id: at for at, row in enumerate(rows)}
        taken = [place[row.id] for row in data.rows]
        table = replace(data.table(recipe), groups=np.array(groups)[taken])
        pairs = splits.pairs(assignment[taken[: table.scored]], forward_only=split == "date")
        if split != "known":
            return table, pairs
        if not self.splits_beside(data):
            raise Refusal(
                f"The split 'known' needs the recipe 'best', and {preparing.FEWEST_ROWS} compounds in related assays."
            )
        known = [(training, np.intersect1d(test, _known_elsewhere(data))) for training, test in pairs]
        return replace(table, keeps_related=True), [pair for pair in known if len(pair[1])]

    def record_domain(self, model: TrainedModel, data: Data, recipe: Recipe, seed: int) -> dict[str, np.ndarray]:
        return domain.record(model, data, recipe, seed)

    def read(self, source: Source) -> Table:
        return read_structures(source, self.queries)

    def check_typed(self, model: TrainedModel, conditions: Mapping[str, Any]) -> None:
        asked = Conditions(*map(conditions.get, asking.CONDITIONS))
        if asked.given and (doubts := domain.condition_doubts(domain.learnt_rows(model), asked, only_unvaried=True)):
            raise Refusal(" ".join([*doubts, "Leave it out."]))

    def parse(self, model: TrainedModel, rows: Iterable[Row]) -> Iterator[CompoundQuery | Refusal]:
        return asking.queries_in(rows)

    def predict(
        self, model: TrainedModel, learner: Any, queries: Sequence[Any], progress: Progress
    ) -> list[Prediction]:
        return domain.predict(model, learner, queries, progress)

    def most_while_waiting(self, model: TrainedModel) -> int:
        """As many as take about a minute if none has been computed before."""
        typical_s = Store(list(matrices.method_versions(model.descriptors))).typical_s
        return max(1, round(LONGEST_WAIT_S / max(typical_s, LONGEST_WAIT_S / MOST_WHILE_WAITING)))


def _known_elsewhere(data: Data) -> list[int]:
    groups = {row.group for row in data.related}
    return [at for at, row in enumerate(data.scored) if row.group in groups]
