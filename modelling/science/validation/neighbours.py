"""Which training compounds a structure resembles, by the similarity that the registry's search uses."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from rdkit import Chem

from registry.chemistry import fingerprints

# The share of training compounds that would themselves count as unlike the rest.
LONELY_SHARE = 0.05
BLOCK = 1000


def bits(structures: Sequence[str], ready: Sequence[bytes] = ()) -> np.ndarray:
    """A row for each SMILES. `ready` holds its fingerprint if that has been worked out already, and else nothing."""
    packed = b"".join(
        known or fingerprints.fingerprint(Chem.MolFromSmiles(smiles))
        for smiles, known in zip_longest(structures, ready)
    )
    return np.unpackbits(np.frombuffer(packed, np.uint8)).reshape(-1, fingerprints.BITS)


def most_alike(asked: np.ndarray, known: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each row of bits: the places in `known` of the most similar, and their Tanimoto similarities."""
    theirs = known.astype(np.float32)
    places = np.zeros((len(asked), min(count, len(known))), dtype=int)
    similarities = np.zeros(places.shape)
    for start in range(0, len(asked), BLOCK):
        block = slice(start, start + BLOCK)
        ours = asked[block].astype(np.float32)
        shared = ours @ theirs.T
        tanimoto = shared / np.maximum(ours.sum(axis=1)[:, None] + theirs.sum(axis=1) - shared, 1)
        places[block] = np.argsort(-tanimoto, axis=1, kind="stable")[:, :count]
        similarities[block] = np.take_along_axis(tanimoto, places[block], axis=1)
    return places, similarities


def least_alike(known: np.ndarray) -> float:
    """How near the nearest of these rows of bits must be, for another to resemble them."""
    return float(np.quantile(most_alike(known, known, 2)[1][:, -1], LONELY_SHARE))
