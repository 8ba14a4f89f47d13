from dataclasses import replace

import numpy as np
import pytest

from experiments.models import Result
from modelling.science.validation.recipes import RECIPES, Selection


@pytest.fixture
def small_recipes(monkeypatch):
    """Every recipe with a smaller ensemble in validation, and any vote by ANOVA on 2D descriptors."""
    for name, recipe in RECIPES.items():
        if recipe.selection:
            vote = Selection("2d", "anova", seeds=1)
            small = replace(recipe, features=vote, in_validation={"seeds": 2, "folds": 2, "epochs": 8})
            monkeypatch.setitem(RECIPES, name, small)


@pytest.fixture
def train(manage, small_recipes):
    return lambda *options: manage("train", "--assay", "ZE41", *options)[0]


@pytest.fixture
def scramble(ze41):
    """Replaces ZE41's values by noise."""

    def run():
        results = list(ze41.results.all())
        for result, value in zip(results, np.random.default_rng(0).normal(-50, 40, len(results)), strict=True):
            Result.objects.filter(id=result.id).update(value=value)

    return run


@pytest.fixture
def twin(manage, ze41, file):
    """Loads ZE41's values, and two more compounds, as another assay on the same metal."""

    def load(name="Twin"):
        lines = [f"{smiles},{value}" for smiles, value in ze41.results.values_list("compound__smiles", "value")]
        manage("add_assay", name, "--metal", "Mg")
        manage("import_results", file("\n".join(["smiles,ie", *lines, "CCCCCO,90", "CCCCCCO,90"])), "--assay", name)

    return load
