"""Extremely randomised trees, grown by scikit-learn and kept as plain arrays."""

from collections.abc import Mapping

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from core.parallel import cores

FEATURE_SHARE = 0.33
SMALLEST_LEAF = 2
ROWS_WORTH_THREADS = 500


def grow(x: np.ndarray, y: np.ndarray, count: int, seed: int) -> dict[str, np.ndarray]:
    """All trees' nodes in one list. A leaf has a negative feature."""
    forest = ExtraTreesRegressor(
        count,
        max_features=FEATURE_SHARE,
        min_samples_leaf=SMALLEST_LEAF,
        random_state=seed,
        n_jobs=cores() if len(y) > ROWS_WORTH_THREADS else 1,
    )
    trees = [one.tree_ for one in forest.fit(x, y).estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = [np.c_[tree.children_left, tree.children_right] + root for tree, root in zip(trees, roots, strict=True)]
    return {
        "roots": roots,
        "children": np.concatenate(children).astype(np.int32),
        "features": np.concatenate([tree.feature for tree in trees]).astype(np.int32),
        "thresholds": np.concatenate([tree.threshold for tree in trees]),
        "values": np.concatenate([tree.value.ravel() for tree in trees]),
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
