"""Everything the registry works out from one submitted structure."""

import re
from dataclasses import dataclass

from rdkit.Chem import Descriptors, rdMolDescriptors

from core.errors import Refusal
from registry.chemistry import identity, parents, structures
from registry.chemistry.fingerprints import fingerprint


@dataclass(frozen=True, slots=True)
class Parent:
    smiles: str
    keys: identity.Keys
    formula: str
    weight: float
    fingerprint: bytes

    @property
    def elements(self) -> list[str]:
        return re.findall(r"[A-Z][a-z]?", self.formula)


@dataclass(frozen=True, slots=True)
class Substance:
    """What is in the bottle."""

    submitted: str
    smiles: str
    parent: Parent
    form: str
    formula_weight: float
    parents_per_formula: int


def analyse(text: str) -> Substance:
    mol = structures.read(text)
    try:
        split = parents.split(mol)
        smiles = structures.write(split.parent)
        clean = split.parent
        # A molfile's coordinates would give the InChI a geometry for bonds that have none, and neutralising can make
        # two substituents of a stereocentre alike.
        if clean.GetNumConformers() or clean is not mol:
            clean = structures.read(smiles)
            smiles = structures.write(clean)
        formula = rdMolDescriptors.CalcMolFormula(clean)
        parent = Parent(smiles, identity.keys(clean), formula, round(Descriptors.MolWt(clean), 3), fingerprint(clean))
    except (ValueError, RuntimeError) as error:
        raise Refusal(f"The structure is not valid: {' '.join(str(error).split())}.") from None
    if split.parent is mol:
        return Substance(text, smiles, parent, "", parent.weight, 1)
    weight = round(Descriptors.MolWt(mol), 3)
    return Substance(text, structures.write(mol), parent, split.form, weight, split.parents_per_formula)


def redrawn(smiles: str, parent_smiles: str) -> Substance:
    """A batch's salt or solvate, with its parent replaced."""
    return analyse(structures.write(parents.with_other_parent(structures.read(smiles), structures.read(parent_smiles))))


def reanalyse(compounds: list[tuple[int, str]]) -> list[tuple[int, Parent | str]]:
    """Each stored SMILES under today's rules: its parent, or why it has none."""

    def parent(smiles: str) -> Parent | str:
        try:
            return analyse(smiles).parent
        except Refusal as refusal:
            return str(refusal)

    return [(compound_id, parent(smiles)) for compound_id, smiles in compounds]
