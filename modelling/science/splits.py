"""Assigns rows to folds. Rows of one group always stay together."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from datetime import date

import numpy as np
from rdkit import Chem
from rdkit.Chem.Scaffolds import MurckoScaffold

from core.errors import Refusal

Pair = tuple[np.ndarray, np.ndarray]
MANY_ROWS, MOST_SOLVENT_FOLDS = 1500, 10


def at_random(groups: Iterable[Hashable], folds: int, seed: int) -> np.ndarray:
    """Shuffled groups, the largest first, each into the fold that is smallest so far."""
    labels = list(groups)
    sizes = Counter(labels)
    if len(sizes) < 2:
        raise Refusal("Validation needs at least two groups of rows.")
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


def transformation_out(
    transformations: np.ndarray, solvents: np.ndarray, folds: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's fold, and whether it is scored: only if its solvent occurs in that fold's training rows."""
    if len(set(transformations)) < 2:
        raise Refusal("Transformation-out validation needs at least two transformations.")
    assignment = at_random(transformations, folds, seed)
    if not (scored := seen_in_training(solvents, assignment)).any():
        raise Refusal("Transformation-out validation needs a solvent in which two transformations were measured.")
    return assignment, scored


def solvent_out(transformations: np.ndarray, solvents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A fold for each solvent. A row is scored only if its transformation was also measured in another fold.

    In a large table, where each fit is slow, the rarer solvents share folds, each going to the smallest.
    """
    _, assignment, counts = np.unique(solvents, return_inverse=True, return_counts=True)
    if len(solvents) > MANY_ROWS and len(counts) > MOST_SOLVENT_FOLDS:
        sizes, fold_of = np.zeros(MOST_SOLVENT_FOLDS), np.zeros(len(counts), int)
        for solvent in np.argsort(-counts, kind="stable"):
            fold_of[solvent] = sizes.argmin()
            sizes[fold_of[solvent]] += counts[solvent]
        assignment = fold_of[assignment]
    if not (scored := seen_in_training(transformations, assignment)).any():
        raise Refusal("Solvent-out validation needs a transformation that was measured in two solvents.")
    return assignment, scored


def seen_in_training(labels: np.ndarray, assignment: np.ndarray) -> np.ndarray:
    """Whether each row's label also occurs in a fold other than its own."""
    folds = Counter(label for label, _ in set(zip(labels.tolist(), assignment.tolist(), strict=True)))
    return np.array([folds[label] > 1 for label in labels.tolist()])


def pairs(assignment: np.ndarray, *, forward_only: bool = False, scored: np.ndarray | None = None) -> list[Pair]:
    """The training rows of each fold, and those of its held-out rows that are scored."""
    tested = assignment if scored is None else np.where(scored, assignment, -1)
    found = [
        (np.flatnonzero(assignment < fold if forward_only else assignment != fold), np.flatnonzero(tested == fold))
        for fold in np.unique(tested[tested >= 0])
    ]
    if not found or min(len(training) for training, _ in found) == 0:
        raise Refusal("This split leaves nothing to train on or nothing to hold out.")
    return found
