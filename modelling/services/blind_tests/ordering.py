"""Takes a blind test to the bench: what to buy, and which flasks to run."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import count
from typing import Any

from django.db import transaction
from django.utils import timezone

from core.errors import Refusal
from core.parallel import batched
from experiments.models import Experiment, Run
from experiments.services import bench, bench_sheet
from modelling.models import BlindTest
from modelling.services.blind_tests import blindness, lifecycle, scoring
from registry.services import prices

HEADER = (
    *("compound", "name", "cas", "supplier", "catalogue_number", "smiles", "form", "formula_weight", "needed_g"),
    *("price", "solubility", "lot"),
)


def order_list(test: BlindTest) -> Iterator[tuple[Any, ...]]:
    """A line for each candidate, with the columns of HEADER. The mass is for all replicates."""
    protocol = test.assay.protocol
    for candidate in scoring.candidates_of(test).filter(reserve=False, dropped_because=""):
        compound = candidate.compound
        if batch := candidate.batch or prices.cheapest_batch(compound, test.catalogue):
            flask = Run(concentration_M=candidate.concentration_M)
            mass_g = protocol.replicates * bench_sheet.mass_g(flask, batch, protocol.volume_ml)
            yield (
                *(compound.code, batch.name, batch.cas, batch.supplier, batch.supplier_code),
                *(batch.smiles, batch.form, batch.formula_weight, float(f"{mass_g:.3g}")),
                *(prices.price_text(batch.extra), "doubtful" if candidate.doubtful else "", batch.lot),
            )
        else:
            yield compound.code, compound.name, "", "", "", compound.smiles, "", compound.weight, None, "", "", ""


@transaction.atomic
def mark_ordered(*, test: BlindTest) -> None:
    lifecycle.lock(test)
    if test.cancelled_at:
        raise Refusal(f"{test} is cancelled.")
    BlindTest.objects.filter(id=test.id, ordered_at=None).update(ordered_at=timezone.now())
    scoring.rescore(test.assay)


@transaction.atomic
def set_up_experiments(*, test: BlindTest, per_experiment: int = 5) -> list[Experiment]:
    """One a day, each with its own references and empty flasks for the candidates that have none yet."""
    assay = test.assay
    assay.require_efficiency()
    lifecycle.lock(test)
    lifecycle.require_sealed_conditions(test)
    since_sealing = Run.objects.filter(
        experiment__assay=assay, experiment__date__gte=timezone.localdate(test.created_at)
    )
    on_bench = set(since_sealing.values_list("batch__compound", "concentration_M"))
    awaited = blindness.pending(assay).filter(blind_test=test)
    waiting = [one for one in awaited if (one.compound_id, one.concentration_M) not in on_bench]
    if not waiting:
        raise Refusal(f"Every remaining candidate of {test} has flasks or a result.")
    names = (f"Blind test {test.round}, part {number}" for number in count(1))
    free_names = (name for name in names if not assay.experiments.filter(name=name).exists())
    replicates, made = range(1, assay.protocol.replicates + 1), []
    for day, together in enumerate(batched(waiting, per_experiment)):
        experiment = Experiment(assay=assay, name=next(free_names), date=timezone.localdate() + timedelta(day))
        runs = [Run(flask=f"R{replicate}") for replicate in replicates]
        for number, candidate in enumerate(together, 1):
            batch = candidate.batch or prices.cheapest_batch(candidate.compound, test.catalogue)
            if batch is None:
                raise Refusal(f"{candidate} has no batch: register one.")
            solution = {"batch": batch, "concentration_M": candidate.concentration_M}
            runs += [Run(flask=f"C{number}.{replicate}", **solution) for replicate in replicates]
        bench.save_experiment(experiment, runs)
        test.candidates.filter(id__in=[candidate.id for candidate in together]).update(experiment=experiment)
        made.append(experiment)
    mark_ordered(test=test)
    return made
