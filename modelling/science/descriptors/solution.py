"""What a compound does in the test solution, which corroding magnesium drives from pH 7 to about 10.5.

A compound that gives up protons on the way, or binds Mg²⁺, delays the Mg(OH)2 film. One that binds iron keeps that
impurity from plating back as a cathode. An anion or a greasy molecule may adsorb.
"""

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from modelling.science.descriptors import acidity, chelation, fitted, forms
from modelling.science.descriptors.patterns import first_atoms, pattern
from modelling.science.methods import RDKIT, Cost, Family

PH = np.array([7.0, 8.5, 10.0, 11.0, 12.5])
# Free Mg²⁺ in mol/L: a few millimolar, until the solubility product of Mg(OH)2 limits it.
LOG_MAGNESIUM = np.minimum(-2.3, -11.0 + 2 * (14 - PH))
COUNTS = {
    "carboxyls": "[CX3](=O)[OX2H]",
    "aromatic_carboxyls": "[CX3](=O)([OX2H])c",
    "amines": "[NX3;!$(N-[#6,#16]=[O,S,N]);!$(N-a);!$(N~[#8])]",
    "anilines": "[NX3;!$(N-[#6,#16]=[O,S]);!$(N~[#8])]c",
    "phenols": "[OX2H]c",
    "alcohols": "[OX2H][CX4]",
    "azine_nitrogens": "[nX2;r6]",
    "azole_nitrogens": "[n;r5]",
    "amide_hydrogens": "[#7;!H0][#6]=[O,S]",
    "sulfurs": "[#16;X1,X2]",
    "oxo_acids": "[#15,#16](=O)[OX2H]",
    "nitro_groups": "[N+](=O)[O-]",
    "carbonyls": "[CX3;!$(C[#7,OX2])]=O",
    "halogens": "[F,Cl,Br,I]",
    "chain_carbons": "[CX4;!R;!$(C~[!#6])]",
}
FILM_FORMING_IONS = "[+{2-};X0;!Mg]"
CIS = (Chem.BondStereo.STEREOZ, Chem.BondStereo.STEREOCIS)
THEMES = {
    "buffering": (
        *("protons_pH7_to_8.5", "protons_pH8.5_to_10", "protons_pH10_to_11", "protons_pH11_to_12.5"),
        *("buffering", "buffering_with_Mg"),
    ),
    "charge": ("anions_pH7", "cations_pH7", "charge_pH10"),
    "metal binding": (
        *("Mg_bound_pH10", "Mg_bound_as_anion", "logK_Mg_pH10", "logK_Fe_pH7", "logK_Fe_pH10"),
        *("denticity", "metal_ions"),
    ),
    "size and polarity": (
        *("logP", "logD_pH10", "logS", "log_heavy_atoms"),
        *("aromatic_rings", "polar_share", "N_share", "O_share"),
        *("polar_spread", "cis_bonds"),
    ),
    "functional groups": tuple(COUNTS),
}
NAMES = tuple(name for names in THEMES.values() for name in names)


def calculate(drawn: Chem.Mol) -> list[float]:
    molecule = forms.usual_form(drawn)
    states = acidity.states(molecule)
    holds, charges, shares = states.holds, states.charges, states.shares(PH)
    protons, anions = holds.sum(axis=1), (charges < 0).sum(axis=1)
    net = charges.sum(axis=1) + Chem.GetFormalCharge(molecule)

    free = np.ones((len(holds), molecule.GetNumAtoms()), dtype=bool)
    for atom, group, held in zip(states.atoms, states.groups, holds.T, strict=True):
        if group.kind != "alcohol":
            free[:, atom] = held == 0
    chelates = chelation.chelates(molecule)
    ways = chelation.terms(chelates, free, np.maximum(-net, 0))
    magnesium, iron = (10.0 ** (ways @ fitted.coefficients()[metal]).max(axis=0) for metal in ("magnesium", "iron"))
    bound = shares * magnesium * 10.0 ** LOG_MAGNESIUM[:, None]
    with_magnesium = _normalised(shares + bound)
    titration, bound_share = shares @ protons, bound[2] / (1 + bound[2].sum())

    size, log_p = max(molecule.GetNumHeavyAtoms(), 1), rdMolDescriptors.CalcCrippenDescriptors(molecule)[0]
    nitrogens, oxygens = (first_atoms(molecule, element) for element in ("[#7]", "[#8]"))
    double = pattern("C=!@C")
    return [
        *(titration[:-1] - titration[1:]),
        titration[0] - titration[3],
        titration[0] - with_magnesium[3] @ protons,
        shares[0] @ anions,
        shares[0] @ (charges > 0).sum(axis=1),
        shares[2] @ net,
        bound_share.sum(),
        bound_share @ (net < -2),
        np.log10(1 + shares[2] @ magnesium),
        *np.log10(1 + shares[[0, 2]] @ iron),
        max((len(chelate.atoms) for chelate in chelates), default=0),
        len(first_atoms(drawn, FILM_FORMING_IONS)),
        log_p,
        log_p + np.log10(shares[2] @ ~charges.any(axis=1) + 1e-3),
        log_solubility(molecule, log_p),
        np.log(size),
        rdMolDescriptors.CalcNumAromaticRings(molecule),
        rdMolDescriptors.CalcTPSA(molecule) / size,
        len(nitrogens) / size,
        len(oxygens) / size,
        _spread(molecule, nitrogens + oxygens),
        sum(molecule.GetBondBetweenAtoms(*pair).GetStereo() in CIS for pair in molecule.GetSubstructMatches(double)),
        *(len(first_atoms(molecule, smarts)) for smarts in COUNTS.values()),
    ]


def _spread(molecule: Chem.Mol, atoms: list[int]) -> float:
    """The logarithm of how many bonds lie between two of them on average, which tells ortho from para."""
    bonds = Chem.GetDistanceMatrix(molecule)[atoms][:, atoms]
    return float(np.log1p(bonds[bonds < molecule.GetNumAtoms()].mean())) if atoms else 0


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=1, keepdims=True)


def log_solubility(molecule: Chem.Mol, log_p: float) -> float:
    """Delaney's ESOL equation, in log mol/L."""
    size = max(molecule.GetNumHeavyAtoms(), 1)
    mass, rotors = rdMolDescriptors.CalcExactMolWt(molecule), rdMolDescriptors.CalcNumRotatableBonds(molecule)
    return float(0.16 - 0.63 * log_p - 0.0062 * mass + 0.066 * rotors - 0.74 * len(molecule.GetAromaticAtoms()) / size)


FAMILY = Family("solution", f"2 {RDKIT}", NAMES, None, calculate, Cost(0.001))
