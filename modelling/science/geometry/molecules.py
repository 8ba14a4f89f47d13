"""Reads molecules from the text that requests and caches hold, and answers simple questions about them."""

from collections.abc import Callable

import numpy as np
from rdkit import Chem

from core.errors import Refusal

RADON = 86
LANTHANIDES = range(58, 72)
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


def unpaired_electrons(molecule: Chem.Mol) -> int:
    """The lowest spin that the count of electrons allows: a SMILES does not say which state a metal is in."""
    return (sum(atom.GetAtomicNum() for atom in molecule.GetAtoms()) - Chem.GetFormalCharge(molecule)) % 2


def refuse_elements(molecule: Chem.Mol, method: str, covers: Callable[[int], bool]) -> None:
    if missing := {atom.GetSymbol() for atom in molecule.GetAtoms() if not covers(atom.GetAtomicNum())}:
        raise Refusal(f"{method} does not cover {', '.join(sorted(missing))}.")
