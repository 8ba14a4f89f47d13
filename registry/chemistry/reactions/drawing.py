import numpy as np
from rdkit import Chem
from rdkit.Chem import rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D
from rdkit.Geometry import Point2D

from registry.chemistry import structures
from registry.chemistry.drawing import HIGHLIGHT
from registry.chemistry.reactions import condensed

# In the units of RDKit's coordinates, in which a bond is 1.5 long.
PLUS_GAP, ARROW_GAP, ARROW = 3.6, 6.4, 2.8


def svg(smiles: str, width: int, height: int) -> str:
    """The reaction, with the atoms and bonds that change marked. RDKit's own drawing can only colour by reactant."""
    graph = condensed.of(smiles)
    changes, centre = graph.bonds[0] != graph.bonds[1], graph.centre
    whole, positions, pluses, places = Chem.Mol(), [], [], []
    right = arrow = 0.0
    for side, own in zip(graph.sides, graph.places, strict=True):
        structures.clear_mapping(side)
        parts = zip(Chem.GetMolFrags(side), Chem.GetMolFrags(side, asMols=True), strict=True)
        for at, (atoms, molecule) in enumerate(parts):
            gap = PLUS_GAP if at else ARROW_GAP
            if at:
                pluses.append(right + gap / 2)
            else:
                arrow = right + gap / 2
            rdDepictor.Compute2DCoords(molecule)
            xyz = molecule.GetConformer().GetPositions()
            xyz -= [xyz[:, 0].min() - right - gap, (xyz[:, 1].min() + xyz[:, 1].max()) / 2, 0]
            right = xyz[:, 0].max()
            molecule.RemoveAllConformers()
            whole = Chem.CombineMols(whole, molecule)
            positions.append(xyz)
            places += own[list(atoms)].tolist()
    conformer = Chem.Conformer(whole.GetNumAtoms())
    conformer.Set3D(False)
    conformer.SetPositions(np.concatenate(positions))
    whole.AddConformer(conformer)
    Chem.SanitizeMol(whole)

    canvas = rdMolDraw2D.MolDraw2DSVG(width, height)
    options = canvas.drawOptions()
    options.setHighlightColour(HIGHLIGHT)
    options.bondLineWidth, options.minFontSize, options.highlightRadius = 1.3, 8, 0.45
    options.fixedBondLength = height / 8
    bonds = [
        one.GetIdx() for one in whole.GetBonds() if changes[places[one.GetBeginAtomIdx()], places[one.GetEndAtomIdx()]]
    ]
    prepared = rdMolDraw2D.PrepareMolForDrawing(whole, addChiralHs=False)
    canvas.DrawMolecule(prepared, highlightAtoms=np.flatnonzero(centre[places]).tolist(), highlightBonds=bonds)
    canvas.SetColour((0, 0, 0))
    for x in pluses:
        canvas.DrawLine(Point2D(x - 0.35, 0), Point2D(x + 0.35, 0))
        canvas.DrawLine(Point2D(x, -0.35), Point2D(x, 0.35))
    canvas.DrawArrow(Point2D(arrow - ARROW / 2, 0), Point2D(arrow + ARROW / 2, 0), True, 0.15)
    canvas.FinishDrawing()
    return str(canvas.GetDrawingText())
