"""The pKa of each acidic or basic site, and the share of each state of protonation.

A site's pKa is the one that it has while all other sites are uncharged. It is its group's usual value, corrected by a
small network that sees which kinds of atom lie how many bonds away. Pairs of charges then add their own energy. The
network and those energies are fitted to measured values.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from rdkit import Chem

from modelling.science.descriptors import fitted
from modelling.science.descriptors.patterns import Patterns, first_atoms


@dataclass(frozen=True)
class Group:
    """The pattern's first atom holds the proton."""

    kind: str
    smarts: str
    pka: float
    is_base: bool = False


_AMINE = "NX3;!$(N-[#6,#16,#15]=[O,S,N]);!$(N-a);!$(N-[#7,#8]);!$(N-C=C);!$(N-C#N)"
# The first group that matches an atom claims it. Each value is about that of the group's simplest member.
GROUPS = (
    Group("mineral", "[$([OX2H]S(=O)=O),$([OX2H][N+](=O)[O-]),$([OX2H][Cl,Br,I,Mn]),$([Cl,Br,I;H1])]", -1),
    Group("mineral", "[OX2H][S,Mo,W]=O", 2),
    Group("mineral", "[$([OX2H][Cr,Se,N]=O),$([FH])]", 3.2),
    Group("mineral", "[OX2H][V,As]=O", 4),
    Group("phosphonic", "[OX2H]P=O", 2.4),
    Group("carboxylic", "[OX2H]C(=O)[OX2H]", 6.6),
    Group("carboxylic", "[OX2H]C(=O)c", 4.2),
    Group("carboxylic", "[OX2H][CX3]=O", 4.8),
    Group("hydroxamic", "[OX2H][#7+]", 1.5),
    Group("hydroxamic", "[OX2H]n", 6),
    Group("hydroxamic", "[OX2H][#7][#6]=O", 9.0),
    Group("oxime", "[OX2H]N=[#6]", 11.5),
    # A hydrogen bond to the carboxylate beside it holds the proton of a salicylate.
    Group("phenol", "[OX2H]ccC(=O)[OX2H]", 13.2),
    Group("phenol", "[OX2H]ccC=[O,N]", 10.6),
    Group("phenol", "[OX2H]cc=O", 8.6),
    Group("phenol", "[OX2H]c", 10.0),
    Group("enol", "[OX2H;$(OC=CC=O)]C(@*)@*", 4.5),
    Group("enol", "[OX2H]C=C", 9.3),
    Group("boronic", "[BX3]([OX2H])[OX2H]", 8.9),
    Group("boronic", "[SiX4]([OX2H])[OX2H]", 9.8),
    Group("thiol", "[SX2H2]", 7),
    Group("thiol", "[SX2H][CX3]=[O,S]", 3),
    Group("thiol", "[SX2H]c", 6.6),
    Group("thiol", "[SX2H]", 10.4),
    Group("carbon", "[CX4;!H0;R]([N+](=O)[O-])(C=O)C=O", 0.5),
    Group("carbon", "[CX4;!H0;R](C=O)C=O", 4.5),
    Group("carbon", "[CX4;!H0]([CX3](=O)[#6])[CX3](=O)[#6]", 9.0),
    Group("carbon", "[CX4;!H0]([CX3](=O)[#6])C(=O)O[#6]", 10.7),
    Group("carbon", "[CX4;!H0][N+](=O)[O-]", 9),
    Group("carbon", "[CX4;!H0]([$(C#N),$(S(=O)=O)])[$(C#N),$(S(=O)=O),$(C=O)]", 11),
    Group("imide", "[NX3H](C=O)S(=O)=O", 3.5),
    Group("imide", "[#7X3H;R;$([#7]~[#6](=S)~[#16,#8])]", 6.5),
    Group("imide", "[#7X3H;R;$([#7]~[#6]=S)]", 9.0),
    Group("imide", "[#7X3H;R]([#6]=O)[#6]=O", 9.3),
    Group("imide", "[NX3;!H0]S(=O)(=O)[#6]", 10.2),
    Group("imide", "[nH;$(n:c(=O):n),$(n:n:c=O)]", 9.6),
    Group("imide", "[nH]c=O", 11.5),
    Group("imide", "[nH;r6]", 11),
    Group("imide", "[NX3;!H0;$(NC#N),$(N[N+](=O)[O-]),$(N(C=[O,S])C=[O,S]),$(N(C=[O,S])N=C),$(N(C=S)c)]", 10.5),
    Group("imide", "[NX3H;$(NN=C[$(C#N),$(C=O)]),$(NN=O),$(Nc1c([N+](=O)[O-])cc([N+](=O)[O-])cc1)]", 9),
    Group("azole", "[nH;$(n1nnnc1),$(n1nncn1)]", 4.9),
    Group("azole", "[nH;$(n1nnc2ccccc12),$(n1nc2ccccc2n1)]", 8.4),
    Group("azole", "[nH;$(n1nncc1),$(n1nccn1)]", 9.3),
    Group("azole", "[nH;$(n1ncnc1),$(n1cnnc1)]", 10.1),
    Group("azole", "[nH;$(n1cnc2ncncc12),$(n1cnc2cncnc12)]", 9.3),
    Group("azole", "[nH;$(n1cnc2ccccc12)]", 12.8),
    Group("azole", "[nH;$(n1nccc1),$(n1cncc1)]", 14.2),
    Group("alcohol", "[OX2H][CX4;R][OX2;R]", 12.3),
    Group("alcohol", "[OX2H][CX4]C(F)F", 12.4),
    Group("amidine", "[NX2;$(N=C[NX3]);$(N-C=O),$(N=CNC=O)]", 5.0, True),
    Group("amidine", "[NX2;!$(N-[#7,#8]);!$(N-C#N)]=C[NX3]", 12.8, True),
    Group("amine", "[NH3;+0]", 9.25, True),
    Group("amine", f"[{_AMINE};H0]", 10.2, True),
    Group("amine", f"[{_AMINE}]", 10.7, True),
    Group("amine", "[NX3H2][NX3;!$(N-[#6,#16]=*);!$(N-a)]", 7.8, True),
    Group("amine", "[NX3+0;!$(N-[#6,#16]=*);!$(N-a)][OX2,NX3]", 5, True),
    Group("amine", "[NX3;!$(N-[#6,#16]=[O,S,N]);!$(N-a)]C=C", 7, True),
    Group("imine", "[NX2]=[c,P]", 8, True),
    Group("imine", "[NX2]=C", 4, True),
    Group("oxide", "O=P([#6])([#6])[#6,#7]", 2, True),
    Group("phosphine", "[PX3]([#6,#1])", 5, True),
    Group("oxide", "[OX1;$(O=c1aa[nX3]aa1),$([O-][n+,NX4+])]", 2, True),
    Group("aniline", "[NX3;!$(N-[#6,#16]=[O,S]);!$(N~[#8]);!$(Nc:n)]c", 4.6, True),
    Group("azine", "[nX2;$(n1c[nX3]cc1);!$(n1cnc2aaaac12)]", 7.0, True),
    Group("azine", "[nX2;r5]", 2.8, True),
    Group("azine", "[nX2;$(n1ccccc1)]", 5.2, True),
    Group("azine", "[nX2]", 1.5, True),
    # These are acids only beside groups that pull electrons.
    Group("amide", "[NX3;!H0;$(N[#6,#15,#16]=[O,S]),$(NS(=O)=O),$(N[a;r5])]", 14),
    Group("amide", "[nH]", 15),
    Group("carbon", "[CX4;!H0]([$([#6,#16]=O),$(C#N)])[$([#6]=O),$(C#N),a]", 14),
    Group("carbon", "[CX4;!H0]([#15+,#16+,n+])[$([#6]=O),$(C#N),a]", 10),
)
_GROUP_PATTERNS = Patterns(group.smarts for group in GROUPS)
_EACH_GROUP = np.eye(len(GROUPS))

