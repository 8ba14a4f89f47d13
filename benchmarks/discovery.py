"""Campaigns replayed on measured data: how many experiments it takes to find half of the best tenth."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from statistics import fmean, geometric_mean
from typing import Any

import numpy as np

from benchmarks import campaigns, home, literature, peers
from benchmarks.campaigns import EACH_ROUND
from benchmarks.figures import Figure
from benchmarks.literature import Results
from core.parallel import parallel_map
from modelling.science import threads
from modelling.science.acquisition.aims import Aim
from modelling.science.acquisition.outlook import Goal
from modelling.science.acquisition.strategies import DEFAULT_STRATEGY, STRATEGIES, Offers
from modelling.science.validation.recipes import RECIPES

# Without related assays, a campaign starts from random results. BayBE, being slow, replays the first few of these.
FIRST, SEEDS, PEER_SEEDS, RANDOM_SEEDS = 10, 200, 8, 2000
RANDOM, PERFECT, METRIC = "random choice", "knowing every result", "experiments to half of the best tenth"


@dataclass(frozen=True)
class Case:
    """One material's compounds as candidates. Any other material in the data is in view."""

    name: str
    data: Results
    material: int = 0

    @property
    def candidates(self) -> np.ndarray:
        own = self.data.own(self.material)
        return own[self.data.is_scored[own]]

    @property
    def first(self) -> int:
        return 0 if len(self.data.others(self.material)) else FIRST


class Replay:
    """A `SelectionInputs` that shows a strategy the results of the compounds chosen so far, and no others."""

    aim, count = Aim(), EACH_ROUND

    def __init__(self, case: Case, tested: np.ndarray, untested: np.ndarray, random: np.random.Generator) -> None:
        self.case, self.tested, self.untested, self.random = case, tested, untested, random
        self.tested_count, self.on_shelf = len(tested), np.zeros(len(untested), bool)

    def affordable(self) -> np.ndarray:
        return ~self.on_shelf

    def offers(self) -> Offers:
        data, material = self.case.data, self.case.material
        x, known = data.seen_from(material), np.r_[self.tested, data.others(material)]
        process = RECIPES["best"].new_learner(0).fit(x[known], data.y[known])
        return Offers([Goal(process, self.aim, x[self.untested])], np.arange(len(self.untested)))


def _campaign(case: Case, strategy: str, seed: int) -> int:
    rows, random = case.candidates, np.random.default_rng([seed, 1])
    ie = case.data.y[rows]

    def choose(tested: list[int]) -> Sequence[int]:
        untested = np.setdiff1d(np.arange(len(rows)), tested)
        if strategy in (RANDOM, PERFECT):
            return list(
                (random.permutation(untested) if strategy == RANDOM else untested[np.argsort(-ie[untested])])[
                    :EACH_ROUND
                ]
            )
        replay: Any = Replay(case, rows[tested], rows[untested], random)
        return [untested[pick.candidate] for pick in islice(STRATEGIES[strategy].picks(replay), EACH_ROUND)]

    return campaigns.experiments(ie, case.first, seed, choose)


def _mean(strategy: str, seeds: int, case: Case) -> float:
    with threads.blas(small=True):
        return fmean(_campaign(case, strategy, seed) for seed in range(seeds))


def _means(cases: Sequence[Case], strategy: str, seeds: int) -> np.ndarray:
    return np.array(list(parallel_map(partial(_mean, strategy, seeds), cases)))


def _baybe(cases: Sequence[Case], seeds: int) -> np.ndarray:
    def rows(case: Case, places: np.ndarray) -> list[tuple[str, float, str]]:
        data, numbers = case.data, case.data.seen_from(case.material).assay
        return [
            (str(data.smiles[at]), data.y[at], f"material {numbers[at]}" if numbers[at] else "new") for at in places
        ]

    given = [
        {
            "own": rows(case, case.candidates),
            "related": rows(case, np.intersect1d(case.data.others(case.material), np.flatnonzero(case.data.is_scored))),
            "first": case.first,
            "seeds": list(range(seeds)),
        }
        for case in cases
    ]
    command = [str(peers.python("discovery_peer")), "-W", "ignore", "-m", "benchmarks.discovery_peer"]
    done = subprocess.run(
        command, input=json.dumps(given), cwd=peers.ROOT, stdout=subprocess.PIPE, text=True, check=True
    )
    return np.array(done.stdout.split(), float)


def _against(name: str, ours: np.ndarray, peer: str, theirs: np.ndarray) -> Iterator[Figure]:
    yield Figure(name, f"geometric mean of {METRIC}", geometric_mean(ours), peer, geometric_mean(theirs))
    yield Figure(name, f"geometric mean of our experiments over those of {peer}", geometric_mean(ours / theirs))


def measure() -> Iterator[Figure]:
    if not literature.EXCORR.exists():
        print(f"The campaigns are skipped: they need {literature.EXCORR}.", file=sys.stderr)
        return
    home.empty()
    from experiments.services import study

    assays = literature.magnesium()
    data, groups = Results.of(assays), literature.groups_of(assays)
    new = [Case(assay.material.alloy, data, at) for at, assay in enumerate(assays)]
    # Starting from no results, a campaign has nothing left to chance.
    ours, chance, perfect = _means(new, DEFAULT_STRATEGY, 1), _means(new, RANDOM, RANDOM_SEEDS), _means(new, PERFECT, 1)
    for name, members in groups.items():
        yield from _against(f"new material, {name}", ours[members], RANDOM, chance[members])
    yield from _against(f"new material, {PERFECT}", perfect, RANDOM, chance)
    for case, count, peer in zip(new, ours, chance, strict=True):
        yield Figure(f"{case.name} as the new material", METRIC, count, RANDOM, peer)

    largest = literature.load(lambda row: row["Alloy"] == "powder")[:2]
    alone = [Case(assay.material.alloy, Results.of([assay])) for assay in (*largest, study.load_study("ze41"))]
    by_itself, by_chance = _means(alone, DEFAULT_STRATEGY, SEEDS), _means(alone, RANDOM, RANDOM_SEEDS)
    yield from _against("no related assay", by_itself, RANDOM, by_chance)
    for case, count, peer in zip(alone, by_itself, by_chance, strict=True):
        yield Figure(f"{case.name} without related assays", METRIC, count, RANDOM, peer)

    name = f"no related assay, the first {PEER_SEEDS} campaigns"
    yield from _against(name, _means(alone, DEFAULT_STRATEGY, PEER_SEEDS), "BayBE", _baybe(alone, PEER_SEEDS))
    theirs = _baybe(new, 1)
    for name, members in groups.items():
        yield from _against(f"new material, {name}", ours[members], "BayBE", theirs[members])
