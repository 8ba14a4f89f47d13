from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.commands import natural
from core.names import named
from experiments.models import Assay
from modelling.learners.recipes import DEFAULT_RECIPE, RECIPES
from modelling.services import datasets, validating

COLUMNS = ("split", "n", "rmse", "mae", "q2", "spearman")
BOUNDED = COLUMNS[2:]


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
        line = {name: getattr(found, name) for name in COLUMNS}
        line |= {"rmse_of_mean": found.mean.rmse, "rmse_shuffled": found.shuffled.rmse, "interval_width": found.width}
        for name in BOUNDED:
            line |= zip((f"{name}_low", f"{name}_high"), found.bounds.get(name, (None, None)), strict=True)
        self.table(list(line), [list(line.values())])
