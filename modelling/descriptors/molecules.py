"""Turns the text that requests and caches hold into molecules."""

import numpy as np
from rdkit import Chem

from core.errors import Refusal

_WILDCARD = Chem.MolFromSmarts("[#0]")


def from_smiles(smiles: str) -> Chem.Mol:
    parameters = Chem.SmilesParserParams()
    # Otherwise 'CCO Cl' is ethanol, named Cl.
    parameters.parseName = False
    molecule = Chem.MolFromSmiles(smiles, parameters)
    if molecule is None or not molecule.GetNumAtoms():
        raise Refusal("The SMILES cannot be read.")
    if molecule.HasSubstructMatch(_WILDCARD):
        raise Refusal("The structure has an atom of no particular element.")
    molecule.RemoveAllConformers()
    return molecule


def from_molblock(molblock: str) -> Chem.Mol:
    molecule = Chem.MolFromMolBlock(molblock, removeHs=False)
    if molecule is None or not molecule.GetNumAtoms():
        raise Refusal("The stored geometry cannot be read.")
    return molecule


def with_positions(molecule: Chem.Mol, positions: np.ndarray) -> Chem.Mol:
    """A copy whose only conformer has these positions, in Å."""
    placed = Chem.Mol(molecule)
    placed.RemoveAllConformers()
    conformer = Chem.Conformer(placed.GetNumAtoms())
    conformer.SetPositions(np.ascontiguousarray(positions, dtype=np.float64))
    placed.AddConformer(conformer, assignId=True)
    return placed
