from collections.abc import Sequence

from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from registry.chemistry import structures

HIGHLIGHT = (1.0, 0.82, 0.4)


def svg(smiles: str, width: int, height: int, patterns: Sequence[str] = ()) -> str:
    """The structure, with the first of the SMARTS patterns that it contains highlighted."""
    # Without the extension's labels, which are free text.
    mol = Chem.MolFromSmiles(structures.write(structures.read(smiles)))
    atoms: tuple[int, ...] = ()
    bonds = []
    for pattern in map(Chem.MolFromSmarts, patterns):
        if atoms := mol.GetSubstructMatch(pattern):
            ends = [(atoms[bond.GetBeginAtomIdx()], atoms[bond.GetEndAtomIdx()]) for bond in pattern.GetBonds()]
            bonds = [mol.GetBondBetweenAtoms(*pair).GetIdx() for pair in ends]
            break
    canvas = rdMolDraw2D.MolDraw2DSVG(width, height)
    options = canvas.drawOptions()
    options.setHighlightColour(HIGHLIGHT)
    options.bondLineWidth = 1.3
    options.minFontSize = 9
    options.fixedBondLength = height / 5
    rdMolDraw2D.PrepareAndDrawMolecule(canvas, mol, highlightAtoms=atoms, highlightBonds=bonds)
    canvas.FinishDrawing()
    return str(canvas.GetDrawingText())
