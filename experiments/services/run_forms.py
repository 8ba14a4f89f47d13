"""The two forms of a file of runs: a row for each reading (long), or a column for each flask (wide)."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Any

from core.errors import Refusal
from core.tables import matching, values
from core.tables.choices import Choices, require_none
from core.tables.columns import Column, Match, count_known, is_unit_like
from core.tables.rows import Layout, Row, first_rows
from core.tables.table import Table
from experiments.services import components, doses, run_columns
from experiments.services.run_columns import COLUMNS, DATE, EXPERIMENT, FLASK, NUMBERS, TEXTS, TIME, VOLUME, Clock
from registry.services import naming

# A reading no larger than this, either way, is that of an empty burette.
EMPTY_BURETTE_ML = 0.5
# The columns of a wide file that are not flasks. Every other one is, so none can be passed over.
SHARED = tuple(
    replace(column, hinted_by="")
    for column in (EXPERIMENT, TIME, DATE, NUMBERS["temperature_c"], NUMBERS["pressure_hpa"], TEXTS["notes"])
)
_HEADING = re.compile(r"(.*?)(?:[\s_/(\[]+([mµμu]?l|cm3|cm³)[)\]]?)?( #\d+)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Entry:
    """What one row says about one flask."""

    experiment: str
    date: date | None
    flask: str
    # The cells that may name its compound.
    row: Row | None
    details: dict[str, Any]
    time: float | Clock | None = None
    volume_ml: float | None = None


def form_of(table: Table, choices: Choices, columns: Sequence[Column], experiment: str, *, is_chosen: bool) -> "Form":
    """`experiment` is for rows that name none. Unless the user chose it, a date names a long file's instead."""
    telling = (FLASK, *naming.COLUMNS)
    headings = [heading for heading in table.headings if heading not in choices.ignored]
    if count_known(telling, headings) or any(choices.columns.get(column.name) for column in telling):
        components.check_headings(layout := Layout.of(table, columns, choices), headings)
        return LongForm(layout, experiment, by_date=not is_chosen)
    return WideForm(table, choices, experiment)


def _without_noise(volume_ml: float | None) -> float | None:
    """A logger's zero wanders a little."""
    return 0.0 if volume_ml is not None and -EMPTY_BURETTE_ML <= volume_ml <= 0 else volume_ml


class Form(ABC):
    # The file needs a column of each of these groups.
    needs: Sequence[Sequence[str]]

    def __init__(self, layout: Layout, experiment: str) -> None:
        self.layout, self.experiment = layout, experiment

    @abstractmethod
    def entries(self, row: Row) -> list[Entry]: ...

    def _experiment(self, row: Row, time: float | Clock | None) -> tuple[str, date | None]:
        day = row.day("date") or (time.day if isinstance(time, Clock) else None)
        if "experiment" not in row.layout.matches:
            return self.experiment, day
        name = row.given("experiment")
        if not 0 < len(name) <= 200:
            raise Refusal("The row needs an experiment, named in 200 characters at most.")
        named_day = _day_in(name, row.layout.day_first)
        return str(named_day or name), day or named_day


class LongForm(Form):
    needs = (("flask",), run_columns.READINGS)

    def __init__(self, layout: Layout, experiment: str, *, by_date: bool) -> None:
        super().__init__(layout, experiment)
        self.by_date = by_date and "date" in layout.matches and "experiment" not in layout.matches
        self.reading_headings = [layout.matches[name].heading for name in ("time", "volume") if name in layout.matches]
        self.previous: tuple[dict[str, str], tuple[str, date | None], dict[str, Any]] | None = None
        # By flask: the day on which its curve began, and its latest time.
        self.curves: dict[str, tuple[date, float | Clock]] = {}

    def entries(self, row: Row) -> list[Entry]:
        if not (flask := row.given("flask")):
            raise Refusal("The row names no flask.")
        time, volume = run_columns.time(row), _without_noise(row.quantity("volume"))
        if time is None and volume is not None and "time" in row.layout.matches:
            raise Refusal("The volume has no time.")
        # Along a curve only the reading changes, so the rest is parsed, and later checked, once.
        described = {**row.cells, **dict.fromkeys(self.reading_headings, "")}
        if self.previous is None or described != self.previous[0]:
            self.previous = described, self._experiment(row, time), run_columns.details(row) | {"extra": row.extra()}
        _, (name, day), details = self.previous
        if self.by_date and day:
            day = self._first_day(flask.casefold(), day, time, volume)
            name = str(day)
        return [Entry(name, day, flask, row, details, time, volume)]

    def _first_day(self, flask: str, day: date, time: float | Clock | None, volume: float | None) -> date:
        """A curve that runs past midnight stays in the experiment of the day on which it began."""
        if time is None or volume is None:
            return day
        began, last = self.curves.pop(flask, (day, None))
        goes_on = isinstance(time, Clock) or (isinstance(last, float) and time > last)
        if last is not None and goes_on and (volume > EMPTY_BURETTE_ML or began == day):
            day = began
        elif volume > EMPTY_BURETTE_ML:
            return day
        self.curves[flask] = day, time
        return day


