"""Reads an atom-mapped reaction from text. Its charges, hydrogens and tautomers stay as they are drawn."""

import hashlib
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import combinations, count

from rdkit import Chem

from core.errors import Refusal
from registry.chemistry import structures
from registry.chemistry.reactions import condensed

MOST_MOLECULES = 20
MOST_RING_NITROGENS = 8
LONGEST_TEXT = 3 * structures.LONGEST_MOLFILE
ROLES = ("reactants", "agents", "products")
_RING_NITROGEN = Chem.MolFromSmarts("[#7;D2;+0;$(*:*)]")
_V3000_HEAD = "\n\n\n  0  0  0     0  0            999 V3000\n"


@dataclass(frozen=True)
class Drawn:
    smiles: str
    # Each side as a SMILES without the mapping.
    reactants: str
    products: str
    transformation: str
    # It also tells stereoisomers and agents apart, which a condensed graph does not hold.
    key: str


@lru_cache(maxsize=256)
def analyse(text: str) -> Drawn:
    """From a reaction SMILES or an RXN block."""
    reactants, agents, products = (_side(role, texts) for role, texts in zip(ROLES, split(text), strict=True))
    _complete_mapping(reactants, products)
    smiles = ">".join(map(Chem.MolToSmiles, (reactants, agents, products)))
    graph = condensed.of(smiles)
    plain = [_unmapped(side) for side in (reactants, agents, products)]
    if plain[0] == plain[2] and not graph.centre.any():
        raise Refusal("Nothing changes in the reaction: its two sides are the same.")
    transformation = condensed.transformation(graph)
    key = hashlib.sha256(" ".join([transformation, *plain]).encode()).hexdigest()[:32]
    return Drawn(smiles, plain[0], plain[2], transformation, key)


def split(text: str) -> list[list[str]]:
    """The structures of each role."""
    if len(text) > LONGEST_TEXT:
        raise Refusal(f"The reaction has more than {LONGEST_TEXT:,} characters.")
    if "$RXN" in text:
        block = "\n".join(text[text.index("$RXN") :].splitlines()) + "\n"
        return _v3000(block) if "V3000" in block.partition("\n")[0] else _v2000(block)
    sides = condensed.sides_of(re.sub(r"\s\|[^|]*\|\s*$", "", text))
    if len(sides) != 3:
        raise Refusal(f"'{text.strip()[:60]}' is not a reaction SMILES, which reads reactants>>products.")
    return [[side] if side.strip() else [] for side in sides]


def _v2000(block: str) -> list[list[str]]:
    head, *molfiles = re.split(r"(?m)^\$MOL[^\n]*\n", block)
    counts = head.rstrip().rpartition("\n")[2].split()
    if len(counts) not in (2, 3) or not all(re.fullmatch("[0-9]{1,3}", number) for number in counts):
        raise Refusal("The RXN block has no line that counts its reactants and products.")
    reactants, products, *agents = map(int, counts)
    whole = sum(map(structures.is_molfile, molfiles))
    if whole != len(molfiles) or whole != reactants + products + sum(agents):
        raise Refusal(f"The RXN block announces {reactants + products + sum(agents)} molecules, but holds {whole}.")
    return [molfiles[:reactants], molfiles[reactants + products :], molfiles[reactants : reactants + products]]


def _v3000(block: str) -> list[list[str]]:
    if not structures.is_molfile(block):
        raise Refusal("The RXN block is cut short: it has no 'M  END' line.")

    def molfiles(role: str) -> list[str]:
        part = block.partition(f"M  V30 BEGIN {role}")[2].partition(f"M  V30 END {role}")[0]
        return [f"{_V3000_HEAD}M  V30 BEGIN CTAB{table}M  END\n" for table in part.split("M  V30 BEGIN CTAB")[1:]]

    return [molfiles(role) for role in ("REACTANT", "AGENT", "PRODUCT")]


def _side(role: str, texts: list[str]) -> Chem.Mol:
    if not texts and role != "agents":
        raise Refusal(f"The reaction has no {role}.")
    try:
        whole = map(_with_ring_hydrogens, texts)
        molecules = [structures.read(text, keep_hydrogens=True, keep_mapping=role != "agents") for text in whole]
    except Refusal as refusal:
        raise Refusal(f"In the {role}: {refusal}") from None
    side = reduce(Chem.CombineMols, molecules) if molecules else Chem.Mol()
    if len(Chem.GetMolFrags(side)) > MOST_MOLECULES or side.GetNumHeavyAtoms() > structures.MOST_ATOMS:
        raise Refusal(f"The {role} have more than {MOST_MOLECULES} molecules or {structures.MOST_ATOMS} atoms.")
    return side


