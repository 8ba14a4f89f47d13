"""The paper's way to choose a blind test."""

from dataclasses import dataclass

import numpy as np

PARENTS = 20
CHILDREN = 5


@dataclass(frozen=True)
class Pick:
    candidate: int
    parent: int
    similarity: float


def draw_parents(tested: int, random: np.random.Generator) -> list[int]:
    return list(random.permutation(tested)[:PARENTS].tolist())


def shuffled_children(similarities: np.ndarray, random: np.random.Generator) -> list[Pick]:
    """The most similar candidates (rows) of each parent (columns), in random order. A shared child counts once."""
    children: dict[int, Pick] = {}
    for parent, column in enumerate(similarities.T):
        for candidate in np.argsort(-column, kind="stable")[:CHILDREN].tolist():
            if candidate not in children or children[candidate].similarity < column[candidate]:
                children[candidate] = Pick(candidate, parent, float(column[candidate]))
    picks = list(children.values())
    return [picks[index] for index in random.permutation(len(picks))]
