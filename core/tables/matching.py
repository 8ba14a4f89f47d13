"""Decides which heading holds which column, and notes what it cannot decide.

A column goes without a heading only if the file plainly lacks it. If an unused heading could be that column, by its
words, its unit or its values, that is a doubt.
"""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from core.errors import Refusal
from core.tables import values
from core.tables.choices import Choices, Doubt
from core.tables.columns import Column, Match, words
from core.tables.table import Table

# The filled cells under a heading, from the first rows.
Cells = Callable[[str], Sequence[str]]

# Headings that plainly hold something else than a condition of the measurement, whatever their unit and values.
_SOMETHING_ELSE = re.compile(
    r"\b(mw|mol(ar|ecular)? ?(weight|wt|mass)|formula|price|cost|density|solubility|pka|log ?[pd]|year|ids?|no|nr|index"
    r"|number|replicates?|rep|page|purity|thickness|length|diameter|area|melting|boiling|sd|se|std|error|homo|lumo|ev|ie|efficiency)\b"
)


def by_headings(columns: Sequence[Column], headings: Sequence[str], choices: Choices) -> dict[str, str]:
    """Each column's heading, where the user chose one or one surely fits."""
    found = {name: heading for name, heading in choices.columns.items() if heading in headings}
    free = [heading for heading in headings if heading not in found.values() and heading not in choices.ignored]
    for exact_only in (True, False):
        for column in columns:
            if column.name not in found and column.name not in choices.columns:
                ranked = sorted((rank, at) for at, heading in enumerate(free) if (rank := column.rank(heading)))
                is_exact = bool(ranked) and not ranked[0][0][0]
                is_tied = len(ranked) > 1 and ranked[0][0] == ranked[1][0]
                if is_exact or (ranked and not exact_only and not is_tied):
                    found[column.name] = free.pop(ranked[0][1])
    return found


def match(
    columns: Sequence[Column], headings: Sequence[str], choices: Choices, cells: Cells = lambda heading: ()
) -> tuple[dict[str, Match], list[Doubt]]:
    _check(columns, headings, choices)
    found = by_headings(columns, headings, choices)
    taken = {*found.values(), *choices.ignored}
    free = [heading for heading in headings if heading not in taken]
    matches: dict[str, Match] = {}
    doubts: list[Doubt | None] = []
    for column in columns:
        if heading := found.get(column.name):
            unit_heading = _unit_heading(column, heading, headings, free, cells) if column.units else ""
            free = [other for other in free if other != unit_heading]
            stated = column.unit(choices.units[column.name]) if column.name in choices.units else None
            matches[column.name] = Match(column, heading, stated or column.read(heading).unit, unit_heading)
    for column in columns:
        if column.name in matches:
            doubts.append(unit_doubt(matches[column.name], cells))
            doubts.append(None if column.name in choices.columns else _rivals(matches[column.name], free))
        elif column.name not in choices.columns:
            doubts.append(_suspects(column, free, cells))
    return matches, list(filter(None, doubts))


def _check(columns: Sequence[Column], headings: Collection[str], choices: Choices) -> None:
    by_name = {column.name: column for column in columns}
    for name in (*choices.columns, *choices.units):
        if name not in by_name:
            raise Refusal(f"There is no column '{name}' to fill; there are {', '.join(by_name)}.")
    for heading in (*filter(None, choices.columns.values()), *choices.ignored):
        if heading not in headings:
            raise Refusal(f"The file has no heading '{heading}' (it has: {', '.join(list(headings)[:12])}).")
    for name, unit in choices.units.items():
        if not by_name[name].unit(unit):
            raise Refusal(
                f"'{unit}' is no unit of the {name} (it has: {', '.join(by_name[name].unit_names) or 'none'})."
            )


def _unit_heading(column: Column, heading: str, headings: Sequence[str], free: Sequence[str], cells: Cells) -> str:
    following = "".join(headings[headings.index(heading) + 1 :][:1])
    for other in free:
        says_unit = bool({"unit", "units", "einheit"} & set(words(other)))
        if (says_unit or other == following) and (filled := cells(other)):
            holds_units = 2 * sum(column.unit(cell) is not None for cell in filled) > len(filled)
            if holds_units or (says_unit and other == following):
                return other
    return ""


def unit_doubt(found: Match, cells: Cells) -> Doubt | None:
    column = found.column
    if found.unit or found.unit_heading:
        return None
    listed = ", ".join(column.unit_names)
    answer = [("unit", f"{column.name}=UNIT")]
    if unknown := column.read(found.heading).unknown_unit:
        question = f"'{found.heading}' gives the {column.name} in '{unknown}', which Eudio cannot convert."
        return Doubt(f"{question} Convert it to one of {listed}, or say which of them it is.", answer, column.name)
    if column.needs_unit and (bare := _bare_numbers(cells(found.heading))) and column.needs_unit(bare):
        example, stored = max(bare, key=abs), column.unit_names[0]
        if column.unit("fraction"):
            example = next(number for number in bare if number)
            question = (
                f"Is {example:g} under '{found.heading}' a fraction, that is {100 * example:g} %, or {example:g} %?"
            )
            return Doubt(question, [("unit", f"{column.name}={unit}") for unit in ("fraction", "%")], column.name)
        question = f"'{found.heading}' has no unit, and {example:g} is unlikely to be in {stored}."
        return Doubt(f"{question} Which is it: {listed}?", answer, column.name)
    return None