# The kinds of atom that the network counts. An atom may be of several.
ATOMS = (
    *("[CX4]", "[CX3]", "[CX2]", "[CX4H3]", "c", "[a;r5]", "[a;R2]", "[A;R]", "[D3,D4]", "[nX2]", "[nX3]", "[NX3+0]"),
    *("[NX2]", "[NX1]", "[#7+]", "[#7;!H0]", "[OX1]", "[OX2H]", "[#8X2H0]", "[SX1]", "[#16X2]", "[#16;X3,X4]", "P"),
    *("F", "[Cl,Br,I]", "[#6]=[O,S]", "C(=O)[OH]", "[N+](=O)[O-]", "[#7H2]", "[+;!#7]", "[a;D3]"),
)
FURTHEST_BONDS = 6
MOST_SITES = 8
# Between two charges that lie further apart, the energy no longer changes.
FURTHEST_PAIR = 8
# Two acids, one of each, or two bases; and the same for two atoms of aromatic rings.
KINDS_OF_PAIR = 6


@dataclass(frozen=True)
class Sites:
    """What the fitted coefficients are applied to. `pairs` holds places in the flat table of energies."""

    atoms: list[int]
    groups: list[Group]
    surroundings: np.ndarray
    pairs: np.ndarray

    @classmethod
    def of(cls, molecule: Chem.Mol) -> "Sites":
        claimed = _GROUP_PATTERNS.claims(molecule)
        atoms = sorted(claimed)
        groups = [GROUPS[claimed[atom]] for atom in atoms]
        kinds = np.zeros((molecule.GetNumAtoms(), len(ATOMS)))
        for column, smarts in enumerate(ATOMS if atoms else ()):
            kinds[first_atoms(molecule, smarts), column] = 1
        bonds = Chem.GetDistanceMatrix(molecule)[atoms]
        shells = (bonds[:, None, :] == np.arange(FURTHEST_BONDS + 1)[:, None]) @ kinds
        # The tables hold too few mineral acids to correct their values.
        is_fitted = np.array([group.kind != "mineral" for group in groups])
        own = _EACH_GROUP[[claimed[atom] for atom in atoms]]
        is_base = np.array([group.is_base for group in groups], int)
        in_ring = np.array([molecule.GetAtomWithIdx(atom).GetIsAromatic() for atom in atoms], int)
        kind = is_base[:, None] + is_base + 3 * np.outer(in_ring, in_ring)
        # An atom with itself, or with one of another molecule, has the place 0.
        apart = np.where(bonds[:, atoms] > len(kinds), 0, np.minimum(bonds[:, atoms], FURTHEST_PAIR)).astype(int)
        pairs = np.where(apart > 0, kind * FURTHEST_PAIR + apart, 0)
        surroundings = np.hstack([own, shells.reshape(len(atoms), len(ATOMS) * (FURTHEST_BONDS + 1))])
        return cls(atoms, groups, surroundings * is_fitted[:, None], pairs)

    def pkas(self, weights: Mapping[str, np.ndarray]) -> np.ndarray:
        hidden = np.tanh(self.surroundings @ weights["hidden"])
        usual = np.array([group.pka for group in self.groups])
        return usual + self.surroundings @ weights["linear"] + hidden @ weights["output"]


