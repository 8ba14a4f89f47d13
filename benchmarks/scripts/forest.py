"""Predicts a file with RDKit's descriptors and a stored forest: `python -m benchmarks.scripts.forest FILE FOREST`."""

import sys
from multiprocessing import get_context

import joblib
import numpy as np
import pandas as pd
from rdkit import Chem
from rdkit.Chem import Descriptors


def describe(smiles: str) -> np.ndarray:
    values = np.array(list(Descriptors.CalcMolDescriptors(Chem.MolFromSmiles(smiles)).values()), float)
    return np.nan_to_num(values).clip(-1e30, 1e30)


if __name__ == "__main__":
    table = pd.read_csv(sys.argv[1])
    with get_context("fork").Pool() as pool:
        x = pool.map(describe, table.smiles, 100)
    table.assign(prediction=joblib.load(sys.argv[2]).predict(x)).to_csv(sys.stdout, index=False)
