"""BayBE with its defaults, on the campaigns in a JSON file. It runs in an environment of its own."""

import json
import sys
from typing import Any

import numpy as np
import pandas as pd
from baybe import Campaign
from baybe.parameters import SubstanceParameter, TaskParameter
from baybe.searchspace import SearchSpace
from baybe.targets import NumericalTarget
from baybe.utils.random import set_random_seed

from benchmarks.campaigns import EACH_ROUND, experiments


def replay(case: dict[str, Any]) -> float:
    """Other materials are further tasks, as BayBE's guide to transfer learning has it."""
    own, related = (pd.DataFrame(case[name], columns=["smiles", "ie", "material"]) for name in ("own", "related"))
    parameters: list[Any] = [SubstanceParameter("smiles", {one: one for one in [*own.smiles, *related.smiles]})]
    if len(related):
        parameters.append(TaskParameter("material", ["new", *related.material.unique()], active_values=["new"]))
    space = SearchSpace.from_product(parameters)

    def choose(tested: list[int]) -> list[int]:
        campaign = Campaign(space, NumericalTarget("ie").to_objective())
        campaign.add_measurements(pd.concat([own.iloc[tested], related], ignore_index=True).astype({"ie": float}))
        untested = own.drop(index=tested)
        campaign.toggle_discrete_candidates(untested[["smiles"]], exclude=True, complement=True)
        picks = campaign.recommend(min(EACH_ROUND, len(untested)))
        return untested.index[untested.smiles.isin(picks.smiles)].tolist()

    set_random_seed(0)
    return float(np.mean([experiments(own.ie.to_numpy(), case["first"], seed, choose) for seed in case["seeds"]]))


if __name__ == "__main__":
    for one in json.load(sys.stdin):
        print(replay(one), flush=True)
