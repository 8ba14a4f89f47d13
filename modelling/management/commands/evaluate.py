from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.commands import natural
from core.names import named
from experiments.models import Assay
from modelling.learners.recipes import DEFAULT_RECIPE, RECIPES
from modelling.services import datasets, validating

COLUMNS = ("n", "rmse", "mae", "q2", "spearman", "rmse_of_mean")


class Command(Base):
    help = "Score a recipe on an assay's results, with its selection inside the folds. No model is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--assay", required=True)
        parser.add_argument("--recipe", choices=RECIPES, default=DEFAULT_RECIPE)
        parser.add_argument("--split", choices=validating.SPLITS, default="random")
        parser.add_argument("--seed", type=natural, default=0)

    def handle(self, *, assay: str, recipe: str, split: str, seed: int, **options: Any) -> None:
        dataset = datasets.freeze(assay=named(Assay, assay))
        found = validating.evaluate(dataset, RECIPES[recipe], split, seed, self.progress)
        self.table(["split", *COLUMNS], [[split, *map(found.get, COLUMNS)]])
