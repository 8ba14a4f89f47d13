"""Trees kept as plain arrays, and extremely randomised ones grown by scikit-learn."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from core.parallel import cores

FEATURE_SHARE = 0.33
SMALLEST_LEAF = 2
ROWS_WORTH_THREADS = 500


class Tree(NamedTuple):
    """By node. A leaf has a negative feature, and a row goes to the second child if it exceeds the threshold."""

    children: np.ndarray
    features: np.ndarray
    thresholds: np.ndarray
    values: np.ndarray


def grow(
    x: np.ndarray, y: np.ndarray, count: int, seed: int, smallest_leaf: int = SMALLEST_LEAF
) -> dict[str, np.ndarray]:
    forest = ExtraTreesRegressor(
        count,
        max_features=FEATURE_SHARE,
        min_samples_leaf=smallest_leaf,
        random_state=seed,
        n_jobs=cores() if len(y) > ROWS_WORTH_THREADS else 1,
    )
    grown = [one.tree_ for one in forest.fit(x, y).estimators_]
    return joined(
        [
            Tree(np.c_[one.children_left, one.children_right], one.feature, one.threshold, one.value.ravel())
            for one in grown
        ]
    )


def joined(trees: Sequence[Tree]) -> dict[str, np.ndarray]:
    """All trees' nodes in one list."""
    roots = np.cumsum([0, *(len(tree.values) for tree in trees[:-1])])
    children = [tree.children + root for tree, root in zip(trees, roots, strict=True)]
    return {
        "roots": roots,
        "children": np.concatenate(children).astype(np.int32),
        "features": np.concatenate([tree.features for tree in trees]).astype(np.int32),
        "thresholds": np.concatenate([tree.thresholds for tree in trees]),
        "values": np.concatenate([tree.values for tree in trees]),
    }


def predictions(arrays: Mapping[str, np.ndarray], x: np.ndarray) -> np.ndarray:
    """Shaped (trees, rows)."""
    x = x.astype(np.float32)  # as the trees saw their training rows
    nodes = np.repeat(arrays["roots"], len(x))
    moving = np.arange(len(nodes))
    while len(moving := moving[arrays["features"][nodes[moving]] >= 0]):
        at = nodes[moving]
        goes_right = x[moving % len(x), arrays["features"][at]] > arrays["thresholds"][at]
        nodes[moving] = arrays["children"][at, goes_right.astype(int)]
    return arrays["values"][nodes].reshape(-1, len(x))
