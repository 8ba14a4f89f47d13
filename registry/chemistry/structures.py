"""Reads a structure from text, strictly."""

import re
import threading

from rdkit import Chem, RDLogger, rdBase

from core.errors import Refusal

MOST_ATOMS = 500
MOST_RINGS = 70
LONGEST_SMILES = 10_000
LONGEST_MOLFILE = 200_000

RDLogger.DisableLog("rdApp.*")
_LOG_LOCK = threading.Lock()
# Up to uranium, so that `CN` and `NO` are no elements of their own.
_SYMBOLS = frozenset(map(Chem.GetPeriodicTable().GetElementSymbol, range(1, 93)))
_ATOM = re.compile(r"\[\d*([A-Za-z][a-z]?)[^]]*]|(Cl|Br|[A-Za-z])")
_WILDCARD = Chem.MolFromSmarts("[#0]")


def is_molfile(text: str) -> bool:
    return "M  END" in text


def read(text: str, *, keep_hydrogens: bool = False, keep_mapping: bool = False, as_query: bool = False) -> Chem.Mol:
    """From a SMILES (with or without CXSMILES extensions), a molfile or an InChI."""
    mol = _unchecked(text)
    if mol.GetNumAtoms() == 0:
        raise Refusal("The structure is empty.")
    if mol.GetNumAtoms() > MOST_ATOMS and (mol.GetNumHeavyAtoms() > MOST_ATOMS or mol.GetNumAtoms() > 4 * MOST_ATOMS):
        raise Refusal(f"The structure has more than {MOST_ATOMS} atoms besides hydrogen.")
    if mol.GetNumBonds() - mol.GetNumAtoms() >= MOST_RINGS:
        raise Refusal(f"The structure has more than {MOST_RINGS} rings.")
    plain_smiles = not is_molfile(text) and not re.search(r"[*~|]", text)
    if not as_query and not plain_smiles and _has_query(mol):
        raise Refusal("The structure has an R group, a wildcard or a repeating unit, so it is not one compound.")
    if not as_query and not plain_smiles:
        _check_labels(mol)
    if not keep_mapping and (not plain_smiles or ":" in text):
        clear_mapping(mol)
    try:
        if is_molfile(text):
            # RDKit reads wedges and double-bond geometry only while it sanitises.
            Chem.SanitizeMol(mol)
            mol = Chem.MolFromMolBlock(_with_header(text), removeHs=not keep_hydrogens)
            if not keep_mapping:
                clear_mapping(mol)
        elif keep_hydrogens or not re.search(r"\[\d*H(?![a-z])", text):
            Chem.SanitizeMol(mol)
        else:
            mol = Chem.RemoveHs(mol)
    except (Chem.MolSanitizeException, RuntimeError) as error:
        raise Refusal(f"The structure is not valid: {' '.join(str(error).split())}.") from None
    if not plain_smiles or re.search(r"[@/\\]", text):
        Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
    return mol


def _check_labels(mol: Chem.Mol) -> None:
    """A drawing program shows an atom's label, such as COOH, where a molfile's reader sees a plain carbon."""
    for atom in mol.GetAtoms():
        if atom.HasProp("molFileAlias"):
            label = atom.GetProp("molFileAlias").strip()
            if re.sub(r"H\d?(?![a-z])|[-+]|\d+$", "", label.replace("Me", "C")) not in (atom.GetSymbol(), ""):
                raise Refusal(f"Atom {atom.GetIdx() + 1} is only labelled '{label[:30]}': draw that group in full.")


def has_stereo_axis(mol: Chem.Mol) -> bool:
    axial = (Chem.BondStereo.STEREOATROPCW, Chem.BondStereo.STEREOATROPCCW)
    return any(bond.GetStereo() in axial for bond in mol.GetBonds())


def clear_mapping(mol: Chem.Mol) -> None:
    for atom in mol.GetAtoms():
        atom.SetAtomMapNum(0)


def _unchecked(text: str) -> Chem.Mol:
    if len(text) > (LONGEST_MOLFILE if is_molfile(text) else LONGEST_SMILES):
        raise Refusal(f"The structure has more than {MOST_ATOMS} atoms besides hydrogen.")
    if is_molfile(text):
        mol, what = (
            Chem.MolFromMolBlock(_with_header(text), sanitize=False, removeHs=False),
            "The molfile is not valid.",
        )
    elif text.startswith("InChI="):
        mol, what = Chem.MolFromInchi(text), "The InChI is not valid."
    else:
        text = _without_drawing_hints(text.strip()) if "B:" in text else text.strip()
        what = f"'{text[:60]}' is not a valid SMILES."
        # RDKit stops at a space or a foreign letter, and would read `CCO Cl` as ethanol.
        whole = re.fullmatch(r"[!-~]*(\s+\|.*\|)?", text)
        mol = Chem.MolFromSmiles(text, sanitize=False) if whole else None
        if mol is None:
            what = f"{what[:-1]}: {_why_not_smiles(text) if whole else 'it has a space or a foreign character'}."
    if mol is None:
        raise Refusal(what)
    return mol


