"""Turns what a user typed or drew into SMARTS patterns for the cartridge."""

from rdkit import Chem
from rdkit.Chem.MolStandardize import rdMolStandardize

from core.errors import Refusal
from registry.chemistry import identity, parents, structures

MOST_TAUTOMERS = 16
# Matching takes time exponential in the number of parts, and the database cannot interrupt one match.
MOST_PARTS = 3
LONGEST_SMARTS = 2000


def from_smarts(text: str) -> list[str]:
    text = text.strip()
    readable = text.isascii() and len(text) <= LONGEST_SMARTS and len(text.split()) == 1
    pattern = Chem.MolFromSmarts(text) if readable else None
    if pattern is None:
        raise Refusal(f"'{text[:60]}' is not a valid SMARTS.")
    _check_parts(pattern)
    # The registry stores no hydrogen atoms, so `[#1]O` has to become `[O;!H0]`.
    return [Chem.MolToSmarts(Chem.MergeQueryHs(pattern)) if "#1]" in text or "[H]" in text else text]


def from_structure(text: str) -> list[str]:
    """A compound contains the structure if it matches any of these: the query as drawn, or a tautomer of it."""
    query = parents.split(structures.read(text, keep_hydrogens=True, as_query=True)).parent
    _check_parts(query)
    patterns = [_pattern(query, query)]
    pinned = query.GetNumAtoms() > query.GetNumHeavyAtoms()  # by drawn hydrogens or wildcards
    if not pinned and query.GetNumAtoms() <= 60:
        Chem.RemoveStereochemistry(query)
        patterns += [_pattern(tautomer, query) for tautomer in _tautomers(query)]
    return patterns


def as_drawn(query: Chem.Mol) -> str:
    """With its charges and atom numbers, and no tautomer."""
    return _pattern(query, query)


def _check_parts(query: Chem.Mol) -> None:
    if len(Chem.GetMolFrags(query)) > MOST_PARTS:
        raise Refusal(f"A query may have {MOST_PARTS} unconnected parts at most.")


def _tautomers(query: Chem.Mol) -> list[Chem.Mol]:
    """Those that the registry would hold as the same compound, the likeliest first."""
    enumerator = rdMolStandardize.TautomerEnumerator()
    enumerator.SetMaxTautomers(100)
    drawn = Chem.MolToSmiles(query)
    others = [tautomer for tautomer in enumerator.Enumerate(query) if Chem.MolToSmiles(tautomer) != drawn]
    if not others:
        return []
    keys = identity.keys(query)
    same = [other for other in others if identity.keys(Chem.MolFromSmiles(Chem.MolToSmiles(other))).same_compound(keys)]
    return sorted(same, key=enumerator.ScoreTautomer, reverse=True)[:MOST_TAUTOMERS]


def _pattern(form: Chem.Mol, drawn: Chem.Mol) -> str:
    pattern = Chem.RWMol(form)
    Chem.RemoveStereochemistry(pattern)
    for atom, original in zip(form.GetAtoms(), drawn.GetAtoms(), strict=True):
        if atom.HasQuery() or atom.GetAtomicNum() == 1:
            continue
        tests = [f"{atom.GetIsotope() or ''}#{atom.GetAtomicNum()}" if atom.GetAtomicNum() else "*"]
        if atom.GetFormalCharge():
            tests.append(f"{atom.GetFormalCharge():+}")
        if atom.GetTotalNumHs() > original.GetTotalNumHs():
            # The hydrogen that moved must be there: a 2-hydroxypyridine is no N-methylpyridone.
            tests.append("!H0")
        number = f":{atom.GetAtomMapNum()}" if atom.GetAtomMapNum() else ""
        pattern.ReplaceAtom(atom.GetIdx(), Chem.AtomFromSmarts(f"[{';'.join(tests)}{number}]"))
    return str(Chem.MolToSmarts(Chem.MergeQueryHs(pattern)))
