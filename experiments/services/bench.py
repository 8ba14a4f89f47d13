"""Records experiments and their flasks, and signs them off."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from django.core.files import File
from django.db import transaction
from django.db.models import Q, TextField
from django.db.models.functions import MD5, Cast
from django.utils import timezone

from core import audit, bulk, files
from core.editing import Conflict
from core.errors import Refusal
from core.events import Event
from experiments.models import Assay, Attachment, Experiment, Protocol, Run, RunComponent, SignedSheet
from experiments.models.assays import TIME
from experiments.models.bench import CURVE, RUN_RANGES, VOLUME, has_measurements
from experiments.models.entered import AMOUNT_RANGES
from experiments.services import bench_sheet, components, doses, evaluation

MOST_READINGS, MOST_FLASKS = 200_000, 5000
STORED_FIELDS = [field.name for field in Run._meta.concrete_fields if not field.primary_key]
BESIDE_CURVE = [name for name in STORED_FIELDS if name not in CURVE]

# A request that changes or deletes many flasks gathers these, and so evaluates each experiment once.
flasks_changed: Event[Experiment] = Event()
flasks_changed.handled_by(
    lambda experiment: evaluation.refresh_after(Assay.objects.get(experiments=experiment), experiment.id)
)


def locked_message(experiment: Experiment) -> str:
    return f"The experiment {experiment} is signed off: reopen it first."


def _open(experiment: Experiment) -> Experiment:
    """The stored experiment, once it is this transaction's turn and if it may be changed."""
    assay = Assay.objects.filter(experiments=experiment.id).first()
    if assay:
        evaluation.lock(assay)
    if (stored := Experiment.objects.filter(id=experiment.id).first()) is None:
        raise Refusal(f"Somebody has deleted the experiment {experiment}.")
    if stored.signed_off_at:
        raise Refusal(locked_message(stored))
    return stored


@transaction.atomic
def save_experiment(experiment: Experiment, runs: Sequence[Run] = ()) -> None:
    """Stores the experiment with these new or changed runs, or nothing, with every fault named."""
    experiment.assay.require_efficiency()
    former = _open(experiment).assay if experiment.id else None
    evaluation.lock(experiment.assay)
    experiment.name = experiment.name or experiment.date.isoformat()
    if experiment.assay.experiments.filter(name=experiment.name).exclude(id=experiment.id).exists():
        raise Refusal(f"{experiment.assay} already has an experiment named {experiment}.")
    experiment.save()

    faults = []
    for run in runs:
        run.experiment = experiment
        try:
            complete(run, experiment.assay.protocol)
        except Refusal as refusal:
            faults.append(f"{run}: {refusal}")
    others = experiment.runs.exclude(id__in=[run.id for run in runs if run.id]).values_list("flask", flat=True)
    labels = Counter(flask.casefold() for flask in [*others, *(run.flask for run in runs)])
    faults += [f"Two flasks are labelled '{label}'." for label, count in labels.items() if count > 1]
    if faults:
        raise Refusal(" ".join(faults))
    adds_flasks = not all(run.id for run in runs)
    if adds_flasks and labels.total() > MOST_FLASKS:
        raise Refusal(f"An experiment may have {MOST_FLASKS:,} flasks at most: make several.")
    bulk.update_rows(Run, [run for run in runs if run.id and not run.is_thinned], STORED_FIELDS)
    bulk.update_rows(Run, [run for run in runs if run.is_thinned], BESIDE_CURVE)
    bulk.insert_rows(Run, [run for run in runs if not run.id])
    components.store(runs)
    if adds_flasks:
        evaluation.refresh_after(experiment.assay, experiment.id)
    else:
        flasks_changed.announce(experiment)
    if former and former != experiment.assay:
        evaluation.refresh(former)


@transaction.atomic
def save_run(run: Run) -> None:
    if run.id and not Run.objects.filter(id=run.id, experiment=run.experiment).exists():
        raise Refusal("A flask cannot move to another experiment.")
    save_experiment(_open(run.experiment), [run])


def complete(run: Run, protocol: Protocol) -> None:
    """Fills in the protocol's values where the run has none, puts its readings in order, and checks it."""
    run.fill("chip_mass_g", protocol.chip_mass_g)
    _complete_solution(run, protocol)
    check_details(run)
    if run.measured and run.deviation in Run.NOT_RUN:
        raise Refusal(f"It is marked '{Run.Deviation(run.deviation).label}', so it can have no readings.")
    if len(run.times_h) != len(run.volumes_ml):
        raise Refusal("It needs as many times as volumes.")
    if len(run.times_h) > MOST_READINGS:
        raise Refusal(f"A flask may have {MOST_READINGS:,} readings at most.")
    readings: dict[float, float] = {}
    for time_h, volume_ml in zip(run.times_h, run.volumes_ml, strict=True):
        add_reading(run.deviation, readings, time_h, volume_ml)
    run.times_h = sorted(readings)
    run.volumes_ml = [readings[time_h] for time_h in run.times_h]


