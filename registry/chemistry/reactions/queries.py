"""Turns a query for reactions into a SMARTS pattern for each side."""

from dataclasses import dataclass

from rdkit import Chem

from core.errors import Refusal
from registry.chemistry import queries, structures
from registry.chemistry.reactions import condensed

MOST_MATCHES = 10_000


@dataclass(frozen=True)
class ReactionPattern:
    """An empty pattern asks for nothing."""

    reactants: str
    products: str

    @classmethod
    def read(cls, text: str, *, is_smarts: bool) -> "ReactionPattern":
        """A structure is taken as it is drawn, without tautomers, since reactions are stored that way."""
        sides = condensed.sides_of(text.strip())
        if len(sides) != 3 or sides[1] or not any(sides):
            raise Refusal("A query for both sides reads reactants>>products, and one of them may be empty.")
        return cls(*(side and pattern(side, is_smarts=is_smarts) for side in sides[::2]))

    @property
    def shared_numbers(self) -> list[int]:
        before, after = (_numbered(Chem.MolFromSmarts(side)) for side in (self.reactants, self.products))
        return sorted(before.keys() & after.keys())

    def maps_onto(self, smiles: str) -> bool:
        """Whether atoms with one number in the query can be one atom of the reaction. The cartridge cannot tell."""
        graph, numbers, found = condensed.of(smiles), self.shared_numbers, []
        for text, side, places in zip((self.reactants, self.products), graph.sides, graph.places, strict=True):
            wanted = Chem.MolFromSmarts(text)
            atoms = [_numbered(wanted)[number] for number in numbers]
            matches = side.GetSubstructMatches(wanted, uniquify=False, maxMatches=MOST_MATCHES)
            found.append({tuple(places[match[atom]] for atom in atoms) for match in matches})
        return bool(found[0] & found[1])


def pattern(text: str, *, is_smarts: bool) -> str:
    """A piece of a structure, such as `[c:1]F`, is no valid SMILES, and is read as a SMARTS."""
    if not is_smarts:
        try:
            text = queries.as_drawn(structures.read(text, keep_hydrogens=True, keep_mapping=True, as_query=True))
        except Refusal:
            if structures.is_molfile(text) or not text.isascii() or Chem.MolFromSmarts(text) is None:
                raise
    return queries.from_smarts(text)[0]


def _numbered(mol: Chem.Mol) -> dict[int, int]:
    return {atom.GetAtomMapNum(): atom.GetIdx() for atom in mol.GetAtoms() if atom.GetAtomMapNum()}
