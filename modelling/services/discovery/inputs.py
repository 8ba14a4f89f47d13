"""A strategy's view of the assays and the screened catalogue."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from core.errors import Refusal
from core.parallel import batched, parallel_map
from core.progress import SILENT, Progress
from experiments.models import Assay
from modelling.kinds import KINDS
from modelling.kinds.compounds.domain import CompoundQuery
from modelling.models import TrainedModel
from modelling.science.acquisition.strategies import Offers
from modelling.science.learners.solutions import Solutions
from modelling.science.soap import rough
from modelling.science.validation.recipes import DEFAULT_RECIPE, RECIPES
from modelling.services.blind_tests import blindness, proposals, supply
from modelling.services.discovery.catalogue_columns import CatalogueColumns, compounds_in
from modelling.services.discovery.choices import SelectionChoices
from modelling.services.discovery.screening import Screened
from modelling.services.features import matrices, preparing, similarity
from modelling.services.features.computing import Store
from modelling.services.training import predicting
from registry.models import Batch

# Processor time: for one prediction besides its descriptors, and for all that a strategy may ask of the model.
PREDICTION_S, BUDGET_S = 0.002, 60
# A model may cost this many predictions for each pick in any case.
SHORTLIST_PER_PICK = 3
# One pick may cost this many times its even share of what is left of a budget.
MOST_SHARES = 2
# A catalogue of up to this many is compared sooner than other processes would start.
COMPARED_AT_A_TIME = 5000
FAMILY = str(RECIPES[DEFAULT_RECIPE].features)


def todays_process(assay: Assay) -> Any:
    """The recipe `best`, fitted to today's results. That takes a moment, so a selection never rests on stale ones."""
    kind = KINDS[Assay.Kind.COMPOUNDS]
    blocks, recipe = kind.rows(assay).blocks, kind.recipe(assay, DEFAULT_RECIPE)
    if not any(blocks):
        raise Refusal(f"{assay} has neither results nor related assays.")
    for row in (row for block in blocks[1:] for row in block):
        row.auxiliary = True
    table = kind.data([row for block in blocks for row in block], recipe, SILENT).table(recipe)
    return recipe.new_learner(0).fit(table.x, table.y)


def describe(structures: Sequence[str], progress: Progress = SILENT) -> np.ndarray:
    """The descriptors of the recipe `best`. NaN marks a compound whose descriptors failed."""
    names = matrices.names_in(FAMILY)
    return preparing.descriptors(structures, names, True, progress).values


