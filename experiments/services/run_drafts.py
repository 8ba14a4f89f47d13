"""Gathers the flasks of a file, whose rows may come in any order, and merges them with what is stored."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import ceil
from typing import Any

from core import bulk, made
from core.errors import Refusal
from core.tables.columns import Match
from core.tables.rows import Layout, Row
from experiments.models import Assay, Experiment, Run, RunComponent, RunEvaluation
from experiments.models.assays import TIME
from experiments.models.bench import MEASURES, RUN_RANGES
from experiments.models.entered import AMOUNT_RANGES
from experiments.services import bench, components, doses, evaluation, run_columns
from experiments.services.assay_finding import AssayFinder
from experiments.services.run_columns import Clock
from experiments.services.run_forms import EMPTY_BURETTE_ML, Entry
from registry.chemistry import identifiers, submissions
from registry.models import Batch
from registry.services import naming

# Of a column that is only kept, and that changes along a curve.
MOST_VALUES_KEPT = 20
MOST_REMARKS = 20
# These may change along a curve. The value nearest to the protocol's time corrects the volume.
AMBIENT = ("temperature_c", "pressure_hpa")
_BY_LABEL = Layout({"compound": Match(submissions.COMPOUND, "compound")})


@dataclass
class Draft:
    run: Run
    readings: dict[float, float]
    changed: bool = False
    # The details of the last entry that it took. The same object again has nothing new to check.
    taken: dict[str, Any] | None = None
    clock_start: float | None = None
    clock_last: float = 0.0
    ambient_distance_h: dict[str, float] = field(default_factory=dict)


class Drafts:
    def __init__(self, assay: Assay, assays: AssayFinder, *, trusts_names: bool) -> None:
        """Unless it trusts the experiments' names, a new flask of another day does not join a stored one."""
        evaluation.lock(assay)
        self.assay, self.assays, self.trusts_names = assay, assays, trusts_names
        self.finder = naming.BatchFinder()
        self.stored = {experiment.name.casefold(): experiment for experiment in assay.experiments.all()}
        self.experiments: dict[str, tuple[Experiment, dict[str, Draft]]] = {}

    def add(self, entries: Sequence[Entry]) -> tuple[bool, str]:
        """Takes all of one row's entries or none. Returns whether they add anything, and the compound's id."""
        steps = []
        for entry in entries:
            try:
                steps.append(self._check(entry))
            except Refusal as refusal:
                raise Refusal(f"Flask {entry.flask}: {refusal}") from None
        for entry, (flasks, draft, details, reading) in zip(entries, steps, strict=True):
            draft.taken = entry.details
            flasks[draft.run.flask.casefold()] = draft
            vars(draft.run).update(details)
            draft.readings.update(reading)
            draft.changed |= bool(details or reading)
        batch = steps[0][1].run.batch if len(steps) == 1 else None
        is_new = any(details or reading for _, _, details, reading in steps)
        return is_new, identifiers.code(batch.compound_id) if batch else ""

    def _check(self, entry: Entry) -> tuple[dict[str, Draft], Draft, dict[str, Any], dict[float, float]]:
        experiment, flasks = self._experiment(entry)
        draft = flasks.get(entry.flask.casefold())
        details: dict[str, Any] = {}
        if draft is None:
            is_other_day = experiment.id and entry.date not in (None, experiment.date) and not self.trusts_names
            if is_other_day and any(other.run.times_h for other in flasks.values()):
                raise Refusal(
                    f"It is of {entry.date}, but the experiment {experiment} and its references are of "
                    f"{experiment.date}: name another experiment, or leave the date out."
                )
            run = Run(flask=entry.flask, batch=self._batch(entry))
            run.new_components = self._further(entry) or None
            bench.check_details(run)
            draft, details = Draft(run, {}), {"flask": entry.flask}
        elif draft.taken is not entry.details and entry.row and naming.names_any(entry.row):
            batch, held = self._batch(entry), draft.run.batch
            if (batch and (batch.compound_id, batch.form)) != (held and (held.compound_id, held.form)):
                raise Refusal(f"It holds {held or 'a reference'}, not {batch or 'a reference'}.")
            further, held_too = (
                [(*one.solute, one.amount) for one in parts] for parts in (self._further(entry), draft.run.further)
            )
            if further and further != held_too:
                raise Refusal("Its further components are not those that it has.")

        time_h = self._hours(draft, entry)
        if draft.taken is not entry.details or draft.ambient_distance_h:
            details |= self._new_details(draft, entry, time_h)
        reading = {}
        if entry.volume_ml is not None:
            known = {time_h: draft.readings[time_h]} if time_h in draft.readings else {}
            bench.add_reading(details.get("deviation", draft.run.deviation), dict(known), time_h, entry.volume_ml)
            reading = {} if known else {time_h: entry.volume_ml}
        if (
            entry.volume_ml is None
            and entry.time
            and not isinstance(entry.time, Clock)
            and details.keys() & set(MEASURES.values())
        ):
            details.setdefault(
                "evaluated_at_h", draft.run.evaluated_at_h or time_h
            )  # the time of a mass loss or a current
        if experiment.signed_off_at:
            details = {name: value for name, value in details.items() if name not in ("extra", "defaults")}
            if details or reading:
                raise Refusal(bench.locked_message(experiment))
        return flasks, draft, details, reading

    def _experiment(self, entry: Entry) -> tuple[Experiment, dict[str, Draft]]:
        key = entry.experiment.casefold()
        if key not in self.experiments:
            if experiment := self.stored.get(key):
                runs = list(
                    experiment.runs.whole()
                    .select_related("batch__compound")
                    .prefetch_related("components__batch__compound")
                )
            else:
                experiment, runs = Experiment(assay=self.assay, name=entry.experiment), []
                experiment.date = entry.date or experiment.date
            drafts = [Draft(run, dict(zip(run.times_h, run.volumes_ml, strict=True))) for run in runs]
            self.experiments[key] = experiment, {draft.run.flask.casefold(): draft for draft in drafts}
        return self.experiments[key]

    def _batch(self, entry: Entry) -> Batch | None:
        if entry.row is not None:
            if not naming.names_any(entry.row):
                raise Refusal("Its first row must name a compound, or say 'reference'.")
            return None if run_columns.is_reference(entry.row) else self.finder.find(entry.row)
        # A logger's column may be headed `Glycine 2` or `ref 1`.
        label = doses.IN_A_LABEL.sub(" ", entry.flask).strip()
        name = re.sub(r"[\s_#-]*\d{1,3}$", "", label)
        row = Row(0, {"compound": name}, _BY_LABEL)
        if run_columns.is_reference(row):
            return None
        for text in (label, name):
            if len(text) > 2:
                with suppress(Refusal):
                    return self.finder.find(Row(0, {"compound": text}, _BY_LABEL))
        raise Refusal(
            "Its compound is not known: enter the flask in the experiment first, head its column with the "
            "compound's name, or add a row 'compound' below the header."
        )

    def _further(self, entry: Entry) -> list[RunComponent]:
        parts = [(part, self.finder.find(part)) for part in components.further_rows(entry.row)] if entry.row else []
        return [RunComponent(batch=batch, **doses.amount(doses.given_in(part), batch)) for part, batch in parts]

    def _hours(self, draft: Draft, entry: Entry) -> float:
        if not isinstance(entry.time, Clock):
            if entry.time is None and entry.volume_ml is not None:
                return entry.details.get("evaluated_at_h") or bench.reading_time_h(draft.run, self.assay.protocol)
            return entry.time or 0
        hours = entry.time.hours
        if draft.clock_start is None:
            if hours and (entry.volume_ml or 0) > EMPTY_BURETTE_ML:
                raise Refusal("With clock times, its first reading must be the start, with a volume of 0.")
            draft.clock_start = hours
        elif not entry.time.day and hours < draft.clock_last:
            hours += 24 * ceil((draft.clock_last - hours) / 24)  # past midnight
        draft.clock_last = hours
        return round(hours - draft.clock_start, 7)

    def _new_details(self, draft: Draft, entry: Entry, time_h: float) -> dict[str, Any]:
        new: dict[str, Any] = {}
        run = draft.run
        given = dict(entry.details)
        if (dose := given.pop("dose", None)) and run.batch is None:
            raise Refusal("A reference has no concentration.")
        given.update(doses.amount(dose, run.batch) if run.batch else {})
        for name, value in given.items():
            held = getattr(run, name)
            if name in run.defaults and value is not None:
                held = None  # nobody entered it
                new["defaults"] = {key: one for key, one in new.get("defaults", run.defaults).items() if key != name}
            if name == "extra":
                described = self.assays.not_held(entry.row, self.assay) if entry.row else {}
                new |= {name: kept} if (kept := _with_cells(held, value | described)) != held else {}
            elif name in AMBIENT and value is not None:
                RUN_RANGES[name].check(value)
                distance = abs(time_h - (run.evaluated_at_h or self.assay.protocol.duration_h or TIME.high))
                if (held is None or name in draft.ambient_distance_h) and (
                    distance < draft.ambient_distance_h.get(name, float("inf"))
                ):
                    draft.ambient_distance_h[name], new[name] = distance, value
            elif value in (None, "", held):
                continue
            elif name == "notes" and held:
                new |= {} if value in held else {name: f"{held}\n{value}"}
            elif held not in (None, ""):
                raise Refusal(f"'{run_columns.label_of(name)}' is already given as {held}, not {value}.")
            else:
                if allowed := (AMOUNT_RANGES | RUN_RANGES).get(name):
                    allowed.check(value)
                new[name] = value
        return new

    def _check_empty_cells(self) -> None:
        protocol = self.assay.protocol
        drafts = [(experiment, one) for experiment, flasks in self.experiments.values() for one in flasks.values()]
        for name, what, unit in (("chip_mass_g", "chip mass", "g"), ("concentration_M", "concentration", "M")):
            new = [pair for pair in drafts if not pair[1].run.id and (pair[1].run.batch_id or name == "chip_mass_g")]
            default, above = getattr(protocol, name), None
            given = {getattr(draft.run, name) for _, draft in new} - {None}
            # A lab may note only the masses that differ, but not where an empty cell could mean "as above".
            notes_exceptions = name == "chip_mass_g" and default in given
            for experiment, draft in new:
                value = getattr(draft.run, name)
                is_clear = given <= {default} or (notes_exceptions and above in (None, default))
                if value is None and default and draft.readings and not is_clear and not draft.run.grams_per_litre:
                    flask = f"Flask {draft.run.flask} of {experiment}"
                    raise Refusal(run_columns.about_empty(flask, what, f"{default:g} {unit}"))
                above = value or above

    def store(self, *, empty_is_default: bool) -> list[str]:
        """Returns what is flagged in the flasks that were written."""
        if not empty_is_default:
            self._check_empty_cells()
        ids, taken = self._write()
        self.experiments.clear()  # evaluating needs their memory
        if ids:
            evaluation.refresh(self.assay, ids)
        flagged = RunEvaluation.objects.filter(run__experiment__in=ids, flags__len__gt=0).order_by("run")
        found = flagged.values_list("run__experiment__name", "run__flask", "flags")[:MOST_REMARKS]
        return [
            *([f"Not given, so the protocol's is taken and marked as a default: {', '.join(taken)}."] if taken else []),
            *(f"{experiment}, flask {flask}: {' '.join(flags)}" for experiment, flask, flags in found),
        ]

    def _write(self) -> tuple[list[int], list[str]]:
        """Returns the ids of the experiments that changed, and the labels of the fields that took a default."""
        touched = [pair for pair in self.experiments.values() if any(draft.changed for draft in pair[1].values())]
        new = Experiment.objects.bulk_create([experiment for experiment, _ in touched if not experiment.id], 1000)
        made.note(Experiment, [experiment.id for experiment in new])
        runs = []
        for experiment, flasks in touched:
            for draft in flasks.values():
                if draft.changed:
                    run = draft.run
                    run.experiment = experiment
                    run.times_h, run.volumes_ml = list(draft.readings), list(draft.readings.values())
                    try:
                        bench.complete(run, self.assay.protocol)
                    except Refusal as refusal:
                        raise Refusal(f"{experiment}, flask {run.flask}: {refusal}") from None
                    runs.append(run)
        bulk.update_rows(Run, [run for run in runs if run.id], bench.STORED_FIELDS)
        bulk.insert_rows(Run, [run for run in runs if not run.id])
        components.store(runs)
        taken = sorted({run_columns.label_of(name) for run in runs for name in run.defaults})
        return [experiment.id for experiment, _ in touched], taken


def _with_cells(held: dict[str, str], cells: dict[str, str]) -> dict[str, str]:
    """A flask keeps each different value of a column."""
    kept = dict(held)
    for heading, cell in cells.items():
        if heading not in held:
            kept[heading] = cell
        elif f"; {cell}; " not in f"; {held[heading]}; " and not held[heading].endswith("; …"):
            kept[heading] += f"; {cell}" if held[heading].count("; ") < MOST_VALUES_KEPT else "; …"
    return kept
