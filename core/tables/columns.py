"""The columns that an importer wants, and how a heading names one of them and its unit."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

LONGEST_HEADING = 100
# Parts of units, by which one that a column does not know is still seen to be a unit.
_UNIT_WORD = re.compile(
    r"%|pp[mbt]|wt|[munpk]?(mol|g|l|m)|[cd]m[23]?|[hkm]?pa|m?bar|atm|torr|psi|mmhg|db|m?v|m?ah|wh|per|days?|weeks?|ms|x?1[0e]\w*|[dfk]"
)
_STATED = re.compile(r"(.*\S)\s*[(\[]([^()\[\]]*)[)\]]([^()\[\]/]*)|(.*?(?:\s|[)\]]))/(.*)")
_MAGNESIUM = re.compile(r"(?<![A-Za-z])Mg(?![A-Za-z]|\s*/\s*[mM]?[Ll]|\s+[Ll]\W?1)")
# Chemists write a concentration in square brackets.
_BRACKETED = re.compile(r"(?i)^\[(inh\w*|additive|compound|[cix]|[^]]+(?=]\s*\S))]")
_CAMEL = re.compile(r"(?<=[a-z]{3})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[str, ...]:
    folded = unicodedata.normalize("NFKC", text.replace("º", "°")).casefold().replace("μ", "u")
    return tuple(re.findall(r"[^\W_]+|%", folded))


def plain(text: str) -> str:
    """Text without case, spaces or punctuation: `Volume (mL)` and `volume_ml` are the same."""
    return "".join(words(text))


def is_unit_like(text: str) -> bool:
    return any(map(_UNIT_WORD.fullmatch, words(text)))


@lru_cache(maxsize=4096)
def _name_and_unit(heading: str) -> tuple[tuple[str, ...], str]:
    """A heading's words, apart from what it states in its last brackets or after a slash."""
    text = _BRACKETED.sub(r"concentration \1 ", _MAGNESIUM.sub("magnesium", heading[:LONGEST_HEADING]))
    text = re.sub(r"\((\d)\)", r" \1 ", text)
    stated = ""
    if found := _STATED.fullmatch(text):
        text, stated = (f"{found[1]} {found[3]}", found[2]) if found[1] else (found[4], found[5])
    return words(_CAMEL.sub(" ", text)), stated.strip()


@dataclass(frozen=True)
class Unit:
    """A number in this unit, times the factor and plus the offset, is in the unit that Eudio stores."""

    name: str
    factor: float = 1.0
    offset: float = 0.0
    # For a concentration: the result is in g/L, and still needs a formula weight.
    by_mass: bool = False

    def convert(self, value: float) -> float:
        # Rounded, so that 50 mM is the very number that 0.05 M is.
        return value if self.factor == 1 and not self.offset else float(f"{value * self.factor + self.offset:.12g}")


def units(*kinds: tuple[str, float] | Unit) -> Mapping[str, Unit]:
    """Each name lists the unit's spellings, divided by `|`. The first unit is the one that Eudio stores."""
    found: dict[str, Unit] = {}
    for kind in kinds:
        unit = kind if isinstance(kind, Unit) else Unit(*kind)
        spellings = unit.name.split("|")
        found |= dict.fromkeys(map(plain, spellings), Unit(spellings[0], unit.factor, unit.offset, unit.by_mass))
    return found


@dataclass(frozen=True)
class Reading:
    """A heading, as one column sees it."""

    words: tuple[str, ...]
    unit: Unit | None = None
    # What the heading gives as its unit, if the column does not know that.
    unknown_unit: str = ""


