"""A stand-in for the SOAP kernel that needs no geometry, to choose the structures whose geometry is worth building.

SOAP's short cutoff sees little beyond an atom's neighbours and theirs. So here an atom's vector counts the elements at
0, 1 and 2 bonds from it, and the kernel is the same: K(A, B) = Σ (p·q)², normalised so that K(A, A) = 1.
"""

from collections.abc import Sequence

import numpy as np
from rdkit import Chem

# What an atom counts for at each distance in bonds.
WEIGHTS = np.array([1, 0.4, 0.2], np.float32)


def _vectors(smiles: str) -> tuple[np.ndarray, np.ndarray]:
    """The structure's atomic numbers, and its atoms' vectors, shaped (atoms, distances, those elements)."""
    molecule = Chem.AddHs(Chem.MolFromSmiles(smiles))
    numbers = np.array([molecule.GetAtomWithIdx(at).GetAtomicNum() for at in range(molecule.GetNumAtoms())])
    elements = np.unique(numbers)
    is_apart = Chem.GetDistanceMatrix(molecule)[:, None, :] == np.arange(len(WEIGHTS))[:, None]
    return elements, is_apart * WEIGHTS[:, None] @ (numbers[:, None] == elements).astype(np.float32)


def _moments(smiles: str, shared: np.ndarray) -> np.ndarray:
    """Σ p ⊗ p over its atoms, at a length of 1. Only the parts of the `shared` elements are then kept."""
    elements, vectors = _vectors(smiles)
    flat = vectors.reshape(len(vectors), -1)
    lengths = np.sqrt(np.vecdot(flat, flat))[:, None]
    kept = (vectors @ (elements[:, None] == shared).astype(np.float32)).reshape(len(flat), -1) / lengths
    return (kept.T @ kept).ravel() / np.linalg.norm((flat / lengths).T @ (flat / lengths))


def similarities(structures: Sequence[str], references: Sequence[str]) -> np.ndarray:
    """Of SMILES, shaped (structures, references)."""
    shared = np.unique(np.concatenate([_vectors(smiles)[0] for smiles in references]))
    theirs = np.array([_moments(smiles, shared) for smiles in references])
    return np.array([theirs @ _moments(smiles, shared) for smiles in structures]).reshape(-1, len(references))
