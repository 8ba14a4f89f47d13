"""Whether a compound will give a test solution: does it dissolve, and does it last?"""

from collections.abc import Sequence

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from modelling.science.descriptors import acidity, solution

# Of the method, for what is stored.
VERSION = 1
# In decades: how much more soluble an acid's or a base's salt is at most, and ESOL's typical error.
GAIN_OF_ANION, GAIN_OF_CATION = 4, 3
DOUBT = 1.0
# In log mol/L. Beyond it the equation means nothing.
MISCIBLE = 1.0

# What water or hydroxide destroys within the hours of a test.
REACTIVE = (
    "[CX3](=[O,S])[F,Cl,Br,I]",
    "[#16,#15,Si][Cl,Br,I]",
    "[BX3][F,Cl,Br,I]",
    "[#6](=O)[#8][#6]=O",
    "N=C=[O,N]",
    "[Si][OX2,NX3][#6]",
    "[#6,#1][Li,Na,K,Mg,Zn,Al]",
)


def log_solubility(molecule: Chem.Mol, ph: float) -> float:
    """In log mol/L: Delaney's ESOL for the form without net charge, over that form's share at this pH."""
    states = acidity.states(molecule, np.array([ph]))
    shares, net = states.shares[0], states.charges.sum(axis=1) + Chem.GetFormalCharge(molecule)
    most = GAIN_OF_ANION if shares @ net < 0 else GAIN_OF_CATION
    gain = -np.log10(max(shares[net == 0].sum(), 10.0**-most))
    log_p = rdMolDescriptors.CalcCrippenDescriptors(molecule)[0]
    return min(solution.log_solubility(molecule, log_p) + float(gain), MISCIBLE)


def behaviour(structures: Sequence[str], ph: float) -> np.ndarray:
    """For each SMILES its log solubility, and 1 if water destroys it."""
    molecules = map(Chem.MolFromSmiles, structures)
    rows = [(log_solubility(one, ph), any(acidity.first_atoms(one, group) for group in REACTIVE)) for one in molecules]
    return np.array(rows, np.float32).reshape(-1, 2)
