"""Estimates the pKa of each acidic or basic site from its group and its neighbours, as Perrin's rules do by hand.

A site's pKa is the one that it has while all other sites are uncharged. `repulsion` adds what their charges do.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from rdkit import Chem


@dataclass(frozen=True)
class Group:
    """The pattern's first atom holds the proton. `pull` scales the effect of substituents (Hammett's ρ)."""

    kind: str
    smarts: str
    pka: float
    pull: float = 0.0
    is_base: bool = False


_AMINE = "NX3;!$(N-[#6,#16,#15]=[O,S,N]);!$(N-a);!$(N-[#7,#8]);!$(N-C=C);!$(N-C#N)"
# The first group that matches an atom claims it. The values are those of each group's simplest member.
GROUPS = (
    Group("strong", "[OX2H]S(=O)=O", -1),
    Group("strong", "[OX2H]S=O", 2),
    Group("strong", "[OX2H][N+](=O)[O-]", -1.4),
    Group("phosphonic", "[OX2H]P=O", 2.4, 0.8),
    Group("carboxylic", "[OX2H]C(=O)c", 4.2, 1.0),
    Group("carboxylic", "[OX2H][CX3]=O", 4.8, 1.0),
    Group("hydroxamic", "[OX2H][#7][#6]=O", 9.0, 0.8),
    Group("oxime", "[OX2H]N=[#6]", 11.5, 1.5),
    # A hydrogen bond to the carboxylate beside it holds the proton of a salicylate.
    Group("phenol", "[OX2H]ccC(=O)[OX2H]", 13.2, 2.2),
    Group("phenol", "[OX2H]ccC=[O,N]", 10.6, 2.2),
    Group("phenol", "[OX2H]cc=O", 8.6, 1.0),
    Group("phenol", "[OX2H]c", 10.0, 2.2),
    Group("enol", "[OX2H;$(OC=CC=O)]C(@*)@*", 4.5),
    Group("enol", "[OX2H]C=C", 9.3),
    Group("boronic", "[BX3]([OX2H])[OX2H]", 8.9, 2.0),
    Group("thiol", "[SX2H][CX3]=[O,S]", 3),
    Group("thiol", "[SX2H]c", 6.6, 2.0),
    Group("thiol", "[SX2H]", 10.4, 1.3),
    Group("carbon", "[CX4;!H0;R]([N+](=O)[O-])(C=O)C=O", 0.5),
    Group("carbon", "[CX4;!H0;R](C=O)C=O", 4.5),
    Group("carbon", "[CX4;!H0]([CX3](=O)[#6])[CX3](=O)[#6]", 9.0),
    Group("carbon", "[CX4;!H0]([CX3](=O)[#6])C(=O)O[#6]", 10.7),
    Group("imide", "[NX3H](C=O)S(=O)=O", 3.5),
    Group("imide", "[#7X3H;R;$([#7]~[#6](=S)~[#16,#8])]", 6.5, 1.0),
    Group("imide", "[#7X3H;R;$([#7]~[#6]=S)]", 9.0, 1.0),
    Group("imide", "[#7X3H;R]([#6]=O)[#6]=O", 9.3, 0.3),
    Group("imide", "[NX3;!H0]S(=O)(=O)[#6]", 10.2, 1.5),
    Group("imide", "[nH;$(n:c(=O):n),$(n:n:c=O)]", 9.6, 1.0),
    Group("imide", "[nH]c=O", 11.5, 2.0),
    Group("azole", "[nH;$(n1nnnc1),$(n1nncn1)]", 4.9, 2.0),
    Group("azole", "[nH;$(n1nnc2ccccc12),$(n1nc2ccccc2n1)]", 8.4, 2.0),
    Group("azole", "[nH;$(n1nncc1),$(n1nccn1)]", 9.3, 2.5),
    Group("azole", "[nH;$(n1ncnc1),$(n1cnnc1)]", 10.1, 2.5),
    Group("azole", "[nH;$(n1cnc2ncncc12),$(n1cnc2cncnc12)]", 9.3, 1.0),
    Group("azole", "[nH;$(n1cnc2ccccc12)]", 12.8, 2.5),
    Group("azole", "[nH;$(n1nccc1),$(n1cncc1)]", 14.2, 3.0),
    Group("alcohol", "[OX2H][CX4;R][OX2;R]", 12.3),
    Group("amidine", "[NX2;$(N=C[NX3]);$(N-C=O),$(N=CNC=O)]", 5.0, 0, True),
    Group("amidine", "[NX2;!$(N-[#7,#8]);!$(N-C#N)]=C[NX3]", 12.8, 1.5, True),
    Group("amine", "[NH3;+0]", 9.25, 0, True),
    Group("amine", f"[{_AMINE};H0]", 10.2, 1.65, True),
    Group("amine", f"[{_AMINE}]", 10.7, 1.65, True),
    Group("amine", "[NX3H2][NX3;!$(N-[#6,#16]=*);!$(N-a)]", 7.8, 1.0, True),
    Group("aniline", "[NX3;!$(N-[#6,#16]=[O,S]);!$(N~[#8]);!$(Nc:n)]c", 4.6, 2.9, True),
    Group("azine", "[nX2;$(n1c[nX3]cc1);!$(n1cnc2aaaac12)]", 7.0, 3.0, True),
    Group("azine", "[nX2;r5]", 2.8, 3.0, True),
    Group("azine", "[nX2;$(n1ccccc1)]", 5.2, 4.5, True),
    Group("azine", "[nX2]", 1.5, 4.0, True),
)


@dataclass(frozen=True)
class Substituent:
    """Taft's σ* for its first atom on a chain, and Hammett's σ on a ring (towards σ⁻ where it conjugates)."""

    smarts: str
    taft: float
    meta: float
    para: float


SUBSTITUENTS = (
    Substituent("[N+](=O)[O-]", 4.0, 0.71, 1.2),
    Substituent("[NX4+]", 4.0, 0.88, 0.82),
    Substituent("[SX4](=O)=O", 3.0, 0.55, 0.65),
    Substituent("[CX2]#N", 3.3, 0.56, 0.75),
    Substituent("[CX3]=O", 2.1, 0.36, 0.55),
    Substituent("[CX3]=N", 1.0, 0.2, 0.25),
    Substituent("[PX4]=O", 1.5, 0.36, 0.42),
    Substituent("F", 3.1, 0.34, 0.06),
    Substituent("[Cl,Br,I]", 2.8, 0.37, 0.23),
    Substituent("[OX2;!$(O[#6,#15,#16]=O)]", 1.55, 0.12, -0.25),
    Substituent("[SX2]", 1.5, 0.15, 0.05),
    Substituent("[NX3;$(NC=O)]", 1.6, 0.2, 0.0),
    Substituent("[NX3]", 0.7, -0.16, -0.45),
    Substituent("[nX2;r6]", 0.8, 0.55, 0.7),
    Substituent("[c;$(c-[CX4])]", 0.7, 0, 0),
    Substituent("[CX4;$(C-a)]", 0, -0.07, -0.15),
)
MOST_SITES = 10
# What each further bond leaves of an inductive effect.
FALL_OFF = 0.45
# In pK units, between two unit charges this many bonds apart: oxalate, glycine and ethylenediamine have three.
_REPULSION = (0, 6.0, 4.6, 2.0, 1.2, 0.8, 0.55, 0.4, 0.3)


@dataclass(frozen=True)
class AcidBaseSite:
    atom: int
    group: Group
    pka: float


@cache
def _pattern(smarts: str) -> Chem.Mol:
    return Chem.MolFromSmarts(smarts)


def first_atoms(molecule: Chem.Mol, smarts: str) -> list[int]:
    return sorted({match[0] for match in molecule.GetSubstructMatches(_pattern(smarts), uniquify=False)})


def sites(molecule: Chem.Mol) -> list[AcidBaseSite]:
    claimed = {atom: group for group in reversed(GROUPS) for atom in first_atoms(molecule, group.smarts)}
    around = {atom: one for one in reversed(SUBSTITUENTS) for atom in first_atoms(molecule, one.smarts)}
    return [
        AcidBaseSite(atom, group, group.pka - group.pull * _withdrawal(molecule, atom, group, around))
        for atom, group in sorted(claimed.items())
    ]


def _withdrawal(molecule: Chem.Mol, site: int, group: Group, around: dict[int, Substituent]) -> float:
    bonds = Chem.GetDistanceMatrix(molecule)[site]
    # Atoms this near belong to the group itself.
    own = 2 if group.kind in ("carboxylic", "phosphonic", "hydroxamic", "oxime", "amidine", "imide") else 1
    total = 0.0
    for atom, substituent in around.items():
        is_on_carbon = group.kind == "carboxylic" and molecule.GetAtomWithIdx(atom).GetAtomicNum() == 6
        if bonds[atom] <= own - is_on_carbon or bonds[atom] > 8:
            continue
        path = [molecule.GetAtomWithIdx(at) for at in Chem.GetShortestPath(molecule, site, atom)]
        in_ring = sum(one.GetIsAromatic() for one in path)
        if in_ring >= 2:
            ortho = max(substituent.meta, substituent.para)
            sigma = {2: ortho, 4: substituent.para}.get(in_ring, substituent.meta)
            total += sigma * FALL_OFF ** max(len(path) - in_ring - own - 1, 0) * (1 if in_ring <= 4 else 0.4)
        else:
            # In a ring, as in morpholine, the effect arrives both ways round.
            rings = [ring for ring in molecule.GetRingInfo().AtomRings() if site in ring and atom in ring]
            lengths = np.array([bonds[atom], *(len(ring) - bonds[atom] for ring in rings[:1])])
            total += substituent.taft * (FALL_OFF ** (lengths - own - 1)).sum() * (0.7 if own == 2 else 0.85)
    # Effects on one site add up less than fully.
    return float(4 * np.tanh(total / 4))


def repulsion(molecule: Chem.Mol, found: list[AcidBaseSite]) -> np.ndarray:
    atoms = [site.atom for site in found]
    bonds = Chem.GetDistanceMatrix(molecule)[np.ix_(atoms, atoms)]
    strengths = np.take(_REPULSION, np.minimum(bonds, len(_REPULSION) - 1).astype(int))
    # Opposite charges on the nitrogens of one ring make a tautomer, which gains nothing as a zwitterion would.
    azole, azine = (np.array([site.group.kind == kind for site in found], dtype=bool) for kind in ("azole", "azine"))
    return np.where((np.outer(azole, azine) | np.outer(azine, azole)) & (bonds <= 2), 0, strengths)


@dataclass(frozen=True)
class States:
    """Every state of protonation. `holds` and `charges` are shaped (states, sites), and `shares` (pH, states)."""

    sites: list[AcidBaseSite]
    holds: np.ndarray
    charges: np.ndarray
    shares: np.ndarray


def states(molecule: Chem.Mol, ph: np.ndarray) -> States:
    """Each is weighted by 10 to the power of minus its free energy."""
    found = sorted(sites(molecule), key=lambda site: abs(site.pka - 8))[:MOST_SITES]
    holds = np.array(list(product((0, 1), repeat=len(found))), dtype=int)
    charges = holds - np.array([not site.group.is_base for site in found], dtype=int)
    energy = ((charges @ repulsion(molecule, found)) * charges).sum(axis=1) / 2
    log_weights = holds @ np.array([site.pka for site in found]) - energy - np.outer(ph, holds.sum(axis=1))
    weights = 10.0 ** (log_weights - log_weights.max(axis=1, keepdims=True))
    return States(found, holds, charges, weights / weights.sum(axis=1, keepdims=True))
