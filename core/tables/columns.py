"""Matches a file's headings to the columns that an importer wants, units included."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from core.errors import Refusal


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[str, ...]:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("μ", "u")
    return tuple(re.findall(r"[^\W_]+|%", folded))


def plain(text: str) -> str:
    """Text without case, spaces or punctuation: `Volume (mL)` and `volume_ml` are the same."""
    return "".join(words(text))


@dataclass(frozen=True)
class Column:
    name: str
    # In order of preference, for files that have several.
    aliases: tuple[str, ...] = ()
    # Each unit's factor to the unit that Eudio stores, which is the one assumed when none is given.
    units: Mapping[str, float] = field(default_factory=dict)
    required: bool = False
    # Whether other words may follow the name, as in `IE ZE41`.
    open_ended: bool = False
    # Whether a heading that only resembles it stops the import.
    guarded: bool = True

    @cached_property
    def spellings(self) -> list[str]:
        return [plain(spelling) for spelling in (self.name, *self.aliases)]

    def factor(self, unit: str) -> float | None:
        return next((factor for name, factor in self.units.items() if plain(name) == plain(unit)), None)

    def split(self, heading: str) -> tuple[int, str] | None:
        """If the heading starts with one of the spellings: the rank of the longest, and what follows it."""
        parts = words(heading)
        for count in range(min(len(parts), 6), 0, -1):
            if (start := "".join(parts[:count])) in self.spellings:
                rest = parts[count:]
                return self.spellings.index(start), "".join(rest[1:] if rest[:1] == ("in",) else rest)
        whole = "".join(parts)
        for rank, spelling in enumerate(self.spellings):
            if whole.startswith(spelling) and self.factor(whole.removeprefix(spelling)):
                return rank, whole.removeprefix(spelling)
        return None

    def rank(self, heading: str) -> int | None:
        found = self.split(heading)
        return found[0] if found and (not found[1] or self.factor(found[1])) else None


@dataclass(frozen=True)
class Match:
    column: Column
    heading: str
    factor: float = 1.0


def count_known(columns: Sequence[Column], headings: Sequence[str]) -> int:
    short = [heading for heading in headings[:200] if len(heading) < 100]
    return sum(any(column.rank(heading) is not None for heading in short) for column in columns)


def match(columns: Sequence[Column], headings: Sequence[str], chosen: Mapping[str, str]) -> dict[str, Match]:
    """`chosen` maps column names to headings and overrules the guesses; an empty heading leaves a column out."""
    by_name = {column.name: column for column in columns}
    matches = {}
    for name, heading in chosen.items():
        if name not in by_name:
            raise Refusal(f"There is no column '{name}' to fill; there are {', '.join(by_name)}.")
        if heading and heading not in headings:
            raise Refusal(f"The file has no heading '{heading}'.")
        if heading:
            matches[name] = _with_unit(by_name[name], heading)

    def free() -> list[str]:
        taken = {found.heading for found in matches.values()}
        return [heading for heading in headings if heading not in taken]

    for column in columns:
        ranked = sorted((rank, heading) for heading in free() if (rank := column.rank(heading)) is not None)
        if ranked and column.name not in chosen:
            best = ranked[0][1]
            if f"{best} #2" in headings:
                raise Refusal(f"Two columns are headed '{best}': rename one.")
            matches[column.name] = _with_unit(column, best)
    for column in columns:
        unfilled = column.units and column.name not in matches and column.name not in chosen
        if unfilled and (near := _near_miss(column, free())):
            matches[column.name] = _with_unit(column, near)
    return matches


def _near_miss(column: Column, headings: Sequence[str]) -> str | None:
    """Refuses a heading that may hold the column, since passing it over would put a default in its place."""
    telling = {spelling for spelling in column.spellings if len(spelling) > 3}
    near = [heading for heading in headings if telling & set(words(heading)) or _is_symbol_with_unit(column, heading)]
    starting = [heading for heading in headings if column.split(heading)]
    if column.open_ended and len(starting) == 1:
        return starting[0]
    if column.guarded and (suspects := starting if column.open_ended else near):
        units = " or ".join(list(column.units)[:5])
        raise Refusal(
            f"It is not clear whether '{suspects[0]}' holds the {column.name} in {units}: "
            "rename it, or choose the column yourself."
        )
    return None


def _is_symbol_with_unit(column: Column, heading: str) -> bool:
    """As `c (ppm)` is."""
    return bool(re.search(r"[(\[/]", heading)) and plain(re.split(r"[(\[/]", heading)[0]) in column.spellings


def _with_unit(column: Column, heading: str) -> Match:
    parts = words(heading)
    found = column.split(heading)
    endings = [found[1]] if found else []
    endings += ["".join(parts[start:]) for start in range(1, len(parts))]
    return Match(column, heading, next((factor for ending in endings if (factor := column.factor(ending))), 1.0))
