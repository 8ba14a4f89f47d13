"""The components of a solution after its first: their columns in a file, their checks, and storing them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from core import bulk
from core.errors import Refusal
from core.tables.columns import Column, Match
from core.tables.rows import Layout, Row
from experiments.models import ResultComponent, Run, RunComponent
from experiments.models.entered import AMOUNT_RANGES, MOST_COMPONENTS, Dosed, Entered
from experiments.services import doses
from registry.chemistry import identifiers
from registry.services import lookup, naming

USUAL = ("compound", "smiles", "concentration")
_FURTHER = range(2, MOST_COMPONENTS + 1)


def numbered(columns: Sequence[Column]) -> tuple[Column, ...]:
    """The columns of one component, which may end in 1, and then those of the others: `compound_2` and so on."""
    first = [replace(column, company=f"1|{column.company}") for column in columns]
    others = [
        Column(
            f"{column.name}_{number}",
            tuple(f"{alias} {number}" for alias in column.aliases),
            column.units,
            needs_unit=column.needs_unit,
            hinted_by=r"second|coinhibitor|synergist" if (column.name, number) == ("compound", 2) else "",
            follows=f"concentration_{number - 1}" if number > 2 else "" if column.name in USUAL else "concentration_2",
        )
        for number in _FURTHER
        for column in columns
    ]
    return (*first, *others)


def check_headings(layout: Layout, headings: Sequence[str]) -> None:
    for heading in layout.others(headings):
        if re.fullmatch(r"(?i)(compound|smiles)[ _]?([7-9]|\d\d+)", heading):
            raise Refusal(f"A solution may have {MOST_COMPONENTS} components at most, and the file has '{heading}'.")


def further_rows(row: Row) -> Iterator[Row]:
    """Each further component that the row fills, seen through the columns of a first one."""
    for suffix in (f"_{number}" for number in _FURTHER):
        matches = {name.removesuffix(suffix): one for name, one in row.layout.matches.items() if name.endswith(suffix)}
        part = replace(row, layout=replace(row.layout, matches=matches)) if matches else None
        if part and naming.names_any(part):
            yield part
        elif part and any(part.given(name).strip("0.,") for name in matches):
            raise Refusal(f"Component {suffix[1:]} has an amount, but names no compound.")


def described(row: Row, first_dose: doses.Dose | None, default_m: float | None) -> tuple[str, str]:
    """For a preview: the names of the row's components, and their amounts as they will be stored."""
    names, amounts = [], []
    for part, dose in [(row, first_dose), *((part, doses.given_in(part)) for part in further_rows(row))]:
        name, weight = naming.describe(part)
        default = f"{default_m:g} M (default)" if default_m and part is row else "not given"
        names.append(name)
        amounts.append(default if dose is None else doses.in_words(dose, weight))
    return " + ".join(names), " + ".join(amounts)


def check_amount(dosed: Dosed, has_structure: bool, subject: object) -> None:
    for field, allowed in AMOUNT_RANGES.items():
        allowed.check(getattr(dosed, field))
    if not has_structure and dosed.concentration_M is not None:
        raise Refusal(f"{subject} has no structure, and so no moles: give its concentration in g/L.")
    if has_structure and dosed.grams_per_litre is not None:
        raise Refusal(f"{subject} has a structure: give its concentration in mol/L.")


def check(row: Entered, compounds: Sequence[Any]) -> None:
    """`compounds` are those of all components. A further one takes no default."""
    if len(compounds) > MOST_COMPONENTS:
        raise Refusal(f"A solution may have {MOST_COMPONENTS} components at most.")
    if len(set(compounds)) < len(compounds):
        raise Refusal("It names one compound twice: give it once, with the whole amount.")
    for dosed, compound in zip([row, *row.further], compounds, strict=True):
        check_amount(dosed, bool(compound.smiles), compound)
        if len(compounds) > 1 and dosed.concentration_M is None and dosed.grams_per_litre is None:
            raise Refusal(f"Each component of a mixture needs its own concentration, and {compound} has none.")


def store(rows: Sequence[Entered]) -> None:
    """The new components of stored flasks, or of stored results."""
    if not (changed := [row for row in rows if row.new_components is not None]):
        return
    model, owner = (RunComponent, "run") if isinstance(changed[0], Run) else (ResultComponent, "result")
    model.objects.filter(**{f"{owner}__in": [row.pk for row in changed]}).delete()
    new = []
    for row in changed:
        for component in row.further:
            setattr(component, f"{owner}_id", row.pk)
            new.append(component)
        row.new_components = None
        getattr(row, "_prefetched_objects_cache", {}).pop("components", None)
    bulk.insert_rows(model, new)


def as_line(part: ResultComponent) -> str:
    return f"{part.compound.code}{part.form and f' ({part.form})'}, {part.amount}"


def from_line(line: str) -> ResultComponent:
    """Such as `sodium nitrate, 10 mM`, or what `as_line` gives."""
    if not (found := re.fullmatch(r"(.+)[,;]\s+([\d.,]+(?:[eE]-?\d+)?\s*\S*)", line.strip())):
        raise Refusal(f"Write '{line[:60]}' as a compound and its concentration, such as 'sodium nitrate, 0.01 M'.")
    matches = {"concentration": Match(doses.CONCENTRATION, "The concentration")}
    dose = doses.given_in(Row(1, {"The concentration": found[2]}, Layout(matches)))
    coded = re.fullmatch(rf"({identifiers.CODE.pattern})(?: \((?P<salt>.*)\))?", found[1], identifiers.CODE.flags)
    compound, salt = (lookup.compound(coded[1]), coded["salt"] or "") if coded else lookup.solute(found[1])
    batch = lookup.batch(coded[1] if coded else found[1]) if isinstance(dose, doses.GramsPerLitre) else None
    return ResultComponent(compound=compound, form=salt, **doses.amount(dose, batch))