def _bare_numbers(cells: Sequence[str]) -> list[float]:
    found = []
    for cell in cells:
        with suppress(Refusal):
            value, unit = values.number(cell)
            found += [] if unit else [value]
    return found


def _rivals(found: Match, free: Sequence[str]) -> Doubt | None:
    column = found.column
    rivals = [heading for heading in free if heading == f"{found.heading} #2"]
    if rivals:
        return _which(column, [found.heading, *rivals], f"Two columns are headed '{found.heading}'.")
    own = column.rank(found.heading)
    if column.units and not (own == (False, 0) and found.unit and column.asks_among_several):
        ranks = {heading: rank for heading in free if (rank := column.rank(heading))}
        rivals = [heading for heading, rank in ranks.items() if column.asks_among_several or rank == own]
    elif column.units:
        rivals = [heading for heading in free if column.rank(heading) == own]
    return _which(column, [found.heading, *rivals]) if rivals else None


def _suspects(column: Column, free: Sequence[str], cells: Cells) -> Doubt | None:
    fitting = [heading for heading in free if column.units and column.rank(heading)]
    suspects = fitting or [heading for heading in free if column.hinted_by and _may_be(column, heading, cells)]
    if len(suspects) != 1:
        return _which(column, suspects) if suspects else None
    (heading,) = suspects
    chosen = unit_doubt(Match(column, heading, column.read(heading).unit), lambda heading: ())
    answers = [("column", f"{column.name}={heading}"), ("ignore", heading)]
    question = (
        chosen.question
        if chosen and _is_named(column, heading)
        else f"Does '{heading}' hold the {column.name}? Then choose it."
    )
    return Doubt(f"{question} Otherwise say that it may be ignored.", answers, column.name, suspects)


def _which(column: Column, headings: Sequence[str], why: str = "") -> Doubt:
    listed = " or ".join(f"'{heading}'" for heading in headings[:6])
    answers = [("column", f"{column.name}=HEADING"), ("column", f"{column.name}=")]
    return Doubt(f"{why} Which holds the {column.name}: {listed}, or none?".strip(), answers, column.name)


def _is_named(column: Column, heading: str) -> bool:
    found = column.read(heading)
    said = any(re.fullmatch(f"{column.hinted_by}|{column.named_by}", word) for word in found.words if len(word) > 1)
    return said or "".join(found.words) in column.spellings


def _may_be(column: Column, heading: str, cells: Cells) -> bool:
    if _SOMETHING_ELSE.search(" ".join(words(heading))):
        return False
    found, filled = column.read(heading), cells(heading)
    if _is_named(column, heading) or (found.unit and found.unit.name != "%"):
        return True
    if 2 * sum(_is_cell_of(column, cell) for cell in filled) > len(filled):
        return True
    bare = _bare_numbers(filled) if column.looks_like and not found.unknown_unit else []
    return bool(column.looks_like and 2 * len(bare) > len(filled) and column.looks_like(bare))


def _is_cell_of(column: Column, cell: str) -> bool:
    with suppress(Refusal):
        if (unit := column.unit(values.number(cell)[1])) and unit.name != "%":
            return True
    return bool(column.cell_like and re.fullmatch(column.cell_like, cell))


def with_remembered(columns: Sequence[Column], table: Table, now: Choices, then: Choices) -> Choices:
    """Adds what the user chose for an earlier file with these headings, where they have not chosen otherwise now."""
    known, spoken_for = {column.name for column in columns}, {*now.columns.values(), *now.ignored} - {""}
    chosen = {name: heading for name, heading in then.columns.items() if name in known and heading not in spoken_for}
    ignored = [heading for heading in then.ignored if heading not in spoken_for]
    merged = replace(now, columns=chosen | {**now.columns}, ignored=[*now.ignored, *ignored] or now.ignored)
    units = {}
    for name, found in match(columns, table.headings, merged, table.filled)[0].items():
        is_same_heading = name not in now.columns or then.columns.get(name) == found.heading
        # That one file held fractions says nothing about another whose numbers are plainly percentages.
        still_holds = then.units.get(name) != "fraction" or unit_doubt(found, table.filled)
        if name in then.units and is_same_heading and still_holds:
            units[name] = then.units[name]
    return replace(merged, units=units | {**now.units})
