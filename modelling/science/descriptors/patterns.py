"""Finds the atoms that SMARTS patterns stand for. A pattern stands for its first atom."""

import re
from collections.abc import Iterable
from functools import cache

from rdkit import Chem

# What the first atom must be by itself, such as `OX2H` in `[OX2H;$(OC=C)]C`. A comma would offer an alternative.
_LEADING_ATOM = re.compile(r"\[([#\w+]+)[;\]]")


@cache
def pattern(smarts: str) -> Chem.Mol:
    return Chem.MolFromSmarts(smarts)


def first_atoms(molecule: Chem.Mol, smarts: str) -> list[int]:
    matches = molecule.GetSubstructMatches(pattern(smarts), False)
    return sorted({match[0] for match in matches}) if matches else []


class Patterns:
    """Many patterns, of which a molecule matches few. One search rules out all that start with the same atom."""

    def __init__(self, every: Iterable[str]) -> None:
        self.by_leading_atom: dict[str, list[tuple[int, Chem.Mol]]] = {}
        for place, smarts in enumerate(every):
            leading = _LEADING_ATOM.match(smarts)
            self.by_leading_atom.setdefault(leading[1] if leading else "*", []).append((place, pattern(smarts)))

    def claims(self, molecule: Chem.Mol) -> dict[int, int]:
        """For each atom that any pattern stands for: the place of the first that does."""
        claimed: dict[int, int] = {}
        for leading, alike in self.by_leading_atom.items():
            if len(alike) == 1 or molecule.HasSubstructMatch(pattern(f"[{leading}]")):
                for place, query in alike:
                    for atom, *_ in molecule.GetSubstructMatches(query, False):
                        claimed[atom] = min(place, claimed.get(atom, place))
        return claimed
