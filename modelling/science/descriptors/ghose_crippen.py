"""Ghose and Crippen's 120 atom types, on which Dragon's ALOGP and molar refractivity rest.

RDKit's own contributions are Wildman and Crippen's, whose types and values differ. The log P values are those of Ghose,
Viswanadhan and Wendoloski (1998) and the refractivities those of Viswanadhan et al. (1989), as the CDK tabulates them.
"""

from math import nan

import numpy as np
from rdkit import Chem

# Type: (log P, molar refractivity in cm³/mol).
CONTRIBUTIONS = {
    1: (-1.5603, 2.968), 2: (-1.012, 2.9116), 3: (-0.6681, 2.8028), 4: (-0.3698, 2.6205), 5: (-1.788, 3.015),
    6: (-1.2486, 2.9244), 7: (-1.0305, 2.6329), 8: (-0.6805, 2.504), 9: (-0.3858, 2.377), 10: (0.7555, 2.5559),
    11: (-0.2849, 2.303), 12: (0.02, 2.3006), 13: (0.7894, 2.9627), 14: (1.6422, 2.3038), 15: (-0.7866, 3.2001),
    16: (-0.3962, 4.2654), 17: (0.0383, 3.9392), 18: (-0.8051, 3.6005), 19: (-0.2129, 4.487), 20: (0.2432, 3.2001),
    21: (0.4697, 3.4825), 22: (0.2952, 4.2817), 23: (nan, 3.9556), 24: (-0.3251, 3.4491), 25: (0.1492, 3.8821),
    26: (0.1539, 3.7593), 27: (0.0005, 2.5009), 28: (0.2361, 2.5), 29: (0.3514, 3.0627), 30: (0.1814, 2.5009),
    31: (0.0901, nan), 32: (0.5142, 2.6632), 33: (-0.3723, 3.4671), 34: (0.2813, 3.6842), 35: (0.1191, 2.9372),
    36: (-0.132, 4.019), 37: (-0.0244, 4.777), 38: (-0.2405, 3.9031), 39: (-0.0909, 3.9964), 40: (-0.1002, 3.4986),
    41: (0.4182, 3.4997), 42: (-0.2147, 2.7784), 43: (-0.0009, 2.6267), 44: (0.1388, 2.5), 46: (0.7341, 0.8447),
    47: (0.6301, 0.8939), 48: (0.518, 0.8005), 49: (-0.0371, 0.832), 50: (-0.1036, 0.8), 51: (0.5234, 0.8188),
    52: (0.6666, 0.9215), 53: (0.5372, 0.9769), 54: (0.6338, 0.7701), 55: (0.362, nan), 56: (-0.3567, 1.7646),
    57: (-0.0127, 1.4778), 58: (-0.0233, 1.4429), 59: (-0.1541, 1.6191), 60: (0.0324, 1.3502), 61: (1.052, 1.945),
    62: (-0.7941, nan), 63: (0.4165, nan), 64: (0.6601, 11.1366), 65: (nan, 13.1149), 66: (-0.5427, 2.6221),
    67: (-0.3168, 2.5), 68: (0.0132, 2.898), 69: (-0.3883, 3.6841), 70: (-0.0389, 4.2808), 71: (0.1087, 3.6189),
    72: (-0.5113, 2.5), 73: (0.1259, 2.7956), 74: (0.1349, 2.7), 75: (-0.1624, 4.2063), 76: (-2.0585, 4.0184),
    77: (-1.915, 3.0009), 78: (0.4208, 4.7142), 79: (-1.4439, nan), 81: (0.4797, 0.8725), 82: (0.2358, 1.1837),
    83: (0.1029, 1.1573), 84: (0.3566, 0.8001), 85: (0.1988, 1.5013), 86: (0.7443, 5.6156), 87: (0.5337, 6.1022),
    88: (0.2996, 5.9921), 89: (0.8155, 5.3885), 90: (0.4856, 6.1363), 91: (0.8888, 8.5991), 92: (0.7452, 8.9188),
    93: (0.5034, 8.8006), 94: (0.8995, 8.2065), 95: (0.5946, 8.7352), 96: (1.4201, 13.9462), 97: (1.1472, 14.0792),
    98: (nan, 14.073), 99: (0.7293, 12.9918), 100: (0.7173, 13.3408), 102: (-2.6737, nan), 103: (-2.4178, nan),
    104: (-3.1121, nan), 106: (0.6146, 7.8916), 107: (0.5906, 7.7935), 108: (0.8758, 9.4338), 109: (-0.4979, 7.7223),
    110: (-0.3786, 5.7558), 111: (1.5188, nan), 112: (1.0255, nan), 116: (-0.9359, 5.5306), 117: (-0.1726, 5.5152),
    118: (-0.7966, 6.836), 119: (0.6705, 10.0101), 120: (-0.4801, 5.2806),
}  # fmt: skip

