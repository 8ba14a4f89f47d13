"""How a row of text describes a flask, be it from a file or from the grid."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from core.errors import Refusal
from core.tables import values
from core.tables.columns import Column, plain
from core.tables.rows import Row
from experiments.models import Run
from registry.services import naming

CONCENTRATION = Column(
    "concentration",
    ("conc", "operating concentration", "inhibitor concentration", "c"),
    {"M": 1, "mol/L": 1, "mol L-1": 1, "mol/dm3": 1, "mM": 1e-3, "mmol/L": 1e-3, "mmol L-1": 1e-3, "µM": 1e-6},
)
TIME = Column(
    "time",
    ("elapsed time", "elapsed", "duration", "timestamp", "date time", "clock", "clock time", "t", "at"),
    dict.fromkeys(("h", "hr", "hrs", "hours", "hh:mm", "hh:mm:ss"), 1.0)
    | dict.fromkeys(("min", "mins", "minutes"), 1 / 60)
    | dict.fromkeys(("s", "sec", "seconds"), 1 / 3600),
)
VOLUME = Column(
    "volume", ("h2 volume", "volume h2", "hydrogen", "vol", "v h2", "h2", "v"), {"mL": 1, "cm3": 1, "L": 1000}
)
FLASK = Column("flask", ("flask id", "flask no", "run", "cell", "eudiometer", "channel", "vessel"))
EXPERIMENT = Column("experiment", ("experiment id", "experiment name", "exp"))
DATE = Column("date")
# By the field of a run that each fills.
NUMBERS = {
    "concentration_M": CONCENTRATION,
    "chip_mass_g": Column(
        "mass", ("chip mass", "chips", "sample mass", "chip weight", "weight", "m"), {"g": 1, "mg": 1e-3}
    ),
    "ph_before": Column("ph_before", ("initial ph", "ph initial", "ph start", "ph")),
    "ph_after": Column("ph_after", ("final ph", "ph final", "ph end")),
    "temperature_c": Column("temperature", ("temp", "t °C"), {"°C": 1, "degC": 1}),
    "pressure_hpa": Column(
        "pressure", ("p hPa", "p mbar", "p kPa"), {"hPa": 1, "mbar": 1, "kPa": 10, "bar": 1000, "Pa": 0.01}
    ),
}
TEXTS = {
    "operator": Column("operator", ("technician",)),
    "notes": Column("notes", ("note", "comment", "comments", "remarks")),
    "excluded_because": Column("excluded_because", ("exclusion reason", "reason for exclusion", "excluded")),
    "deviation": Column("deviation"),
}
LOT = Column("lot", ("lot number", "batch"))
COLUMNS = (EXPERIMENT, DATE, FLASK, *naming.COLUMNS, LOT, TIME, VOLUME, *NUMBERS.values(), *TEXTS.values())

REFERENCE = {"reference", "ref", "blank", "control", "referencesolution"}
LONGEST_WITHOUT_UNIT_H = 240
_CLOCK = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?\s*([ap]m)?", re.IGNORECASE)
_DEVIATIONS = {plain(text): kind.value for kind in Run.Deviation for text in (kind.value, kind.label)} | {"": ""}


def details(row: Row) -> dict[str, Any]:
    """The run's fields for which the row has a column: None or '' where the cell is empty."""
    matched = row.layout.matches
    found: dict[str, Any] = {field: row.quantity(one.name) for field, one in NUMBERS.items() if one.name in matched}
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


def is_reference(row: Row) -> bool:
    return any(plain(row.text(name)) in REFERENCE for name in ("compound", "name"))


@dataclass(frozen=True, slots=True)
class Clock:
    """A time of day or a timestamp, which means something only beside the flask's first."""

    hours: float
    has_date: bool


def time(row: Row) -> float | Clock | None:
    text = row.given("time")
    if ":" not in text and not re.search(r"\d[-/.]\d+[-/.]\d", text):
        hours = row.quantity("time")
        suspect = hours and hours > LONGEST_WITHOUT_UNIT_H and not text[-1].isalpha()
        if suspect and plain(row.layout.matches["time"].heading) in TIME.spellings:
            raise Refusal(f"Is {text} in h, min or s? Put the unit in the heading, as in 'time (min)'.")
        return hours
    if found := _CLOCK.fullmatch(text):
        hour = int(found[1]) % 12 + 12 * (found[4].lower() == "pm") if found[4] else int(found[1])
        return Clock(hour + int(found[2]) / 60 + float(found[3] or 0) / 3600, has_date=False)
    moment = values.moment(text, row.layout.day_first)
    return Clock((moment - datetime(2000, 1, 1, tzinfo=moment.tzinfo and UTC)).total_seconds() / 3600, has_date=True)
