"""Assigns rows to folds. Rows of one group always stay together."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from datetime import date

import numpy as np
from rdkit import Chem
from rdkit.Chem.Scaffolds import MurckoScaffold

from core.errors import Refusal

Pair = tuple[np.ndarray, np.ndarray]


def at_random(groups: Iterable[Hashable], folds: int, seed: int) -> np.ndarray:
    """Shuffled groups, the largest first, each into the fold that is smallest so far."""
    labels = list(groups)
    sizes = Counter(labels)
    if len(sizes) < 2:
        raise Refusal("Validation needs at least two groups of compounds.")
    names = list(sizes)
    shuffled = [names[index] for index in np.random.default_rng(seed).permutation(len(names))]
    filled = np.zeros(min(folds, len(names)), dtype=int)
    fold_of = {}
    for name in sorted(shuffled, key=lambda name: -sizes[name]):
        fold_of[name] = int(filled.argmin())
        filled[fold_of[name]] += sizes[name]
    return np.array([fold_of[label] for label in labels])


def scaffolds_of(smiles: Sequence[str], groups: Sequence[str]) -> list[str]:
    """Wider groups: each row's Murcko scaffold. A compound without rings has none, and stands alone."""
    scaffolds: dict[str, str] = {}
    for structure, group in zip(smiles, groups, strict=True):
        if group not in scaffolds:
            scaffolds[group] = MurckoScaffold.MurckoScaffoldSmiles(mol=Chem.MolFromSmiles(structure)) or group
    return [scaffolds[group] for group in groups]


def by_date(dates: Sequence[date | None], groups: Sequence[str], folds: int) -> np.ndarray:
    """The earlier half only trains; the later compounds form consecutive folds. Undated rows count as the latest."""
    first: dict[str, date] = {}
    for day, group in zip(dates, groups, strict=True):
        first[group] = min(first.get(group, date.max), day or date.max)
    days = np.array([first[group].toordinal() for group in groups])
    if len(set(days)) < 2:
        raise Refusal("A split by date needs results from at least two dates.")
    starts = np.unique(np.quantile(days, np.linspace(0.5, 1, folds + 1), method="higher"))
    return np.searchsorted(starts[starts > days.min()][:folds], days, side="right") - 1


def pairs(assignment: np.ndarray, *, forward_only: bool = False) -> list[Pair]:
    """The training rows and the held-out rows of each fold."""
    found = [
        (np.flatnonzero(assignment < fold if forward_only else assignment != fold), np.flatnonzero(assignment == fold))
        for fold in np.unique(assignment[assignment >= 0])
    ]
    if not found or min(len(training) for training, _ in found) == 0:
        raise Refusal("This split leaves nothing to train on or nothing to hold out.")
    return found
