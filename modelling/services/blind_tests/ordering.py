"""Takes a blind test to the bench: what to buy, and which flasks to run."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import count
from typing import Any

from django.db import transaction
from django.utils import timezone

from core.errors import Refusal
from core.parallel import batched
from experiments.models import Experiment, Run
from experiments.services import bench
from modelling.models import BlindTest, Candidate
from modelling.services.blind_tests import blindness, lifecycle, scoring, supply
from modelling.services.blind_tests.supply import Supply
from registry.models import Batch
from registry.services import prices, safety

HEADER = (
    *("compound", "name", "cas", "supplier", "catalogue_number", "smiles", "form", "formula_weight", "needed_g"),
    *("price", "solubility", "lot", "order", "cost", "hazards"),
)


def supplies(test: BlindTest, candidates: Sequence[Candidate]) -> list[Supply | None]:
    """For each candidate: from its own batch, or else from the best there is."""
    own = supply.marked(Batch.objects.select_related("compound")).in_bulk([one.batch_id or 0 for one in candidates])
    others = supply.choices([one.compound_id for one in candidates if not one.batch_id], test.catalogue)
    return [
        supply.best(
            [own[one.batch_id]] if one.batch_id else others.get(one.compound_id, ()),
            one.concentration_M,
            test.assay.protocol,
        )
        for one in candidates
    ]


def order_list(test: BlindTest) -> Iterator[tuple[Any, ...]]:
    """A line for each candidate, with the columns of HEADER. The mass and the cost are for all replicates."""
    candidates = list(scoring.candidates_of(test).filter(reserve=False, dropped_because=""))
    hazards = safety.of(one.compound for one in candidates)
    for candidate, found in zip(candidates, supplies(test, candidates), strict=True):
        compound = candidate.compound
        line: dict[str, Any] = {"name": compound.name, "smiles": compound.smiles, "formula_weight": compound.weight}
        if found:
            batch = found.batch
            line = {name: getattr(batch, name) for name in (*line, "cas", "supplier", "form", "lot")}
            line |= {"catalogue_number": batch.supplier_code, "needed_g": float(f"{found.grams:.3g}")}
            line |= {"price": prices.price_text(batch.extra), "order": found.order, "cost": found.cost}
        line |= {"compound": compound.code, "hazards": str(hazards[compound.id])}
        yield tuple(map((line | {"solubility": "doubtful" if candidate.doubtful else ""}).get, HEADER))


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
        for number, (candidate, found) in enumerate(zip(together, supplies(test, together), strict=True), 1):
            if found is None:
                raise Refusal(f"{candidate} has no batch: register one.")
            solution = {"batch": found.batch, "concentration_M": candidate.concentration_M}
            runs += [Run(flask=f"C{number}.{replicate}", **solution) for replicate in replicates]
        bench.save_experiment(experiment, runs)
        test.candidates.filter(id__in=[candidate.id for candidate in together]).update(experiment=experiment)
        made.append(experiment)
    mark_ordered(test=test)
    return made
