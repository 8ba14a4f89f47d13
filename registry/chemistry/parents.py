"""Splits a salt or solvate into its parent and the rest.

The lists are short on purpose. Stock salt lists strip salicylate, citrate and oxalate, which are this lab's subjects,
and ions such as cerium, zinc, phosphate and fluoride are inhibitors in their own right.
"""

from collections import Counter
from dataclasses import dataclass
from functools import reduce
from math import gcd

from rdkit import Chem
from rdkit.Chem.MolStandardize import rdMolStandardize

from registry.chemistry.structures import write

WATER = "H2O"
# By neutral SMILES, with the label that a batch's form shows.
SPECTATORS = {
    **{f"[{metal}]": metal for metal in ("Li", "Na", "K", "Rb", "Cs", "Mg", "Ca")},
    "N": "NH4",
    "Cl": "Cl",
    "Br": "Br",
    "I": "I",
    "O=S(=O)(O)O": "SO4",
    "O=[N+]([O-])O": "NO3",
    "[O-][Cl+3]([O-])([O-])O": "ClO4",
    "O": WATER,
}
SOLVENTS = {
    "CO": "MeOH",
    "CCO": "EtOH",
    "CC(C)O": "iPrOH",
    "CC(C)=O": "acetone",
    "CC#N": "MeCN",
    "CCOC(C)=O": "EtOAc",
    "CCOCC": "Et2O",
    "C1CCOC1": "THF",
    "ClCCl": "CH2Cl2",
    "ClC(Cl)Cl": "CHCl3",
}
CATIONS = {"Li", "Na", "K", "Rb", "Cs", "Mg", "Ca", "NH4"}
ANIONS = {"Cl", "Br", "I", "SO4", "NO3", "ClO4"}
INORGANIC_CARBON = {"O=C(O)O", "C#N", "N#CO", "N=C=O", "N#CS", "N=C=S"}

_CARBON = Chem.MolFromSmarts("[#6]")
_IONIC_BOND = Chem.MolFromSmarts("[Li,Na,K,Rb,Cs,Mg,Ca,Sr,Ba]-[#7,#8,#9,#16,#17,#35,#53]")
_S_BLOCK = Chem.MolFromSmarts("[Li,Na,K,Rb,Cs,Mg,Ca,Sr,Ba]")
_CHARGE = Chem.MolFromSmarts("[!+0]")
# The hydrogens that a metal replaces, the most acidic first.
_ACIDS = [
    Chem.MolFromSmarts(smarts)
    for smarts in (
        *("[OH][S,Cl,N+]=,-[OX1]", "[ClH,BrH,IH]", "[OH]P=O", "[OH]C=O", "[nH;$(n1nnnc1),$(n1nncn1)]", "[SH]"),
        *("[#7;!H0;$(*[#16]=O),$(*([#6]=[O,S])[#6]=[O,S]),$(*[#6]=S)]", "[OH][#6X3,#7,B]", "[nH]", "[OH]"),
    )
]
_BASE = Chem.MolFromSmarts(
    "[$([+,+2,+3,+4;!$(*~[-])]),$([NX3+0;!$(N[C,S,P]=[O,S])]),$([NX2+0]=C),$([nX2+0;r6]),$([nX2+0]:c:[nX3])]"
)
_ANION = Chem.MolFromSmarts("[-,-2]")
# What a strong acid can put a proton on.
_WEAK_BASE = Chem.MolFromSmarts("[$([#7;!$([#7+]~[O-])]),$([+,+2,+3,+4;!$(*~[-])]),$([PX3])]")
_uncharger = rdMolStandardize.Uncharger(canonicalOrder=True)


@dataclass(frozen=True)
class Split:
    parent: Chem.Mol
    parents_per_formula: int = 1
    # What else one parent comes with, such as `2 Na, H2O`.
    form: str = ""
    others: tuple[Chem.Mol, ...] = ()
    # Whether the parent was neutralised, which an inorganic one never is.
    neutralised: bool = False


