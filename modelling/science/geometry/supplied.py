"""Reads a user's own geometry, and checks that it is the compound's."""

from typing import Literal

import numpy as np
from rdkit import Chem, rdBase

from core.errors import Refusal
from modelling.science.geometry import bonding, molecules

CLOSEST_ANGSTROM = 0.6
# Ways to lay the compound's atoms on the file's that are tried for one with the right stereochemistry.
MATCHES = 2000


def from_supplied(smiles: str, text: str, format: Literal["xyz", "sdf"]) -> str:
    """A molblock with the compound's own bonds and order of atoms, at the file's positions in Å.

    Only elements and positions are taken from the file, so both formats pass the same checks.
    """
    with rdBase.BlockLogs():
        compound = Chem.AddHs(molecules.from_smiles(smiles))
        supplied = _read(text, format)
        if _formula(supplied) != _formula(compound):
            raise Refusal(
                f"The geometry has the atoms {_formula(supplied)}, but the compound has {_formula(compound)}, "
                "hydrogens included."
            )
        positions = supplied.GetConformer().GetPositions()
        if not np.isfinite(positions).all() or bonding.distances(positions).min() < CLOSEST_ANGSTROM:
            raise Refusal("The geometry has atoms on top of each other.")
        return Chem.MolToMolBlock(_laid_on(compound, supplied, positions - positions.mean(axis=0)))


def _read(text: str, format: str) -> Chem.Mol:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    if format == "xyz":
        molecule = _read_xyz(text)
    elif format == "sdf":
        record, _, others = text.partition("$$$$")
        if "M  END" in others:
            raise Refusal("The file holds several geometries, and a compound takes one.")
        molecule = Chem.MolFromMolBlock(record, sanitize=False, removeHs=False)
        # The header's second line says so; a planar molecule may well have every z at 0.
        if molecule is not None and record.split("\n")[1][20:22] == "2D" and not molecule.GetConformer().Is3D():
            raise Refusal("The file holds a 2D drawing, not a 3D geometry.")
    else:
        raise Refusal(f"A geometry must be XYZ or SDF, not '{format}'.")
    if molecule is None or not molecule.GetNumAtoms():
        raise Refusal(f"The geometry cannot be read as {format.upper()}.")
    return molecule


def _read_xyz(text: str) -> Chem.Mol | None:
    """RDKit's reader rejects what programs commonly write: exponents, further columns and atomic numbers."""
    table = Chem.GetPeriodicTable()
    numbers = {key: z for z in range(1, 119) for key in (str(z), table.GetElementSymbol(z).lower())}
    lines = text.strip().split("\n")
    molecule, positions = Chem.RWMol(), []
    try:
        count = int(lines[0])
        for line in lines[2 : 2 + count]:
            element, x, y, z, *_ = line.split()
            molecule.AddAtom(Chem.Atom(numbers[element.lower()]))
            positions.append([float(x), float(y), float(z)])
    except (KeyError, ValueError):
        return None
    if not positions or len(positions) != count:
        return None
    if lines[0].strip() in (line.strip() for line in lines[2 + count :]):
        raise Refusal("The file holds several geometries, and a compound takes one.")
    return molecules.with_positions(molecule, np.array(positions))


def _formula(molecule: Chem.Mol) -> str:
    symbols = [atom.GetSymbol() for atom in molecule.GetAtoms()]
    order = sorted(set(symbols), key=lambda symbol: (symbol != "C", symbol != "H", symbol))
    return "".join(symbol + (str(symbols.count(symbol)) if symbols.count(symbol) > 1 else "") for symbol in order)


def _laid_on(compound: Chem.Mol, supplied: Chem.Mol, positions: np.ndarray) -> Chem.Mol:
    wanted, found = (
        _Skeleton(compound, bonding.drawn(compound)),
        _Skeleton(supplied, bonding.implied(supplied, positions)),
    )
    if wanted.smiles != found.smiles:
        raise Refusal(
            "The geometry's atoms are not bonded as the compound's are: "
            "it is another isomer or tautomer, or its lengths are not in ångström."
        )
    for match in found.graph.GetSubstructMatches(wanted.graph, uniquify=False, maxMatches=MATCHES):
        order = np.empty(len(positions), dtype=int)
        for ours, theirs in enumerate(match):
            order[wanted.groups[ours]] = found.groups[theirs]
        placed = molecules.with_positions(compound, positions[order])
        if _has_stereo_of(compound, placed):
            return placed
    raise Refusal("The geometry is another stereoisomer of the compound.")


class _Skeleton:
    """Elements and connections alone. Hydrogens are folded into their atom, or their permutations swamp the matches."""

    def __init__(self, molecule: Chem.Mol, bonded: np.ndarray) -> None:
        numbers = np.array([atom.GetAtomicNum() for atom in molecule.GetAtoms()])
        folded = (numbers == 1) & (bonded.sum(axis=1) == 1) & bonded[:, numbers > 1].any(axis=1)
        kept = np.flatnonzero(~folded)
        self.groups = [[index, *np.flatnonzero(bonded[index] & folded)] for index in kept]
        self.graph = Chem.RWMol()
        for group in self.groups:
            atom = Chem.Atom(int(numbers[group[0]]))
            # Matching compares isotopes, and not counts of hydrogens.
            atom.SetIsotope(len(group))
            atom.SetNoImplicit(True)
            self.graph.AddAtom(atom)
        for first, second in np.argwhere(np.triu(bonded[np.ix_(kept, kept)])).tolist():
            self.graph.AddBond(first, second, Chem.BondType.SINGLE)
        self.graph.UpdatePropertyCache(strict=False)
        self.smiles = Chem.MolToSmiles(self.graph)


def _has_stereo_of(compound: Chem.Mol, placed: Chem.Mol) -> bool:
    """What the compound leaves open may be either way, and a racemate either enantiomer."""
    perceived = Chem.RWMol(placed)
    perceived.SetStereoGroups([])
    Chem.AssignStereochemistryFrom3D(perceived)
    query = Chem.RWMol(compound)
    query.SetStereoGroups([])
    # As a query, a racemate or an unknown enantiomer would match only another mixture, so each group is tried inverted.
    queries = [query]
    for group in compound.GetStereoGroups():
        if group.GetGroupType() != Chem.StereoGroupType.STEREO_ABSOLUTE:
            inverted = [Chem.Mol(each) for each in queries]
            for each in inverted:
                for atom in group.GetAtoms():
                    each.GetAtomWithIdx(atom.GetIdx()).InvertChirality()
            queries += inverted
    target = Chem.RemoveHs(perceived)
    return any(target.HasSubstructMatch(Chem.RemoveHs(each), useChirality=True) for each in queries)