# The scheme's X, against R for carbon.
HETEROATOMS = frozenset((7, 8, 9, 15, 16, 17, 34, 35, 53))
FIRST_HALOGEN_TYPE = {9: 81, 17: 86, 35: 91, 53: 96}
HALIDE_TYPE = {9: 101, 17: 102, 35: 103, 53: 104}

# An atom takes the first type that it matches.
_PATTERNS = (
    (61, "[OX1]~[#7+]"),
    (58, "[OX1]=*"),
    (62, "[OX1-]"),
    (57, "[OH][$(a),$(*=*)]"),
    (56, "[O;!H0]"),
    (63, "OO"),
    (60, "[o,$(O[$(a),$([#6]=[!#6])])]"),
    (59, "[#8]"),
    (76, "[$([N+](=O)([O-])[a,O]),$([n+][O-]),$(N(=O)O)]"),
    (77, "[N+](=O)[O-]"),
    (79, "[#7+;!$(*~[-])]"),
    (73, "[nX3]"),
    (75, "n"),
    (78, "N(=[!#6])[a,!#6&!#1]"),
    (74, "[$(N=*),$(N#*)]"),
    (72, "N[$([#6,#7,#15,#16]=[#7,#8,#16])]"),
    (73, "N(a)a"),
    (69, "[NH2][a,!#6&!#1]"),
    (70, "[NH]a"),
    (71, "Na"),
    (66, "[NH2,NH3]"),
    (67, "[NH]"),
    (68, "N"),
    (110, "[#16](~[OX1])~[OX1]"),
    (109, "[#16]~[OX1]"),
    (108, "[SX1]"),
    (106, "[S;!H0]"),
    (107, "[#16]"),
    (116, "P(=*)([#6])([#6])[#6]"),
    (120, "P(=*)[#6]"),
    (117, "P=*"),
    (119, "[PX3][#6]"),
    (118, "[PX3]"),
    (65, "[SeX1]"),
    (64, "[#34]"),
    (111, "[#14]"),
    (112, "[#5]"),
    # Carbons with a multiple bond to X.
    (41, "C(=[!#6])([!#6;!#1])[!#6;!#1]"),
    (40, "[$(C(=[!#6])~[!#6;!#1]),$(C#[!#6]),$(C(=[!#6])=*)]"),
    (37, "[CH](=[!#6])a"),
    (36, "[C;!H0]=[!#6]"),
    (39, "C(=[!#6])a"),
    (38, "C=[!#6]"),
)
PATTERNS = [(number, Chem.MolFromSmarts(smarts)) for number, smarts in _PATTERNS]
# A hydrogen on a saturated carbon that has no X itself, beside C=X, C≡X or a ring carbon next to a pyridine nitrogen.
ALPHA_CARBON = Chem.MolFromSmarts("[CX4;!$(*~[!#6;!#1]);$(*[#6]=,#[!#6]),$(*c:[nX2])]")
CARBONYL_IN_RING = Chem.MolFromSmarts("a=[!R]")


def contributions(molecule: Chem.Mol) -> np.ndarray:
    """Atoms × (log P, molar refractivity), NaN where the scheme has no value."""
    return np.array([CONTRIBUTIONS.get(number, (nan, nan)) for number in types(molecule)])


def types(molecule: Chem.Mol) -> list[int]:
    """Each atom's type, or 0, for a molecule that has its hydrogens and has been through `with_strict_aromaticity`."""
    size = molecule.GetNumAtoms()
    found = [0] * size
    for number, pattern in reversed(PATTERNS):
        for index, *_ in molecule.GetSubstructMatches(pattern, uniquify=False, maxMatches=24 * size):
            found[index] = number
    alpha = {index for (index,) in molecule.GetSubstructMatches(ALPHA_CARBON, maxMatches=size)}
    atoms = list(molecule.GetAtoms())
    carbons = {atom.GetIdx(): _Carbon(atom) for atom in atoms if atom.GetAtomicNum() == 6}
    for index, atom in enumerate(atoms):
        element = atom.GetAtomicNum()
        if element == 6:
            found[index] = found[index] or carbons[index].own_type()
        elif element == 1 or element in HALIDE_TYPE:
            bearer = atom.GetNeighbors()[0].GetIdx() if atom.GetDegree() else -1
            if element == 1:
                found[index] = 51 if bearer in alpha else _hydrogen(carbons.get(bearer), carbons)
            else:
                found[index] = HALIDE_TYPE[element] if bearer < 0 else _halogen(element, carbons.get(bearer))
    return found


