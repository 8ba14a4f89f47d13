"""The rotational symmetry number of a geometry."""

from itertools import product

import numpy as np

TOLERANCE_ANGSTROM = 0.05


def symmetry_number(masses: np.ndarray, positions: np.ndarray) -> int:
    """How many rotations, the identity among them, lay every atom on one of the same mass."""
    centred = positions - np.average(positions, axis=0, weights=masses)
    alike = masses[:, None] == masses

    def coincides(moved: np.ndarray) -> bool:
        near = np.linalg.norm(moved[:, None] - centred, axis=-1) < 2 * TOLERANCE_ANGSTROM
        return bool((near & alike).any(axis=1).all())

    radii = np.linalg.norm(centred, axis=1)
    first = radii.argmax()
    if radii[first] < TOLERANCE_ANGSTROM:
        return 1
    off_axis = np.linalg.norm(np.cross(centred, centred[first]), axis=1) / radii[first]
    second = off_axis.argmax()
    if off_axis[second] < TOLERANCE_ANGSTROM:
        return 1 + coincides(-centred)
    # Where two atoms go fixes a rotation, and each can go only to a like atom as far from the centre.
    images = [np.flatnonzero(alike[i] & (np.abs(radii - radii[i]) < TOLERANCE_ANGSTROM)) for i in (first, second)]
    apart = np.linalg.norm(centred[first] - centred[second])
    local = centred @ _frame(centred[first], centred[second]).T
    return sum(
        coincides(local @ _frame(centred[i], centred[j]))
        for i, j in product(*images)
        if abs(np.linalg.norm(centred[i] - centred[j]) - apart) < 2 * TOLERANCE_ANGSTROM
    )


def _frame(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    normal = np.cross(first, second)
    axes = np.array([first, normal, np.cross(first, normal)])
    return axes / np.linalg.norm(axes, axis=1, keepdims=True)
