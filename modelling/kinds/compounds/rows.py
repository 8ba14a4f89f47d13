"""Which of an assay's results a dataset of compounds takes."""

from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain
from typing import Any

from django.db.models import Count

from experiments.models import Assay, Result
from modelling.kinds.base import FrozenRows
from modelling.models import DatasetRow
from modelling.science.validation.scores import HIGHEST_IE

# With fewer compounds in common, nothing shows whether two assays agree.
FEWEST_SHARED = 8
MOST_RELATED_ROWS = 2000


def one_per_compound(results: Iterable[Result], concentration_m: float) -> tuple[dict[int, Result], dict[Result, str]]:
    """The rule for what counts: the result that is taken for each compound, and why others cannot be used at all.

    Measurements must be signed off, and no value may exceed 100 %. Of the rest, the one nearest to the protocol's
    concentration wins; then a measured one, the one with more replicates, the newer one, and the one entered last.
    The best result at each other concentration is neither taken nor unusable: it becomes an auxiliary row.
    """

    def preference(result: Result) -> tuple[Any, ...]:
        distance = round(abs(result.concentration_M - concentration_m), 12)
        return -distance, result.origin == Result.Origin.MEASURED, result.n or 0, result.date or date.min, result.id

    taken: dict[int, Result] = {}
    solutions: dict[tuple[int, float], Result] = {}
    left_out = {}
    for result in sorted(results, key=preference, reverse=True):
        if result.origin == Result.Origin.MEASURED and not result.signed_off:
            left_out[result] = "It is not signed off."
        elif result.value > HIGHEST_IE:
            left_out[result] = "It is above 100 %."
        elif (better := solutions.setdefault((result.compound_id, result.concentration_M), result)) is not result:
            left_out[result] = f"The {better.origin} {better.value:.1f} % at {better.concentration_M:g} M is taken."
        else:
            taken.setdefault(result.compound_id, result)
    return taken, left_out


def of_assay(assay: Assay) -> FrozenRows:
    scored, others, left_out = _rows_of(assay)
    reasons = [
        {"compound": str(result.compound), "concentration_M": result.concentration_M, "ie": result.value, "reason": why}
        for result, why in left_out.items()
    ]
    return FrozenRows([scored, others, *_related(assay, {row.group for row in scored})], reasons)


def _rows_of(assay: Assay) -> tuple[list[DatasetRow], list[DatasetRow], dict[Result, str]]:
    """One row for each compound, the rows at other concentrations, and what is left out."""
    results = list(assay.results.select_related("compound"))
    taken, left_out = one_per_compound(results, assay.protocol.concentration_M)
    others = set(results) - set(taken.values()) - set(left_out)
    return (
        sorted(map(_row, taken.values()), key=DatasetRow.content),
        sorted(map(_row, others), key=DatasetRow.content),
        left_out,
    )


def _related(assay: Assay, groups: set[str]) -> Iterator[list[DatasetRow]]:
    """The rows of each other assay on the same metal, those that share the most compounds first, while they fit."""
    same_metal = Assay.objects.filter(material__metal__iexact=assay.material.metal).exclude(id=assay.id)
    large_enough = same_metal.annotate(count=Count("results")).filter(count__gte=FEWEST_SHARED)
    blocks = [list(chain(*_rows_of(other)[:2])) for other in large_enough.select_related("protocol")]

    def shared(block: list[DatasetRow]) -> int:
        return len(groups & {row.group for row in block})

    room = MOST_RELATED_ROWS
    for block in sorted(blocks, key=lambda block: (-shared(block), list(map(DatasetRow.content, block)))):
        if shared(block) >= FEWEST_SHARED and len(block) <= room:
            room -= len(block)
            yield block


def _row(result: Result) -> DatasetRow:
    return DatasetRow(
        assay_id=result.assay_id,
        compound=result.compound,
        name=result.solute,
        structure=result.compound.smiles,
        conditions={"concentration_M": result.concentration_M},
        value=result.value,
        error=result.standard_error,
        n=result.n,
        date=result.date,
        group=result.compound.skeleton,
    )