def with_strict_aromaticity(molecule: Chem.Mol) -> Chem.Mol:
    """A copy in which rings with an outward double bond, like uracil's and maltol's, are not aromatic."""
    strict = Chem.Mol(molecule)
    spoilers = {index for index, _ in molecule.GetSubstructMatches(CARBONYL_IN_RING)}
    if not spoilers:
        return strict
    Chem.Kekulize(strict, clearAromaticFlags=True)
    for ring in molecule.GetRingInfo().BondRings():
        bonds = [molecule.GetBondWithIdx(index) for index in ring]
        ends = {end for bond in bonds for end in (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())}
        if all(bond.GetIsAromatic() for bond in bonds) and not ends & spoilers:
            for index in ring:
                strict.GetBondWithIdx(index).SetBondType(Chem.BondType.AROMATIC)
                strict.GetBondWithIdx(index).SetIsAromatic(True)
            for index in ends:
                strict.GetAtomWithIdx(index).SetIsAromatic(True)
    return strict


class _Carbon:
    """What a carbon is bonded to, which sets its own type and those of its hydrogens and halogens."""

    def __init__(self, atom: Chem.Atom) -> None:
        self.aromatic = atom.GetIsAromatic()
        self.partners = atom.GetDegree()
        self.neighbours = []
        # Outside an aromatic ring, X; inside it, X that is like pyridine's nitrogen and X that is like pyrrole's.
        self.hydrogens = self.outer_x = self.pyridine_x = self.pyrrole_x = self.oxidation = 0
        for bond in atom.GetBonds():
            other = bond.GetOtherAtom(atom)
            self.neighbours.append(other.GetIdx())
            element = other.GetAtomicNum()
            self.hydrogens += element == 1
            if element not in HETEROATOMS:
                continue
            self.oxidation += int(bond.GetBondTypeAsDouble())
            if not bond.GetIsAromatic():
                self.outer_x += 1
            elif element == 7 and (other.GetDegree() == 2 or other.GetFormalCharge() > 0):
                self.pyridine_x += 1
            else:
                self.pyrrole_x += 1
        self.oxidation += bool(self.pyridine_x)

    def own_type(self) -> int:
        if self.aromatic:
            if self.pyrrole_x:
                first = 42 if self.pyridine_x + self.pyrrole_x > 1 else 33
            else:
                first = (24, 27, 30)[min(self.pyridine_x, 2)]
            return first + (0 if self.hydrogens else 2 if self.outer_x else 1)
        if self.partners >= 4:
            by_hydrogens = ((4, 3, 2, 1, 1), (11, 8, 6, 5), (12, 9, 7), (13, 10), (14,))
            return by_hydrogens[min(self.outer_x, 4)][self.hydrogens]
        if self.partners == 3:
            return ((17, 16, 15, 15), (19, 18, 18), (20, 20), (20,))[self.outer_x][self.hydrogens]
        return 21 if self.hydrogens else 23 if self.outer_x else 22


def _hydrogen(carbon: _Carbon | None, carbons: dict[int, _Carbon]) -> int:
    if carbon is None:
        return 50
    if level := carbon.oxidation + max(4 - carbon.partners, 0):
        return 46 + min(level, 3)
    nearby = sum(
        carbons[index].outer_x + carbons[index].pyridine_x + carbons[index].pyrrole_x
        for index in carbon.neighbours
        if index in carbons
    )
    return 51 + min(nearby, 4) if nearby else 46


def _halogen(element: int, carbon: _Carbon | None) -> int:
    if carbon and carbon.partners == 4 and carbon.oxidation < 4:
        return FIRST_HALOGEN_TYPE[element] + carbon.oxidation - 1
    return FIRST_HALOGEN_TYPE[element] + (3 if carbon and carbon.partners == 3 and carbon.oxidation == 1 else 4)