def split(mol: Chem.Mol) -> Split:
    """The parent is `mol` itself where there is nothing to take off or neutralise."""
    if mol.HasSubstructMatch(_S_BLOCK):
        mol = _ionised(mol)
    if len(Chem.GetMolFrags(mol)) == 1:
        charged_organic = mol.HasSubstructMatch(_CHARGE) and mol.HasSubstructMatch(_CARBON)
        return Split(_neutralised(mol), neutralised=True) if charged_organic else Split(mol)

    pieces = [(piece, _neutral_smiles(piece)) for piece in Chem.GetMolFrags(mol, asMols=True)]
    organic = {name for piece, name in pieces if piece.HasSubstructMatch(_CARBON) and name not in INORGANIC_CARBON}
    labels = SPECTATORS | (SOLVENTS if organic - set(SOLVENTS) else {}) if organic else {"O": WATER}
    if len(organic - set(labels)) == 1 and _has_salt_apart(pieces, labels):
        labels = {name: label for name, label in labels.items() if label not in CATIONS | ANIONS}
    kept: list[Chem.Mol] = []
    others: list[Chem.Mol] = []
    counts: Counter[str] = Counter()
    for piece, name in pieces:
        is_hydroxide = name == "O" and Chem.GetFormalCharge(piece)
        if name in labels and (organic or not is_hydroxide):
            others.append(piece)
            counts["OH" if is_hydroxide else labels[name]] += 1
        else:
            kept.append(piece)
    if not kept:
        return Split(others[0], len(others))

    whole = reduce(Chem.CombineMols, kept)
    Chem.SanitizeMol(whole)
    parent, parents = _one_formula_unit(_neutralised(whole) if organic else whole)
    ordered = sorted(counts.items(), key=lambda item: (item[0] == WATER, item[0]))
    form = ", ".join(label if count == parents else f"{count / parents:.3g} {label}" for label, count in ordered)
    return Split(parent, parents, form, tuple(others), bool(organic))


def _has_salt_apart(pieces: list[tuple[Chem.Mol, str]], labels: dict[str, str]) -> bool:
    """Whether an anion belongs to no ion of the parent, as the nitrate in sodium salicylate with sodium nitrate."""
    present = {labels.get(name, "") for _, name in pieces}
    can_hold_it = any(piece.HasSubstructMatch(_WEAK_BASE) for piece, name in pieces if name not in labels)
    return bool(present & ANIONS and (present & CATIONS or not can_hold_it))


def is_mixture(smiles: str, form: str = "") -> bool:
    """Whether a parent in this form is really several substances, and no salt or solvate of one."""
    ions = set(parts_of(form))
    if "." not in smiles:
        return bool(ions & CATIONS and ions & ANIONS)
    pieces = {_neutral_smiles(one): one for one in Chem.GetMolFrags(Chem.MolFromSmiles(smiles), asMols=True)}
    ions |= {SPECTATORS.get(name, "") for name in pieces}
    proper = [piece for name, piece in pieces.items() if SPECTATORS.get(name) not in (*CATIONS, WATER)]
    if len(proper) < 2 or any(piece.GetNumAtoms() == 1 and Chem.GetFormalCharge(piece) > 0 for piece in proper):
        return False  # a salt, or a metal's complex
    others = [piece for piece in proper if not piece.HasSubstructMatch(_BASE)]
    has_acid = any(piece.HasSubstructMatch(acid) for piece in others for acid in (_ANION, *_ACIDS))
    return bool(ions & CATIONS) or not has_acid or len(others) == len(proper)


def parts_of(form: str) -> dict[str, str]:
    """Each part of a form, by its label: `Na` for `2 Na`."""
    return {part.rpartition(" ")[2]: part for part in form.split(", ") if part}


def salt_of(form: str) -> str:
    """A form without its water, which makes no difference once it is dissolved."""
    return ", ".join(part for label, part in parts_of(form).items() if label != WATER)