def _without_drawing_hints(cxsmiles: str) -> str:
    """ChemAxon notes how it lays out a bridged ring, in fields that RDKit does not read."""
    text = re.sub(r"T[HLE]B:[\d:.]+(,\d[\d:.]*)*,?", "", cxsmiles)
    return text.replace(",|", "|").removesuffix("||").strip()


def _why_not_smiles(text: str) -> str:
    """RDKit tells its reason only to its log, which all threads share."""
    with _LOG_LOCK, rdBase.CaptureErrorLog() as log:
        Chem.MolFromSmiles(text, sanitize=False)
    reason = re.search(r"SMILES Parse Error: (.+?)(?: while parsing| for input|$)", log.messages, re.MULTILINE)
    place = re.search(r"around position (\d+)", log.messages)
    return (reason[1] if reason else "syntax error") + (f" around position {place[1]}" if place else "")


def _with_header(molfile: str) -> str:
    """Puts back the blank first lines that forms and spreadsheets trim, and drops blank lines among the atoms."""
    lines = molfile.splitlines()
    counts = counts_line(lines)
    body = [line for line in lines[counts:] if line.strip()]
    return "\n".join([""] * (3 - counts) + lines[max(counts - 3, 0) : counts] + body) + "\n"


def counts_line(lines: list[str]) -> int:
    """Which line of a molfile ends its header. In a well-formed one, the fourth."""
    return next((index for index, line in enumerate(lines[:8]) if re.search(r"V[23]000\s*$", line)), 3)


def _has_query(mol: Chem.Mol) -> bool:
    polymer = any(group.GetProp("TYPE") in ("SRU", "COP", "MON") for group in Chem.GetMolSubstanceGroups(mol))
    return polymer or mol.HasSubstructMatch(_WILDCARD) or any(bond.HasQuery() for bond in mol.GetBonds())


def write(mol: Chem.Mol) -> str:
    """Canonical SMILES, extended only by stereo groups such as `|&1:1|` for a racemate."""
    groups = mol.GetStereoGroups()
    if not len(groups) or all(group.GetGroupType() == Chem.StereoGroupType.STEREO_ABSOLUTE for group in groups):
        return str(Chem.MolToSmiles(mol))
    return str(Chem.MolToCXSmiles(mol, Chem.SmilesWriteParams(), Chem.CXSmilesFields.CX_ENHANCEDSTEREO))


def molfile(mol: Chem.Mol, *, v3000: bool = False) -> str:
    """With the chiral flag, without which other programs read an enantiomer as a racemate."""
    grouped = {
        atom.GetIdx()
        for group in mol.GetStereoGroups()
        if group.GetGroupType() != Chem.StereoGroupType.STEREO_ABSOLUTE
        for atom in group.GetAtoms()
    }
    centres = {atom.GetIdx() for atom in mol.GetAtoms() if atom.GetChiralTag() != Chem.ChiralType.CHI_UNSPECIFIED}
    mol.SetUnsignedProp("_MolFileChiralFlag", int(bool(centres - grouped)))
    return str(Chem.MolToMolBlock(mol, forceV3000=v3000))


def has_open_stereo(smiles: str) -> bool:
    """Whether a centre or a double bond could have a configuration but is drawn without."""
    elements = Chem.FindPotentialStereo(Chem.MolFromSmiles(smiles))
    return any(element.specified != Chem.StereoSpecified.Specified for element in elements)


def elements(smiles: str) -> set[str]:
    """Of a SMILES that `write` gave, without hydrogen. Reading the text is many times quicker than parsing it."""
    found = _ATOM.findall(smiles.partition(" ")[0])
    return {(bracketed or plain).capitalize() for bracketed, plain in set(found)} - {"H"}


def read_elements(text: str) -> list[str]:
    """From `C N O`, `c, n, o`, `CHNO` or `cl`. What could be one element or two is refused."""
    found: list[str] = []
    for word in re.split(r"[\s,;]+", text.strip()) if text.strip() else ():
        joined = re.findall(r"[A-Z][a-z]?", word) if re.fullmatch(r"([A-Z][a-z]?)+", word) else [word]
        readings = {tuple(one) for one in (joined, [word.capitalize()]) if _SYMBOLS.issuperset(one)}
        if len(readings) != 1:
            problem = f"could be {' and '.join(joined)}, or {word.capitalize()}" if readings else "is not an element"
            raise Refusal(f"'{word[:30]}' {problem}: write the elements as in 'C O Cl'.")
        found += readings.pop()
    return found
