"""Translates between a field's text and the drawing editor, which reads neither stereo groups nor queries from text."""

from rdkit import Chem
from rdkit.Chem import rdChemReactions, rdDepictor

from core.errors import Refusal
from registry.chemistry import structures
from registry.chemistry.reactions import condensed, reading


def to_drawing(text: str) -> str:
    """A V3000 molfile, or for a reaction an RXN block. Drawn hydrogens and atom numbers stay."""
    if "$RXN" in text:
        return text
    if structures.is_molfile(text) or ">" not in text.replace("->", ""):
        return structures.molfile(_read(text), v3000=True)
    sides = condensed.sides_of(text.strip())
    if len(sides) != 3:
        raise Refusal("A reaction reads reactants>>products.")
    reaction = rdChemReactions.ChemicalReaction()
    adders = (reaction.AddReactantTemplate, reaction.AddAgentTemplate, reaction.AddProductTemplate)
    for side, add in zip(sides, adders, strict=True):
        for molecule in Chem.GetMolFrags(_read(side), asMols=True) if side else ():
            # Aromatic bonds would not say which ring nitrogen has the hydrogen.
            Chem.Kekulize(molecule, clearAromaticFlags=True)
            molecule.SetUnsignedProp("_MolFileChiralFlag", 1)
            rdDepictor.Compute2DCoords(molecule)
            add(molecule)
    return str(rdChemReactions.ReactionToRxnBlock(reaction, separateAgents=True, forceV3000=True))


def from_drawing(drawing: str) -> tuple[str, bool]:
    """As a SMILES, or else as a SMARTS. The second value says that it is a SMARTS."""
    sides = reading.split(drawing) if "$RXN" in drawing else [[drawing]]
    molecules = [[_read(text) for text in side] for side in sides]
    is_query = any(part.HasQuery() for side in molecules for mol in side for part in (*mol.GetAtoms(), *mol.GetBonds()))
    write = Chem.MolToSmarts if is_query else structures.write if len(sides) == 1 else Chem.MolToSmiles
    return ">".join(".".join(map(write, side)) for side in molecules), is_query


def _read(text: str) -> Chem.Mol:
    return structures.read(text, keep_hydrogens=True, keep_mapping=True, as_query=True)
