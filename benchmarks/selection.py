"""The feature vote against scikit-learn's RFE, on RDKit descriptors of the NCI compounds that ship with RDKit."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import combinations, islice
from pathlib import Path

import numpy as np
from rdkit import Chem, RDConfig, rdBase
from rdkit.Chem import Descriptors, rdDistGeom
from rdkit.Chem import rdMolDescriptors as families
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import RFE
from sklearn.model_selection import KFold

from benchmarks.figures import Figure, seconds
from core.parallel import batched, cores, parallel_map
from modelling.science.selection.vote import Tally, choose

PEER = "scikit-learn RFE"
COLUMNS, SIZE, FOLDS, SEEDS = 1260, 5, 10, 100
# Their number was fixed before these seeds were first run. Never change either to move the p-value.
PEER_SEEDS = range(1000, 1100)
MOST_HEAVY_ATOMS = 20
FAMILIES = ("CalcAUTOCORR2D", "CalcAUTOCORR3D", "CalcMORSE", "CalcRDF", "CalcWHIM", "CalcGETAWAY", "GetUSRCAT")


def measure() -> Iterator[Figure]:
    described = _descriptors(750)
    yield from _study_size(*_table(described[::10]))
    x, y = _table(described)
    yield _tenfold_size(x, y)
    yield _largest_size(x)


def _study_size(x: np.ndarray, y: np.ndarray) -> Iterator[Figure]:
    case, folds = f"75 x {COLUMNS}", _folds(x)
    choose(x, y, folds[:1], seeds=1)  # compiles
    ours_s = seconds(lambda: choose(x, y, folds, size=SIZE, seeds=SEEDS))
    theirs, run_s = _peer(x[folds[0]], y[folds[0]], PEER_SEEDS)
    yield Figure(case, "seconds a vote of 1000 runs", ours_s, PEER, run_s * FOLDS * SEEDS)
    ours = choose(x, y, folds[:1], size=SIZE, seeds=1000, seed=PEER_SEEDS.start)[0]
    yield _agreement(case, ours, theirs)
    yield Figure(case, "p-value of that difference in frequencies", _p_value(ours, theirs))
    yield Figure(case, "seconds an ANOVA vote of 1000 runs", seconds(lambda: choose(x, y, folds, method="anova")))


def _tenfold_size(x: np.ndarray, y: np.ndarray) -> Figure:
    rows, runs = _folds(x)[0], 4 * cores()
    ours_s = seconds(lambda: choose(x, y, [rows], size=SIZE, seeds=runs)) / runs
    return Figure(f"750 x {COLUMNS}", "seconds a run", ours_s, PEER, _peer(x[rows], y[rows], range(cores()))[1])


def _largest_size(x: np.ndarray) -> Figure:
    """Embedding 5,000 compounds would take longer than the rest, so each row takes its columns from two of the 750."""
    random = np.random.default_rng(0)
    first, second = random.integers(len(x), size=(2, 5000))
    x = np.where(np.arange(COLUMNS) < COLUMNS // 2, x[first], x[second])
    x = np.where(x == x.round(), x, x * random.normal(1, 0.01, x.shape))
    y = _efficiencies(x)
    ours_s = seconds(lambda: choose(x, y, _folds(x)[:1], size=SIZE, seeds=cores())) / cores()
    return Figure(f"5000 x {COLUMNS}", "seconds a run", ours_s)


def _agreement(case: str, ours: np.ndarray, theirs: np.ndarray) -> Figure:
    """The distance between two sets of seeds of one size, averaged over many ways to draw the sets."""
    random, half = np.random.default_rng(0), len(theirs) // 2
    distances = []
    for _ in range(500):
        shuffled = random.permutation(theirs)
        sets = random.permutation(ours)[:half], shuffled[:half], shuffled[half:]
        distances.append([_distance(a, b) for a, b in combinations(sets, 2)])
    to_first, to_second, between = np.mean(distances, axis=0)
    metric = f"distance from the peer's frequencies at {half} seeds"
    return Figure(case, metric, (to_first + to_second) / 2, "scikit-learn with other seeds", between)


def _p_value(ours: np.ndarray, theirs: np.ndarray) -> float:
    """How often the two sides' runs lie as far apart when they are dealt to the sides at random."""
    random, runs = np.random.default_rng(0), np.concatenate([theirs, ours])
    dealt = [_distance(*np.split(random.permutation(runs), [len(theirs)])) for _ in range(1000)]
    return float(np.mean(np.array(dealt) >= _distance(theirs, ours)))


def _distance(first: np.ndarray, second: np.ndarray) -> float:
    """Σ |difference in frequency| over the columns."""
    return float(np.abs(Tally.of(first, COLUMNS).frequencies - Tally.of(second, COLUMNS).frequencies).sum())


def _peer(x: np.ndarray, y: np.ndarray, seeds: range) -> tuple[np.ndarray, float]:
    """The choices, and the seconds a run with a process on every core. Starting the processes is not counted."""
    choices, times = zip(*parallel_map(partial(_peer_run, x, y), seeds), strict=True)
    return np.array(choices), float(np.mean(times)) / cores()


def _peer_run(x: np.ndarray, y: np.ndarray, seed: int) -> tuple[np.ndarray, float]:
    start = time.perf_counter()
    forest = RandomForestRegressor(100, random_state=seed)
    chosen = RFE(forest, step=0.1, n_features_to_select=SIZE).fit(x, y).get_support(indices=True)
    return chosen, time.perf_counter() - start


def _folds(x: np.ndarray) -> list[np.ndarray]:
    return [training for training, _ in KFold(FOLDS, shuffle=True, random_state=0).split(x)]


def _table(described: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    usable = (np.abs(described) < np.finfo(np.float32).max).all(axis=0) & (np.ptp(described, axis=0) > 0)
    x = described[:, usable][:, :COLUMNS]
    assert x.shape[1] == COLUMNS
    return x, _efficiencies(x)


def _efficiencies(x: np.ndarray) -> np.ndarray:
    """Made up from five columns and noise: whole percentages, at most 100, with a long tail of accelerators."""
    random = np.random.default_rng(0)
    causes = x[:, random.choice(COLUMNS, 5, replace=False)]
    signal = np.tanh((causes - causes.mean(axis=0)) / causes.std(axis=0)).sum(axis=1)
    power_db = 2 * signal / signal.std() + random.normal(1, 2, len(x))
    return np.round(100 * (1 - 10 ** (-power_db / 10)))


def _descriptors(count: int) -> np.ndarray:
    lines = (Path(RDConfig.RDDataDir) / "NCI" / "first_5K.smi").read_text().splitlines()
    batches = parallel_map(_describe, batched((line.split()[0] for line in lines), 50))
    return np.array(list(islice((row for batch in batches for row in batch), count)))


def _describe(smiles: list[str]) -> list[list[float]]:
    """Rows for the small, single-fragment organics among these."""
    organic = {"C", "N", "O", "S", "P", "F", "Cl", "Br"}
    rows = []
    with rdBase.BlockLogs():
        for flat in map(Chem.MolFromSmiles, (text for text in smiles if "." not in text)):
            if flat is None or not 4 <= flat.GetNumAtoms() <= MOST_HEAVY_ATOMS:
                continue
            solid = Chem.AddHs(flat)
            if {atom.GetSymbol() for atom in flat.GetAtoms()} - organic or rdDistGeom.EmbedMolecule(solid, 5, 1) < 0:
                continue
            row = list(Descriptors.CalcMolDescriptors(flat).values())
            rows.append(row + [value for family in FAMILIES for value in getattr(families, family)(solid)])
    return rows