def _with_ring_hydrogens(text: str) -> str:
    """A molfile with aromatic bonds cannot say which ring nitrogen has a hydrogen. Often only one choice is valid."""
    mol = Chem.MolFromMolBlock(text, sanitize=False, removeHs=False) if structures.is_molfile(text) else None
    if not mol or mol.GetNumAtoms() > structures.MOST_ATOMS or not (sites := mol.GetSubstructMatches(_RING_NITROGEN)):
        return text

    def valid(chosen: tuple[tuple[int], ...]) -> Chem.Mol | None:
        trial = Chem.Mol(mol)
        for (site,) in chosen:
            trial.GetAtomWithIdx(site).SetNumExplicitHs(1)
        return None if Chem.SanitizeMol(trial, catchErrors=True) else trial

    if len(sites) > MOST_RING_NITROGENS or valid(()):
        return text
    for size in range(1, len(sites) + 1):
        if found := [trial for trial in map(valid, combinations(sites, size)) if trial]:
            if len(found) > 1:
                raise Refusal("Aromatic bonds leave open which nitrogen has the hydrogen: draw double bonds.")
            return str(Chem.MolToMolBlock(found[0]))
    return text


def _unmapped(side: Chem.Mol) -> str:
    plain = Chem.Mol(side)
    structures.clear_mapping(plain)
    # Read again, since the numbers can make a stereocentre of an atom that is none.
    return str(Chem.CanonSmiles(Chem.MolToSmiles(plain)))


def _complete_mapping(reactants: Chem.Mol, products: Chem.Mol) -> None:
    """Numbers the atoms whose fate is beyond doubt: those of bystanders, and the only one left of an element."""
    before, after = _numbered("reactants", reactants), _numbered("products", products)
    if not (shared := before.keys() & after.keys()):
        raise Refusal("The reaction is not atom-mapped: no atom has the same number on both sides.")
    for number in sorted(shared):
        if before[number] != after[number]:
            raise Refusal(f"Atom {number} is {before[number]} in the reactants, but {after[number]} in the products.")
    if len(before) == reactants.GetNumAtoms() or len(after) == products.GetNumAtoms():
        return
    free = (number for number in count(1) if number not in before and number not in after)

    def pair(one: Chem.Atom, other: Chem.Atom) -> None:
        one.SetAtomMapNum(number := next(free))
        other.SetAtomMapNum(number)

    ours, theirs = _bystanders(reactants), _bystanders(products)
    for smiles in sorted(ours.keys() & theirs.keys()):
        for one, other in zip(ours[smiles], theirs[smiles], strict=False):
            pair(one, other)
    ours, theirs = _loose(reactants), _loose(products)
    for element in sorted(ours.keys() & theirs.keys()):
        if len(ours[element]) > 1 or len(theirs[element]) > 1:
            raise Refusal(f"The reaction is only partly mapped: both sides have {element} atoms without a number.")
        pair(ours[element][0], theirs[element][0])


def _numbered(role: str, side: Chem.Mol) -> dict[int, str]:
    found = [(atom.GetAtomMapNum(), _element(atom)) for atom in side.GetAtoms() if atom.GetAtomMapNum()]
    if repeated := [number for number, times in Counter(number for number, _ in found).items() if times > 1]:
        raise Refusal(f"Two atoms of the {role} have the number {min(repeated)}.")
    return dict(found)


def _element(atom: Chem.Atom) -> str:
    return f"{atom.GetIsotope() or ''}{atom.GetSymbol()}"


def _bystanders(side: Chem.Mol) -> dict[str, list[Chem.Atom]]:
    """By their SMILES, the atoms of the molecules without any number, each in the order of that SMILES."""
    found: dict[str, list[Chem.Atom]] = defaultdict(list)
    for places, molecule in zip(Chem.GetMolFrags(side), Chem.GetMolFrags(side, asMols=True), strict=True):
        if not any(atom.GetAtomMapNum() for atom in molecule.GetAtoms()):
            smiles = Chem.MolToSmiles(molecule)
            order = molecule.GetPropsAsDict(True, True)["_smilesAtomOutputOrder"]
            found[smiles] += [side.GetAtomWithIdx(places[at]) for at in order]
    return found


def _loose(side: Chem.Mol) -> dict[str, list[Chem.Atom]]:
    """By element, the atoms without a number, but for the hydrogens that a graph only counts."""
    found = defaultdict(list)
    for atom in side.GetAtoms():
        if not atom.GetAtomMapNum() and (_element(atom) != "H" or atom.GetDegree() == 0):
            found[_element(atom)].append(atom)
    return found