@cache
def every_state(sites: int) -> np.ndarray:
    return np.array(list(product((0, 1), repeat=sites)), dtype=int)


@dataclass(frozen=True)
class States:
    """Every state of protonation. `holds` and `charges` are shaped (states, sites)."""

    atoms: list[int]
    groups: list[Group]
    holds: np.ndarray
    charges: np.ndarray
    # Minus each state's free energy at a pH of 0, in pK units.
    log_weights: np.ndarray

    def shares(self, ph: np.ndarray) -> np.ndarray:
        """Shaped (pH, states)."""
        logs = self.log_weights - np.outer(ph, self.holds.sum(axis=1))
        weights = 10.0 ** (logs - logs.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    @property
    def pkas(self) -> np.ndarray:
        """As a titration finds them: that of the first proton onto the bare molecule comes first."""
        return np.diff(np.log10(np.bincount(self.holds.sum(axis=1), 10.0**self.log_weights)))


def states(molecule: Chem.Mol, weights: Mapping[str, np.ndarray] | None = None) -> States:
    """Of a molecule in its `usual_form`. Of many sites, it takes those whose pKa is nearest to 8."""
    weights, sites = weights or fitted.coefficients(), Sites.of(molecule)
    pkas = sites.pkas(weights)
    taken = np.argsort(np.abs(pkas - 8).round(6), kind="stable")[:MOST_SITES]
    groups, holds = [sites.groups[at] for at in taken], every_state(len(taken))
    charges = holds - np.array([not group.is_base for group in groups], dtype=int)
    energies = np.append(0, weights["pairs"])[sites.pairs[taken][:, taken]]
    log_weights = holds @ pkas[taken] - ((charges @ energies) * charges).sum(axis=1) / 2
    return States([sites.atoms[at] for at in taken], groups, holds, charges, log_weights)
