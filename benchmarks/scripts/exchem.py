"""ExChem from SMILES to candidates: RDKit's geometries, DScribe's vectors, and one matrix product.

python -m benchmarks.scripts.exchem CATALOGUE.csv TESTED.csv
"""

import os
import sys
from functools import partial
from multiprocessing import get_context

import numpy as np
import pandas as pd
from ase import Atoms
from dscribe.descriptors import SOAP
from rdkit import Chem
from rdkit.Chem import rdDistGeom, rdForceFieldHelpers
from threadpoolctl import threadpool_limits


def geometry(molecule: Chem.Mol) -> Atoms | None:
    molecule = Chem.AddHs(molecule)
    if rdDistGeom.EmbedMolecule(molecule, maxAttempts=10, randomSeed=0) < 0:
        return None
    rdForceFieldHelpers.MMFFOptimizeMolecule(molecule)
    return Atoms([atom.GetAtomicNum() for atom in molecule.GetAtoms()], molecule.GetConformer().GetPositions())


def vectors(
    soap: SOAP, molecules: list[Atoms], columns: np.ndarray | slice = np.s_[:]
) -> tuple[np.ndarray, np.ndarray]:
    """Each atom's, scaled so that a molecule's similarity to itself is 1; and where each molecule starts."""
    scaled = []
    for own in map(soap.create, molecules):
        own /= np.sqrt(np.einsum("ij,ij->i", own, own))[:, None]
        scaled.append(own[:, columns] / np.square(own @ own.T).sum() ** 0.25)
    return np.vstack(scaled), np.cumsum([0, *map(len, molecules)])[:-1]


def similarities(soap: SOAP, tested: list[Atoms], molecules: list[Atoms]) -> np.ndarray:
    with threadpool_limits(1):
        theirs, their_starts = vectors(soap, tested)
        # Only the columns in which a tested compound has anything count in the product.
        theirs, found = theirs[:, (used := np.flatnonzero(theirs.any(axis=0)))], []
        for start in range(0, len(molecules), 100):
            ours, our_starts = vectors(soap, molecules[start : start + 100], used)
            found.append(np.add.reduceat(np.add.reduceat(np.square(ours @ theirs.T), our_starts), their_starts, axis=1))
    return np.vstack(found)


def kernel(tested: list[Atoms], molecules: list[Atoms]) -> np.ndarray:
    elements = sorted({int(number) for one in (*tested, *molecules) for number in one.numbers})
    soap = SOAP(species=elements, r_cut=2.0, sigma=0.3, n_max=8, l_max=6, dtype="float32")
    size = -(-len(molecules) // len(os.sched_getaffinity(0)))
    with get_context("fork").Pool() as pool:
        parts = [molecules[start : start + size] for start in range(0, len(molecules), size)]
        return np.vstack(pool.map(partial(similarities, soap, tested), parts))


if __name__ == "__main__":
    offered, known = (
        [one for one in map(Chem.MolFromSmiles, pd.read_csv(path).filter(regex="(?i)smiles").iloc[:, 0]) if one]
        for path in sys.argv[1:]
    )
    random = np.random.default_rng(0)
    parents = [known[at] for at in random.permutation(len(known))[:20]]
    with get_context("fork").Pool() as workers:
        built = workers.map(geometry, [*parents, *offered], 50)
    usable = [at for at, one in enumerate(built[20:]) if one]
    alike = kernel(list(filter(None, built[:20])), [built[20 + at] for at in usable])
    for child in random.permutation(np.unique(np.argsort(-alike, axis=0)[:5]))[:20]:
        print(Chem.MolToSmiles(offered[usable[child]]))
