"""The value of a result in a file: an efficiency, or another quantity in a unit that its assay can take."""

import re
from collections.abc import Sequence
from statistics import median

from core.errors import Refusal
from core.tables import values
from core.tables.columns import Column, units, words
from core.tables.rows import Row
from experiments.models import Assay

PREFIXES = {"k": 1e3, "": 1.0, "m": 1e-3, "µ": 1e-6, "μ": 1e-6, "u": 1e-6, "n": 1e-9}
DEVIATIONS = ("sd", "std", "stdev", "std dev", "standard deviation")


def look_like_fractions(numbers: Sequence[float]) -> bool:
    return max(numbers) <= 1.05 and median(map(abs, numbers)) <= 3 and not all(one.is_integer() for one in numbers)


EFFICIENCY_UNITS = units(("%|percent|pct", 1), ("fraction", 100))
SD = Column("sd", ("ie sd", "ie std", *DEVIATIONS), EFFICIENCY_UNITS, company=r"ie|inhibition|efficiency")
IE = Column(
    "ie",
    ("inhibition efficiency", "efficiency", "mean ie", "inhibition", "η", "protection efficiency"),
    EFFICIENCY_UNITS,
    company=r"mean|average|avg|corrosion|inhibit(ing|or)",
    open_ended=True,
    needs_unit=look_like_fractions,
)


def columns(assay: Assay | None = None) -> tuple[Column, ...]:
    """Given an assay of another quantity, a heading may also name that."""
    own = (assay.quantity,) if assay and not assay.of_reactions and assay.quantity else ()
    value = Column("value", own, open_ended=True)
    deviations = (*(f"{name} sd" for name in ("value", *own)), *(DEVIATIONS if own else ()))
    spread = Column("value_sd", deviations, open_ended=True)
    return (spread, value, IE) if own else (SD, IE, spread, value)


def _stated_unit(row: Row, column: str) -> str:
    """What follows the column's name in its heading, as in `Voltage (mV)` and `value_V`."""
    found = row.layout.matches[column]
    for spelling in sorted((found.column.name, *found.column.aliases), key=len, reverse=True):
        name = r"[\W_]*".join(map(re.escape, words(spelling)))
        if rest := re.fullmatch(rf"(?i)\W*{name}(?: in\b)?[\s_,/(\[]*(.*?)[)\]]?", found.heading):
            return rest[1]
    bracketed = re.search(r"[(\[](.*)[)\]]", found.heading)
    return bracketed[1] if bracketed else ""


def _factor(given: str, wanted: str) -> float | None:
    """Between two units that differ at most in their prefix."""
    given, wanted = given.replace(" ", ""), wanted.replace(" ", "")
    if not given or given == wanted or (len(given) == 1 and given.casefold() == wanted.casefold()):
        return 1.0
    for ours, up in PREFIXES.items():
        for theirs, down in PREFIXES.items():
            if (
                given.startswith(ours)
                and wanted.startswith(theirs)
                and given[len(ours) :] == wanted[len(theirs) :] != ""
            ):
                return up / down
    return None


def _converted(row: Row, column: str, assay: Assay, usual_unit: str) -> float | None:
    if not row.given(column):
        return None
    heading = row.layout.matches[column].heading
    try:
        number, in_cell = values.number(row.text(column), row.layout.decimal_marks.get(heading, ""))
    except Refusal as refusal:
        raise Refusal(f"{heading}: {refusal}.") from None
    unit = in_cell or _stated_unit(row, column) or usual_unit
    if (factor := _factor(unit, "%" if assay.measures_efficiency else assay.unit)) is None:
        raise Refusal(f"{heading}: its unit is '{unit}', but {assay} measures {assay.quantity_label}.")
    return number if factor == 1 else float(f"{number * factor:.12g}")


def value_and_sd(row: Row, assay: Assay) -> tuple[float, float | None]:
    named = row.given("value_name")
    if named and words(named) not in (words(assay.quantity or "inhibition efficiency"), words(assay.quantity or "ie")):
        raise Refusal(f"The row gives a {named}, but {assay} measures {assay.quantity_label}.")
    if row.given("ie") and not (assay.quantity and row.given("value")):
        if assay.quantity:
            raise Refusal(f"The row gives an efficiency, but {assay} measures {assay.quantity_label}.")
        return row.measure(row.layout.matches["ie"])[0], row.quantity("sd")
    if not row.given("value"):
        raise Refusal(f"The row has no {assay.quantity or 'efficiency'}.")
    unit = row.given("value_unit") or _stated_unit(row, "value")
    value = _converted(row, "value", assay, unit)
    assert value is not None
    return value, _converted(row, "value_sd" if row.given("value_sd") else "sd", assay, unit)


def unused(row: Row, assay: Assay) -> dict[str, str]:
    """Beside an efficiency, a column `value` is only another column, and the other way round."""
    taken, beside = (
        (("ie", "sd"), ("value", "value_sd")) if assay.measures_efficiency else (("value", "value_sd"), ("ie",))
    )
    if not row.given(taken[0]):
        return {}
    said = {"", *map(row.given, taken)}
    return {row.layout.matches[name].heading: row.given(name) for name in beside if row.given(name) not in said}