def balanced(mol: Chem.Mol) -> Chem.Mol:
    """Gains or loses protons until it is neutral, as far as it can. `mol` itself if it needs nothing.

    Catalogues draw a sodium salt as the acid beside Na⁺, or an acid as its bare anion. Neither has the bottle's weight.
    """
    metals = [mol.GetAtomWithIdx(index) for (index,) in mol.GetSubstructMatches(_S_BLOCK)]
    neutral_atoms = [atom.GetIdx() for atom in metals if not atom.GetDegree() and not atom.GetFormalCharge()]
    if not neutral_atoms and not Chem.GetFormalCharge(mol):
        return mol
    edited = Chem.RWMol(mol)
    for index in neutral_atoms:
        atom = edited.GetAtomWithIdx(index)
        atom.SetFormalCharge(Chem.GetPeriodicTable().GetNOuterElecs(atom.GetAtomicNum()))
        atom.SetNumRadicalElectrons(0)
        atom.SetNumExplicitHs(0)
    Chem.SanitizeMol(edited)
    edited = Chem.RWMol(_neutralised(edited))
    sites = dict.fromkeys(match[0] for acid in _ACIDS for match in edited.GetSubstructMatches(acid)) if metals else {}
    for index in list(sites)[: max(Chem.GetFormalCharge(edited), 0)]:
        atom = edited.GetAtomWithIdx(index)
        atom.SetNumExplicitHs(atom.GetTotalNumHs() - 1)
        atom.SetNoImplicit(True)
        atom.SetFormalCharge(-1)
    Chem.SanitizeMol(edited)
    return edited.GetMol()


def with_other_parent(salt: Chem.Mol, parent: Chem.Mol) -> Chem.Mol:
    """The same salt or solvate of another parent. It is left charged if that parent cannot form the salt."""
    old = split(salt)
    whole = reduce(Chem.CombineMols, [*[parent] * old.parents_per_formula, *old.others])
    Chem.SanitizeMol(whole)
    return balanced(whole)


def _neutralised(mol: Chem.Mol) -> Chem.Mol:
    # A proton can end a ring's aromaticity, as in cyclopentadienide, so that is perceived afresh.
    kekulised = Chem.Mol(mol)
    Chem.Kekulize(kekulised, clearAromaticFlags=True)
    neutral = _uncharger.uncharge(kekulised)
    # The uncharger would put a proton even on hexafluorophosphate.
    return mol if Chem.SanitizeMol(neutral, catchErrors=True) else neutral


def _is_metal(piece: Chem.Mol) -> bool:
    return bool(piece.GetNumAtoms() == 1 and piece.HasSubstructMatch(_S_BLOCK))


def _neutral_smiles(piece: Chem.Mol) -> str:
    if _is_metal(piece):
        return f"[{piece.GetAtomWithIdx(0).GetSymbol()}]"
    return str(Chem.MolToSmiles(_neutralised(piece)))


def _ionised(mol: Chem.Mol) -> Chem.Mol:
    """Breaks the bonds of salts that are drawn covalently."""
    edited = Chem.RWMol(mol)
    for metal, partner in mol.GetSubstructMatches(_IONIC_BOND):
        edited.RemoveBond(metal, partner)
        for index, change in ((metal, 1), (partner, -1)):
            atom = edited.GetAtomWithIdx(index)
            atom.SetFormalCharge(atom.GetFormalCharge() + change)
    Chem.SanitizeMol(edited)
    return edited.GetMol()


def _one_formula_unit(mol: Chem.Mol) -> tuple[Chem.Mol, int]:
    alike: dict[str, list[Chem.Mol]] = {}
    for piece in Chem.GetMolFrags(mol, asMols=True):
        alike.setdefault(write(piece), []).append(piece)
    units = gcd(*map(len, alike.values()))
    if units > 1:
        mol = reduce(Chem.CombineMols, [piece for pieces in alike.values() for piece in pieces[::units]])
        Chem.SanitizeMol(mol)
    return mol, units