class WideForm(Form):
    needs = (("time",),)

    def __init__(self, table: Table, choices: Choices, experiment: str) -> None:
        names = {column.name for column in SHARED}
        own = replace(
            choices,
            columns={name: heading for name, heading in choices.columns.items() if name in names},
            units={name: unit for name, unit in choices.units.items() if name in names},
        )
        super().__init__(Layout.of(table, SHARED, own), experiment)
        self.flasks: dict[str, Match] = {}
        for heading in self.layout.others(table.headings):
            if heading not in choices.ignored and not TIME.rank(heading) and (parts := _HEADING.fullmatch(heading)):
                unit = VOLUME.unit(choices.units.get("volume") or parts[2] or "")
                self.flasks[parts[1] + (parts[3] or "")] = Match(VOLUME, heading, unit)
        unclear = [found for label, found in self.flasks.items() if not found.unit and _states_a_unit(label)]
        doubts = filter(None, (matching.unit_doubt(found, table.filled) for found in unclear[:1]))
        self.layout = replace(self.layout, doubts=[*self.layout.doubts, *doubts])
        self.day: date | None = None
        for row in first_rows(table, self.layout)[:20]:
            with suppress(Refusal):
                self.day = self.day or self._experiment(row, run_columns.time(row))[1]

    def entries(self, row: Row) -> list[Entry]:
        filled = {
            label: found
            for label, found in self.flasks.items()
            if row.cells.get(found.heading, "").lower() not in values.MISSING
        }
        if row.text("time")[:1].isalpha() and (what := _described_by(row, filled)):
            # A row such as `compound, reference, Glycine` or `mass_g, 0.5, 0.55` describes the flasks.
            name, day = self._experiment(row, None)
            rows = {label: row.seen_as(replace(what, heading=found.heading)) for label, found in filled.items()}
            return [Entry(name, day or self.day, label, one, run_columns.details(one)) for label, one in rows.items()]
        if (time := run_columns.time(row)) is None:
            raise Refusal("The row has no time.")
        experiment, details = self._experiment(row, time), run_columns.details(row)
        return [
            Entry(*experiment, label, None, details | _dose_in(label), time, _without_noise(row.measure(found)[0]))
            for label, found in filled.items()
        ]


def _states_a_unit(label: str) -> bool:
    """As `A (mL/g)` does, and `Glycine (10 mM)` or `A (left)` does not."""
    stated = re.search(r"[(\[]([^()\[\]]*)[)\]]$", doses.IN_A_LABEL.sub("", label))
    return bool(stated and is_unit_like(stated[1]))


def _described_by(row: Row, flasks: dict[str, Match]) -> Match | None:
    cells = [row.cells[found.heading] for found in flasks.values()]
    found, doubts = matching.match(COLUMNS, [row.text("time")], Choices(), lambda heading: cells)
    if doubts:
        require_none([replace(doubts[0], question=f"{doubts[0].question} Say so in that cell.", answers=())])
    return next(iter(found.values()), None)


@lru_cache(maxsize=1024)
def _dose_in(label: str) -> dict[str, Any]:
    if found := doses.IN_A_LABEL.search(label):
        layout = Layout({"concentration": Match(doses.CONCENTRATION, label)})
        return {"dose": doses.given_in(Row(0, {label: found[1].replace("_", " ")}, layout))}
    return {}


@lru_cache(maxsize=1024)
def _day_in(name: str, day_first: bool | None) -> date | None:
    """The date that names an experiment, so that `4.1.2027` and `2027-01-04` are the same one."""
    if re.fullmatch(values.WHOLE_DATE, name):
        with suppress(Refusal):
            return values.day(name, day_first)
    return None
