"""Campaigns replayed on measured data: how many experiments it takes to find half of the best tenth."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from math import ceil
from statistics import fmean, geometric_mean, mode

import numpy as np

from benchmarks import home
from benchmarks.accuracy import EXCORR
from benchmarks.figures import Figure
from core.parallel import batched, parallel_map
from core.progress import SILENT
from modelling.kinds.compounds import rows as compound_rows
from modelling.science import threads
from modelling.science.acquisition.strategies import DEFAULT_STRATEGY, STRATEGIES, Aim, Solutions

FIRST, EACH_ROUND, SEEDS = 10, 5, 200
ALLOYS = {"CPMg220ppmFe": "CPMg220ppmFe", "powder": "aluminium powder"}
RANDOM, PERFECT = "random choice", "knowing every result"


@dataclass(frozen=True)
class Measured:
    ie: np.ndarray
    x: np.ndarray
    kernel: np.ndarray


class Replay:
    """A `SelectionInputs` that shows a strategy the results of the compounds chosen so far, and no others."""

    aim = Aim()

    def __init__(self, data: Measured, tested: list[int], random: np.random.Generator) -> None:
        self.x, self.kernel, self.tested, self.random = data.x, data.kernel, np.array(tested), random
        self.untested, self.values = np.setdiff1d(np.arange(len(data.ie)), tested), data.ie[tested]

    def solutions(self) -> Solutions:
        return Solutions(self.x[self.tested], self.x[:0], self.x[self.untested])

    def similarities(self, parents: Sequence[int]) -> np.ndarray:
        return self.kernel[np.ix_(self.untested, self.tested[list(parents)])]

    def predictions(self, ranking: Callable[[], np.ndarray]) -> np.ndarray:
        raise NotImplementedError("A replay trains no model.")


def _campaign(data: Measured, strategy: str, seed: int) -> int:
    """The first ten count, and so does all of the last round. Compounds tied with the best tenth belong to it."""
    best = data.ie >= np.sort(data.ie)[-round(len(data.ie) / 10)]
    random = np.random.default_rng(seed)
    order = random.permutation(len(best)).tolist()
    tested = order[:FIRST]
    if strategy == PERFECT:
        order[FIRST:] = sorted(order[FIRST:], key=lambda at: -data.ie[at])
    while best[tested].sum() < ceil(best.sum() / 2):
        if strategy in (RANDOM, PERFECT):
            tested = order[: len(tested) + EACH_ROUND]
        else:
            replay = Replay(data, tested, random)
            picks = list(islice(STRATEGIES[strategy].picks(replay), EACH_ROUND))
            if not picks:  # only compounds without a geometry or descriptors are left
                return len(best)
            tested = [*tested, *(replay.untested[pick.candidate] for pick in picks)]
    return len(tested)


def _campaigns(data: Measured, strategy: str, seeds: list[int]) -> list[int]:
    with threads.blas(small=True):
        return [_campaign(data, strategy, seed) for seed in seeds]


def _measured() -> Iterator[tuple[str, Measured]]:
    from experiments.models import Result
    from modelling.services.discovery import candidates
    from modelling.services.features import similarity

    with EXCORR.open(encoding="utf-8") as whole, (home.folder() / "some.csv").open("w", encoding="utf-8") as part:
        header, *lines = csv.reader(whole)
        csv.writer(part).writerows([header, *(line for line in lines if line[header.index("Alloy")] in ALLOYS)])
    home.manage("import_results", part.name)
    home.manage("load_study", "ze41")
    for alloy, name in (ALLOYS | {"ZE41": "DS75"}).items():
        results = Result.objects.filter(assay__material__alloy=alloy).select_related("compound")
        molar = mode(result.concentration_M for result in results)
        by_compound, _ = compound_rows.one_per_compound(results, molar)
        ordered = sorted(by_compound.values(), key=lambda result: result.compound.inchikey)
        # ExCorr draws some compounds both with and without their stereo.
        taken = list({one.compound.skeleton: one for one in ordered}.values()) if alloy in ALLOYS else ordered
        structures = [result.compound.smiles for result in taken]
        references = similarity.References(structures)
        x = candidates.solutions_of(structures, molar, SILENT)
        ie = np.array([result.value for result in taken])
        yield f"{name}, {len(ie)} compounds", Measured(ie, x, references.similarities(references.geometries))


def measure() -> Iterator[Figure]:
    home.empty()
    sets = dict(_measured())

    def experiments(strategy: str) -> list[float]:
        runs = (parallel_map(partial(_campaigns, data, strategy), batched(range(SEEDS), 10)) for data in sets.values())
        return [fmean(count for several in run for count in several) for run in runs]

    chance = experiments(RANDOM)
    for strategy in (DEFAULT_STRATEGY, "exchem", PERFECT):
        ours, metric = experiments(strategy), "experiments to half of the best tenth"
        both = geometric_mean(ours), geometric_mean(chance)
        yield Figure(strategy, f"geometric mean of {metric}", both[0], RANDOM, both[1])
        yield Figure(strategy, "geometric mean of our experiments over random choice's", both[0] / both[1])
        for name, count, peer in zip(sets, ours, chance, strict=True):
            yield Figure(f"{strategy} on {name}", metric, count, RANDOM, peer)
