from dataclasses import replace

import pytest

from modelling.learners.recipes import RECIPES


@pytest.fixture
def train(manage, monkeypatch):
    """Trains `quick` on ZE41, with a smaller vote."""
    quick = RECIPES["quick"]
    small = replace(quick, selection=replace(quick.selection, seeds=2), in_validation={"seeds": 2})
    monkeypatch.setitem(RECIPES, "quick", small)
    return lambda *options: manage("train", "--assay", "ZE41", "--recipe", "quick", *options)[0]