def _complete_solution(run: Run, protocol: Protocol) -> None:
    if run.batch is None:
        is_given = run.grams_per_litre or (run.concentration_M and "concentration_M" not in run.defaults)
        if is_given or run.further:
            raise Refusal("A reference has no concentration.")
        run.concentration_M = run.grams_per_litre = None
        run.mark_given("concentration_M")
        return
    for part in (run, *run.further):
        if part.grams_per_litre and part.concentration_M is None:
            vars(part).update(doses.amount(doses.GramsPerLitre(part.grams_per_litre), part.batch))
    takes_default = run.batch.smiles and not run.further
    run.fill("concentration_M", protocol.concentration_M if takes_default else None)
    components.check(run, [part.batch.compound for part in (run, *run.further) if part.batch])
    if run.concentration_M is None and run.grams_per_litre is None:
        raise Refusal(f"It needs a concentration{'' if run.batch.smiles else ' in g/L'}.")


def reading_time_h(run: Run, protocol: Protocol) -> float:
    """For a volume that comes without a time."""
    if (time_h := run.evaluated_at_h or protocol.duration_h) is None:
        raise Refusal("The volume needs a time, since the protocol has none.")
    return time_h


def check_details(run: Run) -> None:
    if not 0 < len(run.flask) <= 200:
        raise Refusal("A flask needs a label, of 200 characters at most.")
    for field, allowed in (AMOUNT_RANGES | RUN_RANGES).items():
        allowed.check(getattr(run, field))


def add_reading(deviation: str, readings: dict[float, float], time_h: float, volume_ml: float) -> None:
    TIME.check(time_h)
    VOLUME.check(volume_ml)
    if deviation in Run.NOT_RUN:
        raise Refusal(f"It is marked '{Run.Deviation(deviation).label}', so it can have no readings.")
    if readings.setdefault(float(time_h), float(volume_ml)) != volume_ml:
        raise Refusal(f"It has two volumes at {time_h:g} h: {readings[time_h]:g} and {volume_ml:g} mL.")


@transaction.atomic
def delete_run(run: Run) -> None:
    experiment = _open(run.experiment)
    if Run.objects.filter(has_measurements(), id=run.id, excluded_because="").exists():
        raise Refusal("The flask has readings: exclude it with a reason first, which is usually enough.")
    run.delete()
    flasks_changed.announce(experiment)


@transaction.atomic
def delete_experiment(experiment: Experiment) -> None:
    stored = _open(experiment)
    stored.delete()
    evaluation.average_after(stored.assay, experiment.id)


def fingerprint(experiment: Experiment) -> str:
    """Changes with anything that is recorded in the experiment."""
    recorded = [experiment.assay_id, experiment.name, experiment.date]
    recorded += experiment.runs.values_list("id", *BESIDE_CURVE, *(MD5(Cast(name, TextField())) for name in CURVE))
    recorded += RunComponent.objects.filter(run__experiment=experiment).values_list()
    return hashlib.sha256(repr(recorded).encode()).hexdigest()


@transaction.atomic
def sign_off(*, experiment: Experiment, as_shown: str = "") -> None:
    """Locks the experiment, and lets its results into datasets and blind tests.

    `as_shown` is the fingerprint of what the person has looked at.
    """
    stored = _open(experiment)
    if as_shown and as_shown != fingerprint(stored):
        raise Conflict("Somebody has changed the experiment since this page was shown: check it again.", {})
    if not stored.runs.filter(has_measurements() | Q(deviation__in=Run.NOT_RUN)).exists():
        raise Refusal("The experiment has no readings to sign off: enter its volumes, and save them.")
    bench_sheet.freeze(stored)
    stored.signed_off_at, stored.signed_off_by_id = timezone.now(), audit.current_user_id()
    stored.save()
    evaluation.average_after(stored.assay, stored.id)


@transaction.atomic
def reopen(*, experiment: Experiment, reason: str) -> None:
    if not reason.strip():
        raise Refusal("Reopening needs a reason.")
    evaluation.lock(experiment.assay)
    signed_off = Experiment.objects.filter(id=experiment.id, signed_off_at__isnull=False)
    if not signed_off.update(signed_off_at=None, signed_off_by=None, reopened_because=reason):
        raise Refusal("The experiment is not signed off.")
    SignedSheet.objects.filter(experiment=experiment).delete()
    evaluation.average_after(experiment.assay, experiment.id)


@transaction.atomic
def attach(*, experiment: Experiment, file: File, flask: str = "") -> Attachment:
    _open(experiment)
    files.check_size(file.size)
    run = experiment.runs.filter(flask__iexact=flask).first()
    if flask and run is None:
        raise Refusal(f"The experiment has no flask '{flask}'.")
    return Attachment.objects.create(experiment=experiment, run=run, file=files.store(file.name or "file", file))
