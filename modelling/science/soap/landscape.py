"""Kernel PCA of the tested compounds' similarities, and a catalogue projected onto it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

# The map shows two. The rest serve to find a compound's neighbours.
COMPONENTS = 24
NEIGHBOURS = 10


@dataclass(frozen=True)
class Map:
    """Its points are the tested compounds, and then the catalogue's."""

    ids: np.ndarray
    coordinates: np.ndarray
    # For each point, the most similar other tested compound.
    parents: np.ndarray
    similarities: np.ndarray
    # For each tested compound, the ids of the most similar in the catalogue.
    children: np.ndarray

    @property
    def tested(self) -> int:
        return len(self.children)

    def near(self, point: int, count: int) -> np.ndarray:
        """The ids of so many catalogue compounds that the point's nearest are among them, or all but surely so."""
        if point < self.tested:
            return self.children[point]
        offsets = self.coordinates[self.tested :] - self.coordinates[point]
        return self.ids[self.tested + np.argsort(np.vecdot(offsets, offsets), kind="stable")[:count]]


def draw(
    ids: np.ndarray, kernel: np.ndarray, catalogue: Iterable[tuple[np.ndarray, np.ndarray]]
) -> tuple[Map, list[float]]:
    """Also gives the first two axes' shares of the variance. The catalogue comes in blocks of ids and similarities."""
    from sklearn.decomposition import KernelPCA

    kernel = (kernel + kernel.T).astype(float) / 2
    analysis = KernelPCA(min(COMPONENTS, len(ids) - 1), kernel="precomputed", eigen_solver="arpack", random_state=0)
    own = analysis.fit_transform(kernel)
    others = kernel - np.eye(len(ids))
    parts = [(ids, own, others.argmax(axis=1), others.max(axis=1))]
    children, closeness = np.empty((0, len(ids)), int), np.empty((0, len(ids)), np.float32)
    for block_ids, block in catalogue:
        if len(block):
            parts.append((block_ids, analysis.transform(block), block.argmax(axis=1), block.max(axis=1)))
            children = np.vstack([children, np.broadcast_to(block_ids[:, None], block.shape)])
            closeness = np.vstack([closeness, block])
            best = np.argsort(-closeness, axis=0, kind="stable")[:NEIGHBOURS]
            children, closeness = np.take_along_axis(children, best, 0), np.take_along_axis(closeness, best, 0)
    points, coordinates, parents, similarities = map(np.concatenate, zip(*parts, strict=True))
    found = Map(
        points, coordinates.astype(np.float32), ids[parents], similarities.astype(np.float32), children.T.copy()
    )
    return found, (analysis.eigenvalues_[:2] / (np.trace(kernel) - kernel.sum() / len(kernel))).tolist()
