"""Whether a compound will give a test solution: does it dissolve, does it last, and may it explode?"""

from collections.abc import Sequence

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from modelling.science.descriptors import acidity, forms, solution
from modelling.science.descriptors.patterns import first_atoms
from registry.chemistry.hazards import is_plainly_explosive

# Of the method, for what is stored.
VERSION = 3
COLUMNS = 3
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
    molecule = forms.usual_form(molecule)
    states = acidity.states(molecule)
    shares, net = states.shares(np.array([ph]))[0], states.charges.sum(axis=1) + Chem.GetFormalCharge(molecule)
    most = GAIN_OF_ANION if shares @ net < 0 else GAIN_OF_CATION
    gain = -np.log10(max(shares[net == 0].sum(), 10.0**-most))
    log_p = rdMolDescriptors.CalcCrippenDescriptors(molecule)[0]
    return min(solution.log_solubility(molecule, log_p) + float(gain), MISCIBLE)


def behaviour(structures: Sequence[str], ph: float) -> np.ndarray:
    """For each SMILES its log solubility, 1 if water destroys it, and 1 if it is plainly explosive."""
    rows = [
        (log_solubility(one, ph), any(first_atoms(one, group) for group in REACTIVE), is_plainly_explosive(one))
        for one in map(Chem.MolFromSmiles, structures)
    ]
    return np.array(rows, np.float32).reshape(-1, COLUMNS)
