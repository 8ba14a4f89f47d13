"""How a row of text describes a flask, be it from a file or from the grid."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from django import forms
from django.utils.text import capfirst

from core.errors import Refusal
from core.tables import values
from core.tables.columns import Column, Unit, plain, units
from core.tables.rows import Row
from experiments.models import Run
from experiments.services import components, doses
from registry.services import naming

USUAL_DURATIONS_H = {6, 12, 16, 18, 20, 22, 24, 48, 72, 96, 120, 168}


def _look_like_durations(numbers: Sequence[float]) -> bool:
    return max(numbers) >= 12 and USUAL_DURATIONS_H.issuperset(filter(None, numbers))


def _look_like_weighings(numbers: Sequence[float]) -> bool:
    """Nearly equal, in g or in mg."""
    low, high = min(numbers), max(numbers)
    in_grams = low >= 0.05 and high <= 5 and not all(number.is_integer() for number in numbers)
    return high < 1.5 * low and (in_grams or (low >= 100 and high < 900))


def _are_too_heavy_for_grams(numbers: Sequence[float]) -> bool:
    return max(numbers) > 10


TIME = Column(
    "time",
    ("elapsed time", "elapsed", "duration", "timestamp", "date time", "clock", "clock time", "t", "at", "zeit"),
    units(
        ("h|hr|hrs|hour|hours|hh:mm|hh:mm:ss|h:mm", 1),
        ("min|mins|minutes", 1 / 60),
        ("s|sec|secs|seconds", 1 / 3600),
        ("d|day|days", 24),
    ),
    company=r"immersion|exposure|elapsed|test|reading|measur\w+|run",
    hinted_by=r"time|duration|elapsed|\w*zeit|dauer|immersion|exposure|period",
    looks_like=_look_like_durations,
    cell_like=r"\d+:\d\d(:\d\d)?",
)
VOLUME = Column(
    "volume",
    ("h2 volume", "volume h2", "hydrogen", "vol", "v h2", "h2", "v", "volumen"),
    units(("mL|cm3|ccm|cc", 1), ("L|dm3", 1000), ("µL", 1e-3)),
    company=r"h2|hydrogen|gas|evolved|collected|final|total|cumulative",
)
FLASK = Column("flask", ("run", "cell", "eudiometer", "channel", "vessel"), company=r"id|no|nr|number|label")
EXPERIMENT = Column(
    "experiment",
    ("exp",),
    company=r"id|no|nr|number|name",
    hinted_by=r"expt?|experiment\w*|series?|session|trial|campaign|versuch\w*|day",
)
DATE = Column(
    "date",
    ("datum", "timestamp", "date time"),
    company=r"start|test|experiment|measur\w+",
    hinted_by=r"date|datum",
    cell_like=rf"(?:{values.WHOLE_DATE})(?:[ T].*)?",
)
# By the field of a run that each fills.
NUMBERS = {
    "chip_mass_g": Column(
        "mass",
        ("chip mass", "chips", "sample mass", "chip weight", "weight", "m", "einwaage"),
        units(("g|gram|grams", 1), ("mg", 1e-3), ("kg", 1000)),
        company=r"magnesium|chips?|alloy|metal|specimen|turnings",
        hinted_by=r"mass\w*|weigh\w*|wt|gewicht|\w*einwaage|chips?|m0|w0",
        looks_like=_look_like_weighings,
        needs_unit=_are_too_heavy_for_grams,
    ),
    "ph_before": Column("ph_before", ("initial ph", "ph initial", "ph start", "ph")),
    "ph_after": Column("ph_after", ("final ph", "ph final", "ph end")),
    "temperature_c": Column(
        "temperature",
        ("temp", "temperatur"),
        units(("°C|degC|celsius|deg C", 1), Unit("K|kelvin", 1, -273.15), Unit("°F|degF", 5 / 9, -160 / 9)),
        named_by="t",
        company=r"room|ambient|lab|gas|air",
        hinted_by=r"temp|temperatur\w*",
    ),
    "pressure_hpa": Column(
        "pressure",
        ("druck",),
        units(("hPa|mbar", 1), ("kPa", 10), ("bar", 1000), ("Pa", 0.01), ("atm", 1013.25), ("mmHg|Torr", 1.333224)),
        named_by="p",
        company=r"room|ambient|lab|air|atmospheric|barometric",
        hinted_by=r"press\w*|\w*druck|baro\w*",
    ),
    "salt_M": doses.SALT,
    "evaluated_at_h": Column("evaluated_at", ("test duration",), TIME.units),
    "area_cm2": Column(
        "area", ("surface", "surface area"), units(("cm2", 1), ("mm2", 0.01), ("m2", 1e4)), company=r"exposed|sample"
    ),
    "mass_loss_mg": Column(
        "mass_loss",
        ("weight loss", "δm", "δw", "dm"),
        units(("mg|mg/cm2", 1), ("g|g/cm2", 1000), ("µg", 1e-3)),
        hinted_by=r"loss|\w*verlust",
    ),
    "current_uA": Column(
        "corrosion_current",
        ("icorr", "jcorr", "corrosion current density", "current", "current density"),
        units(
            *(
                (f"{one}A|{one}A/cm2|{one}A cm-2", factor)
                for one, factor in (("µ", 1), ("n", 1e-3), ("m", 1e3), ("", 1e6))
            )
        ),
    ),
    "resistance_ohm": Column(
        "polarisation_resistance",
        ("polarization resistance", "rp", "rpol", "rct", "resistance"),
        units(("Ω|ohm|Ω cm2|ohm cm2", 1), ("kΩ|kohm|kΩ cm2|kohm cm2", 1e3)),
    ),
}
TEXTS = {
    "operator": Column("operator", ("technician",)),
    "notes": Column("notes", ("note", "comment", "comments", "remarks")),
    "excluded_because": Column(
        "excluded_because",
        ("exclusion reason", "reason for exclusion", "excluded"),
        hinted_by=r"exclu\w*|outliers?|discard\w*|omit\w*|(in)?valid|reject\w*|ignored?",
    ),
    "deviation": Column("deviation"),
}
LOT = Column("lot", ("lot number", "batch"))
SOLUTION = components.numbered((*naming.COLUMNS, LOT, *doses.COLUMNS))
READINGS = ("volume", "mass_loss", "corrosion_current", "polarisation_resistance")
# A timestamp is the time, and gives only the date if another column has the time.
COLUMNS = (EXPERIMENT, FLASK, *SOLUTION, TIME, DATE, VOLUME, *NUMBERS.values(), *TEXTS.values())

REFERENCE = {"reference", "ref", "blank", "control", "referencesolution"}
LONGEST_WITHOUT_UNIT_H = 240
_CLOCK = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?\s*([ap]m)?", re.IGNORECASE)
_DEVIATIONS = {plain(text): kind.value for kind in Run.Deviation for text in (kind.value, kind.label)} | {"": ""}


def details(row: Row) -> dict[str, Any]:
    """The run's fields for which the row has a column: None or '' where the cell is empty. `dose` stands for the
    first component's two fields."""
    matched = row.layout.matches
    found: dict[str, Any] = {field: row.quantity(one.name) for field, one in NUMBERS.items() if one.name in matched}
    if "concentration" in matched or "grams_per_litre" in matched:
        found["dose"] = doses.given_in(row)
    found |= {field: row.given(one.name) for field, one in TEXTS.items() if one.name in matched}
    for field in ("excluded_because", "notes"):
        if plain(row.text(field)) == "nd":  # "not determined" is a reason
            found[field] = row.text(field)
    if "deviation" in found:
        if plain(found["deviation"]) not in _DEVIATIONS:
            raise Refusal(f"'{found['deviation']}' is none of: {', '.join(map(str, Run.Deviation.labels))}.")
        found["deviation"] = _DEVIATIONS[plain(found["deviation"])]
    if reason := plain(found.get("excluded_because", "")):
        if reason in ("yes", "y", "x", "true", "1"):
            raise Refusal("Excluding a flask needs a reason.")
        if reason in ("no", "n", "false", "0", "none"):
            found["excluded_because"] = ""
    return found