class Inputs:
    def __init__(
        self,
        model: TrainedModel,
        offered: CatalogueColumns,
        screened: Screened,
        choices: SelectionChoices,
        progress: Progress,
    ):
        self.model, self.offered, self.choices, self.progress = model, offered, choices, progress
        self.places, self.most_molar = screened.places, screened.most_molar
        self.assays, self.molar = choices.assays(model.assay), model.assay.usual_concentration_m
        self.ids, self.structures = offered.ids[self.places], [offered.structures[place] for place in self.places]
        self.tested = proposals.tested(model.assay)
        self.aim, self.random = choices.aim_in(model.assay), np.random.default_rng(choices.seed)
        self.tested_count, self.count = len(self.tested), choices.count
        shelf = Batch.objects.filter(supply.ON_SHELF, compound__in=compounds_in(offered.catalogue))
        self.on_shelf = np.isin(self.ids, list(shelf.values_list("compound", flat=True)))
        self.taken: list[int] = []

    @cached_property
    def costs(self) -> np.ndarray:
        """Of each candidate at the usual concentration. It is infinite where it is not known."""
        batches = supply.choices(compounds_in(self.offered.catalogue), self.offered.catalogue)
        found = (supply.best(batches.get(key, ()), self.molar, self.model.assay.protocol) for key in self.ids.tolist())
        costs = np.array([np.inf if one is None or one.cost is None else one.cost for one in found])
        if np.isinf(costs).all():
            raise Refusal(f"A budget needs costs: the file of {self.offered.catalogue} needs a price and a pack size.")
        return costs

    def affordable(self) -> np.ndarray:
        if self.choices.budget is None:
            return np.ones(len(self.ids), bool)
        # A reserve takes the place of a candidate, and so may cost about what one does.
        if (to_pick := self.count - len(self.taken)) <= 0:
            return self.costs <= MOST_SHARES * self.choices.budget / self.count
        left, costs = self.choices.budget - self.costs[self.taken].sum(), self.costs.copy()
        costs[self.taken] = np.inf
        # The most that leaves enough for the cheapest way to fill the batch.
        leaving_enough = left - np.sort(costs)[: to_pick - 1].sum()
        limits = (min(leaving_enough, left * MOST_SHARES / to_pick), leaving_enough, min(left, costs.min()))
        return next((costs <= limit for limit in limits if costs.min() <= limit), costs <= left)

    @cached_property
    def processes(self) -> list[Any]:
        return list(map(todays_process, self.assays))

    def offers(self) -> Offers:
        return self._offers

    @cached_property
    def _offers(self) -> Offers:
        from modelling.science.acquisition.outlook import Goal  # loads SciPy

        pending = sorted(blindness.pending(self.model.assay).values_list("compound__smiles", "concentration_M"))
        everything = [*(smiles for smiles, _ in pending), *self.structures]
        x = describe(
            everything, self.progress.part(0, 0.6, f"Computing the descriptors of {len(everything):,} compounds")
        )
        rows, molar = list(range(len(pending))), [concentration for _, concentration in pending]
        for dilution in self.choices.dilutions:
            concentration = float(f"{self.molar * dilution:.6g}")
            dissolving = np.flatnonzero(self.most_molar >= concentration)
            rows += (dissolving + len(pending)).tolist()
            molar += [concentration] * len(dissolving)
        usable = np.isfinite(x[rows]).all(axis=1)
        solutions = Solutions.of(x[rows], np.array(molar))[usable]
        # The same solution is to serve in every assay, each under its own usual conditions.
        goals = [
            Goal(process, self.choices.aim_in(assay), solutions)
            for assay, process in zip(self.assays, self.processes, strict=True)
        ]
        return Offers(goals, np.maximum(np.array(rows)[usable] - len(pending), -1))

    def rough_similarities(self, parents: Sequence[int]) -> np.ndarray:
        comparing = self.progress.part(0, 0.1, f"Comparing the bonds of {len(self.structures):,} compounds")
        compare = partial(rough.similarities, references=self._structures_of(parents))
        parts = []
        for part in parallel_map(compare, batched(self.structures, COMPARED_AT_A_TIME)):
            parts.append(part)
            comparing(min(len(parts) * COMPARED_AT_A_TIME / len(self.structures), 1))
        return np.concatenate(parts)

    def similarities(self, candidates: np.ndarray, parents: Sequence[int]) -> np.ndarray:
        building = self.progress.part(0.1, 1, f"Building the geometries of the {len(candidates):,} nearest")
        geometries = similarity.geometries([self.structures[at] for at in candidates], building)
        return similarity.References(self._structures_of(parents)).similarities(geometries)

    def _structures_of(self, tested: Sequence[int]) -> list[str]:
        return [self.tested[at].compound.smiles for at in tested]

    def predictions(self, ranking: Callable[[], np.ndarray]) -> np.ndarray:
        each_s = PREDICTION_S + Store(list(matrices.method_versions(self.model.descriptors))).typical_s
        affordable = max(int(BUDGET_S / each_s), SHORTLIST_PER_PICK * (self.count + self.choices.reserve))
        asked = np.arange(len(self.places)) if len(self.places) <= affordable else ranking()[:affordable]
        queries = [CompoundQuery(self.structures[at], self.molar) for at in asked]
        found = np.full(len(self.places), np.nan)
        found[asked] = [one.prediction for one in predicting.predict(self.model, queries, self.progress.part(0.6, 1))]
        return found
