"""The hazards that a catalogue states for a substance, and the structures that are plainly explosive."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from rdkit import Chem

from core.errors import Refusal

EXPLOSIVE, FATAL = "explosive", "fatal"
CLASSES = {
    EXPLOSIVE: {*(f"H{number}" for number in (*range(200, 212), 240, 241)), "EUH001", "EUH006", "GHS01"},
    FATAL: {"H300", "H310", "H330"},
}
NO_DATA = "no data"
# Of a file's other columns, these may hold hazards. PostgreSQL reads it too.
HEADING = r"hazard|gefahr|danger|ghs|safety|(^|[^a-z])h[-_ ]?(code|statement|phrase|s(ä|ae|a)tz)"
_CODES = re.compile(r"(?i)(?<![a-z\d])(?:GHS ?0\d|(?:EU)?H[ -]?\d{3}(?:\s*[-+/,;]\s*\d{3}(?!\d))*)")
_NOTHING_SAID = re.compile(r"(?i)\W*(n/?a|nan|null|unknown|no data( available)?|not (available|known))?\W*")
_NITRO = "[NX3+](=O)[O-]"
# Each with the number of times that it must occur.
_EXPLOSIVE_GROUPS = {
    f"[#6]{_NITRO}": 3,
    f"[$([OX2][#6]),#7]{_NITRO}": 1,
    # Azides, diazo compounds and diazonium salts; then peroxides, perchlorate esters and fulminates.
    "[$(N=[N+]=[N-]),$([N-][N+]#N),$([#6]=[N+]=[N-]),$([#6][N+]#N)]": 1,
    "[$([#6][OX2][OX2]),$([#6]OCl(~O)~O),$([C-]#[N+]O)]": 1,
    f"[$(c1nnnn1),$(c1nnnc1)]{_NITRO}": 1,
    # Dinitrophenols such as picramic acid, and dinitrophenylhydrazine, explode when dry. Those with a carboxyl pass.
    f"[$([OH,O-]),$([NH][NH2])]c1c({_NITRO})[c;!$(cC=O)]c({_NITRO})c[c;!$(cC=O)]1": 1,
}


@cache
def _pattern(smarts: str) -> Chem.Mol:
    return Chem.MolFromSmarts(smarts)


def is_plainly_explosive(molecule: Chem.Mol) -> bool:
    return any(len(molecule.GetSubstructMatches(_pattern(one))) >= times for one, times in _EXPLOSIVE_GROUPS.items())


def codes_in(text: str) -> list[str]:
    """`H300+310` is H300 and H310."""
    found = []
    for written in map(str.upper, _CODES.findall(text)):
        prefix = re.split(r"[\d -]", written)[0]
        found += [prefix + number for number in re.findall(r"\d+", written)]
    return found


@dataclass(frozen=True)
class Hazards:
    codes: tuple[str, ...] = ()
    # What a source says without a code.
    words: tuple[str, ...] = ()
    by_structure: bool = False

    @classmethod
    def of(cls, columns: Iterable[Mapping[str, str]], smiles: str = "") -> "Hazards":
        """From the other columns of each of a compound's batches."""
        cells = [str(cell) for one in columns for heading, cell in one.items() if re.search(HEADING, heading.lower())]
        words = (cell for cell in cells if not codes_in(cell) and not _NOTHING_SAID.fullmatch(cell))
        explosive = bool(smiles) and is_plainly_explosive(Chem.MolFromSmiles(smiles))
        return cls(tuple(sorted(set(codes_in(" | ".join(cells))))), tuple(dict.fromkeys(words)), explosive)

    @property
    def classes(self) -> list[str]:
        said = re.sub(r"\b(non|not)\W*\w+", "", " ".join(self.words).lower())
        stated = [name for name, codes in CLASSES.items() if codes.intersection(self.codes) or name in said]
        return list(dict.fromkeys([*([EXPLOSIVE] if self.by_structure else []), *stated]))

    def has_any(self, avoided: Iterable[str]) -> bool:
        return not {*self.codes, *self.classes}.isdisjoint(avoided)

    def __str__(self) -> str:
        stated = "; ".join(filter(None, [" ".join(self.codes), *self.words])) or NO_DATA
        classes = [
            f"{name} by its structure" if name == EXPLOSIVE and self.by_structure else name for name in self.classes
        ]
        return f"{stated} ({', '.join(classes)})" if classes else stated


def read_avoided(text: str) -> list[str]:
    """The codes and classes that somebody lists. The word `none` lists nothing."""
    words = re.findall(r"\w+", _CODES.sub(" ", text).lower())
    if unknown := set(words) - {*CLASSES, "none"}:
        raise Refusal(f"'{unknown.pop()}' is no hazard: give H-codes, {' or '.join(CLASSES)}, or else none.")
    return [*codes_in(text), *(word for word in words if word in CLASSES)]
