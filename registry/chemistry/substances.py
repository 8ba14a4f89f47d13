"""Everything the registry works out from one submitted structure."""

import re
from contextlib import suppress
from dataclasses import dataclass

from rdkit import Chem
from rdkit.Chem import Descriptors, rdMolDescriptors

from core.errors import Refusal
from registry.chemistry import identity, parents, structures
from registry.chemistry.fingerprints import fingerprint

ATROPISOMER = "It is drawn as one atropisomer. The registry does not tell these apart, and holds them as one compound."
MIXTURE = (
    "The structure is several substances, so it counts as none of them and stays out of datasets. "
    "To see their synergy, enter each as a component with its own concentration."
)


@dataclass(frozen=True, slots=True)
class Parent:
    """For a substance without a structure, all but the keys are empty."""

    smiles: str
    keys: identity.Keys
    formula: str
    weight: float | None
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
    formula_weight: float | None
    parents_per_formula: int
    is_charged: bool
    # What the drawing said that the registry cannot hold.
    remark: str = ""


def without_structure(key: str = "") -> Substance:
    """A polymer, an extract or a product. It is known by its names, so its key is only a random one."""
    return Substance("", "", Parent("", identity.Keys("", key, key, None), "", None, b""), "", None, 1, False)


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
        # An inorganic salt is its own parent, and stays as it is drawn.
        whole = parents.balanced(mol) if split.neutralised else mol
    except (ValueError, RuntimeError) as error:
        raise Refusal(f"The structure is not valid: {' '.join(str(error).split())}.") from None
    is_charged = bool(Chem.GetFormalCharge(whole))
    remark = ATROPISOMER if ("|" in text or structures.is_molfile(text)) and structures.has_stereo_axis(mol) else ""
    remark = MIXTURE if parents.is_mixture(smiles, split.form) else remark
    if split.parent is mol:
        return Substance(text, smiles, parent, "", parent.weight, 1, is_charged, remark)
    weight = round(Descriptors.MolWt(whole), 3)
    return Substance(
        text, structures.write(whole), parent, split.form, weight, split.parents_per_formula, is_charged, remark
    )


def charge_remark(smiles: str) -> str:
    if charge := re.search(r"[+-]\d*]", smiles) and Chem.GetFormalCharge(Chem.MolFromSmiles(smiles, sanitize=False)):
        return f"Its charges add up to {charge:+}, so its formula weight lacks a counter-ion: draw the whole salt."
    return ""


def redrawn(smiles: str, parent_smiles: str) -> Substance | None:
    """A batch's salt or solvate with its parent replaced, or None if that parent cannot form it."""
    salt, parent = structures.read(smiles), structures.read(parent_smiles)
    whole = parents.with_other_parent(salt, parent)
    cannot = Chem.GetFormalCharge(whole) and not Chem.GetFormalCharge(parent)
    return None if cannot else analyse(structures.write(whole))


def reweigh(batches: list[tuple[int, str]]) -> list[tuple[int, str, float | None]]:
    """Of these ids and stored SMILES, those whose charges today's rules balance, with their new SMILES and weight."""
    found = []
    for batch_id, smiles in batches:
        with suppress(Refusal):
            if (
                parents.balanced(mol := structures.read(smiles)) is not mol
                and (now := analyse(smiles)).smiles != smiles
            ):
                found.append((batch_id, now.smiles, now.formula_weight))
    return found


def reanalyse(compounds: list[tuple[int, str]]) -> list[tuple[int, Parent | str]]:
    """Each stored SMILES under today's rules: its parent, or why it has none."""

    def parent(smiles: str) -> Parent | str:
        try:
            return analyse(smiles).parent
        except Refusal as refusal:
            return str(refusal)

    return [(compound_id, parent(smiles)) for compound_id, smiles in compounds]