@dataclass(frozen=True)
class Column:
    name: str
    # In order of preference, for files that have several. The name comes first unless it is listed.
    aliases: tuple[str, ...] = ()
    units: Mapping[str, Unit] = field(default_factory=dict)
    # Patterns for single words of a heading: those that name the column, and those that change nothing beside its name.
    named_by: str = ""
    company: str = ""
    # Whether any words may follow the name, as in `IE ZE41`.
    open_ended: bool = False
    # For a column whose absence changes what is stored: words by which an unused heading may be this column.
    hinted_by: str = ""
    # Whether the numbers under an unused heading may be this column.
    looks_like: Callable[[Sequence[float]], bool] | None = None
    # The same for a cell that is no number.
    cell_like: str = ""
    # Whether numbers without a unit are unlikely to be in the stored one.
    needs_unit: Callable[[Sequence[float]], bool] | None = None
    # Whether two headings that both fit are likely to be different things, as two concentrations are.
    asks_among_several: bool = False
    # One that is seldom needed: a preview offers it only if the file has it, or has the column that it follows.
    follows: str = ""

    def __getstate__(self) -> dict[str, Any]:
        """For the processes that parse rows. They match no headings, and these functions' modules may need Django."""
        return vars(self) | {"looks_like": None, "needs_unit": None}

    @cached_property
    def spellings(self) -> list[str]:
        listed = self.aliases if self.name in self.aliases else (self.name, *self.aliases)
        return [plain(spelling) for spelling in listed]

    @cached_property
    def unit_names(self) -> list[str]:
        return list(dict.fromkeys(unit.name for unit in self.units.values()))

    def unit(self, text: str) -> Unit | None:
        return self.units.get(plain(text))

    def read(self, heading: str) -> Reading:
        name, stated = _name_and_unit(heading)
        if not self.units:
            return Reading(name + words(stated))
        proper = [word for word in words(stated) if not self._is_company(word)]
        if unit := self.unit(stated) or self.unit("".join(proper)):
            return self._with_rest(name, unit)
        if "".join((whole := self._unit_among(name + words(stated))).words) in self.spellings:
            return whole
        name += () if proper else words(stated)
        found = self._unit_among(name)
        if proper and (is_unit_like(" ".join(proper)) or not (self.open_ended or found.unit)):
            return Reading(name, None, stated)
        return Reading(found.words + tuple(proper), found.unit, found.unknown_unit)

    def _unit_among(self, name: tuple[str, ...]) -> Reading:
        """As in `conc_mM`, `time in h`, `% IE` and `volumeml`."""
        if "".join(name) in self.spellings:
            return Reading(name)
        for start in (*range(1, len(name)), 0):
            if unit := self.unit("".join(name[start:])):
                return self._with_rest(name[:start], unit)
        for end in range(len(name) - 1, 0, -1):
            # A single letter at the start is a symbol, as `m` is in `m Mg`.
            if (unit := self.unit(first := "".join(name[:end]))) and (len(first) > 1 or first == "%"):
                return self._with_rest(name[end:], unit)
        whole = "".join(name)
        for spelling in self.spellings:
            if len(spelling) > 2 and whole.startswith(spelling) and (unit := self.unit(whole.removeprefix(spelling))):
                return Reading((spelling,), unit)
        return self._with_rest(name, None)

    def _with_rest(self, name: tuple[str, ...], unit: Unit | None) -> Reading:
        """With more of a unit among its words, as in `conc 10-3 M` or `mL per g`, the unit is unknown."""
        name = name[:-1] if name[-1:] == ("in",) else name
        stray = [word for word in name[1:] if _UNIT_WORD.fullmatch(word) and not self._is_company(word)]
        if stray and "".join(name) not in self.spellings:
            return Reading(name, None, " ".join([*name[name.index(stray[0], 1) :], unit.name if unit else ""]).strip())
        return Reading(name, unit)

    def _is_company(self, word: str) -> bool:
        return word in ("of", "the") or bool(self.company and re.fullmatch(self.company, word))

    def rank(self, heading: str) -> tuple[bool, int] | None:
        """None unless the heading surely names this column. The lowest is the best, and starts with False if exact."""
        found = self.read(heading)
        if found.unknown_unit or len(heading) > LONGEST_HEADING:
            return None
        if (whole := "".join(found.words)) in self.spellings:
            return False, self.spellings.index(whole)
        proper = [word for word in found.words if not self._is_company(word)]
        if (core := "".join(proper)) in self.spellings:
            return True, self.spellings.index(core)
        named = len(proper) == 1 and re.fullmatch(self.named_by, core) and (len(core) > 1 or found.unit)
        # Such as `Inhibitor (mM)`.
        by_unit = found.words and not proper and found.unit and found.unit.name != "%"
        starts = self.open_ended and any("".join(proper[:count]) in self.spellings for count in (1, 2, 3))
        return (True, len(self.spellings)) if named or by_unit or starts else None


@dataclass(frozen=True)
class Match:
    column: Column
    heading: str
    # None if neither the heading nor the user gives one.
    unit: Unit | None = None
    # The heading of a column that gives each row's unit.
    unit_heading: str = ""


def count_known(columns: Sequence[Column], headings: Sequence[str]) -> int:
    short = [heading for heading in headings[:200] if 0 < len(heading) <= LONGEST_HEADING and not heading[0].isdigit()]
    return sum(any(column.rank(heading) is not None for heading in short) for column in columns)
