"""The five kinds of potential pharmacophore point of the CATS descriptors."""

import numpy as np
from rdkit import Chem

# A charge beside an opposite one, as in a nitro group, is only a way of drawing a neutral group.
POINTS = {
    "D": Chem.MolFromSmarts("[#7,#8;!H0]"),
    "A": Chem.MolFromSmarts("[#8,#7&H0]"),
    "P": Chem.MolFromSmarts("[$([+,+2,+3,+4;!$(*~[-])]),#7&H2]"),
    "N": Chem.MolFromSmarts("[$([-,-2,-3;!$(*~[+])]),$([C,S,P](=O)[OH])]"),
    "L": Chem.MolFromSmarts("[Cl,Br,I,$([#16X2]([#6])[#6]),$([#6;!$(*~[!#6;!#1])])]"),
}


def points(molecule: Chem.Mol) -> np.ndarray:
    """Atoms × (donor, acceptor, positive, negative, lipophilic), 1 where the atom is such a point."""
    marks = np.zeros((molecule.GetNumAtoms(), len(POINTS)))
    for column, pattern in enumerate(POINTS.values()):
        marks[[index for (index,) in molecule.GetSubstructMatches(pattern, maxMatches=len(marks))], column] = 1
    return marks