def label_of(field: str) -> str:
    label = str(Run._meta.get_field(field).verbose_name)  # type: ignore[union-attr]
    return label if label.startswith("pH") else capfirst(label)


def empty_is_default_field() -> forms.BooleanField:
    return forms.BooleanField(required=False, help_text="An empty concentration or chip mass means the protocol's.")


def about_empty(subject: str, what: str, default: str) -> str:
    return (
        f"{subject} has no {what}, where others have their own: fill it in, or say that an empty cell means the "
        f"protocol's {default} (--empty-is-default)."
    )


def is_reference(row: Row) -> bool:
    return any(plain(row.text(name)) in REFERENCE for name in ("compound", "name"))


@dataclass(frozen=True, slots=True)
class Clock:
    """A time of day or a timestamp, which means something only beside the flask's first."""

    hours: float
    day: date | None = None


def time(row: Row) -> float | Clock | None:
    text = row.given("time")
    if ":" not in text and not re.search(r"\d[-/.]\d+[-/.]\d", text):
        hours, unit = row.measure(row.layout.matches["time"]) if text else (None, None)
        if hours and hours > LONGEST_WITHOUT_UNIT_H and not unit:
            raise Refusal(f"Is {text} in h, min or s? Put the unit in the heading, as in 'time (min)'.")
        return hours
    if found := _CLOCK.fullmatch(text):
        if (unit := row.layout.matches["time"].unit) and unit.factor < 1:
            raise Refusal(
                f"'{text}' is no number of {unit.name}: write times as h:mm:ss, under a heading without a unit."
            )
        hour = int(found[1]) % 12 + 12 * (found[4].lower() == "pm") if found[4] else int(found[1])
        return Clock(hour + int(found[2]) / 60 + float(found[3] or 0) / 3600)
    moment = values.moment(text, row.layout.day_first)
    return Clock((moment - datetime(2000, 1, 1, tzinfo=moment.tzinfo and UTC)).total_seconds() / 3600, moment.date())
