"""Which of an assay's results a dataset of compounds takes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from experiments.efficiency.conditions import Conditions, are_alike
from experiments.models import Assay, Result
from experiments.services import study
from modelling.kinds.base import FrozenRows
from modelling.kinds.compounds import related
from modelling.models import DatasetRow
from modelling.science.validation.scores import HIGHEST_IE

MOST_RELATED_ROWS = 2000


def _unusable(result: Result) -> str:
    if result.is_mixture:
        return "It is a mixture."
    if not result.compound.smiles:
        return "It has no structure."
    if result.origin == Result.Origin.MEASURED and not result.signed_off:
        return "It is not signed off."
    return "It is above 100 %." if result.assay.measures_efficiency and result.value > HIGHEST_IE else ""


def one_per_compound(
    results: Iterable[Result], concentration_m: float, usual: Conditions
) -> tuple[dict[int, Result], dict[Result, str]]:
    """The rule for what counts: the result that is taken for each compound, and why others cannot be used at all.

    The one nearest to the usual concentration wins, and then the one nearest to the usual conditions; then a measured
    one, the one with more replicates, the newer one, and the one entered last. The best result at each other
    concentration or under other conditions is neither taken nor unusable: it becomes an auxiliary row.
    """

    def preference(result: Result) -> tuple[Any, ...]:
        distance = round(abs((result.concentration_M or concentration_m) - concentration_m), 12)
        return -distance, -len(result.conditions.differences(usual)), result.trust

    taken: dict[int, Result] = {}
    solutions: defaultdict[tuple[int, float | None], list[Result]] = defaultdict(list)
    left_out = {}
    for result in sorted(results, key=preference, reverse=True):
        earlier = solutions[result.compound_id, result.concentration_M]
        if reason := _unusable(result):
            left_out[result] = reason
        elif better := next((one for one in earlier if are_alike(one.conditions, result.conditions, usual)), None):
            left_out[result] = f"The {better.origin} {result.assay.shown(better.value)} at {better.amount} is taken."
        else:
            earlier.append(result)
            taken.setdefault(result.compound_id, result)
    return taken, left_out


def of_assay(assay: Assay) -> FrozenRows:
    scored, others, left_out = _rows_of(assay)
    reasons = [
        {"compound": _named(result), "concentration_M": result.concentration_M, "ie": result.value, "reason": why}
        for result, why in left_out.items()
    ]
    return FrozenRows([scored, others, *_related(assay, {row.group for row in scored})], reasons)


def _named(result: Result) -> str:
    return result.solute if result.is_mixture else str(result.compound)


def _rows_of(assay: Assay, **only: Any) -> tuple[list[DatasetRow], list[DatasetRow], dict[Result, str]]:
    """One row for each compound, the rows at other concentrations or conditions, and what is left out."""
    results, usual_m = list(assay.results.filter(**only).select_related("compound")), assay.usual_concentration_m
    taken, left_out = one_per_compound(results, usual_m, assay.usual_conditions)
    others = set(results) - set(taken.values()) - set(left_out)
    scored, auxiliary = (
        sorted((_row(result, usual_m) for result in block), key=DatasetRow.content)
        for block in (taken.values(), others)
    )
    return scored, auxiliary, left_out


def usable(assay: Assay) -> list[DatasetRow]:
    """All that another assay's dataset takes of it. What people enter in an example is only practice."""
    only = {"source__in": study.PUBLISHED} if assay.is_example else {}
    return list(chain(*_rows_of(assay, **only)[:2]))


def _related(assay: Assay, groups: set[str]) -> Iterator[list[DatasetRow]]:
    """The rows of each related assay while they fit: first those that share the most compounds, then the largest."""
    blocks = list(filter(None, map(usable, related.of(assay))))

    def shared(block: list[DatasetRow]) -> int:
        return len(groups & {row.group for row in block})

    room = MOST_RELATED_ROWS
    for block in sorted(blocks, key=lambda block: (-shared(block), -len(block), list(map(DatasetRow.content, block)))):
        if len(block) <= room:
            room -= len(block)
            yield block


def _row(result: Result, usual_m: float) -> DatasetRow:
    assumed = {} if result.concentration_M else {"assumed_M": usual_m}
    return DatasetRow(
        assay_id=result.assay_id,
        compound=result.compound,
        name=result.solute,
        structure=result.compound.smiles,
        conditions={"concentration_M": result.concentration_M, **assumed, **result.known_conditions.given},
        value=result.value,
        error=result.standard_error,
        n=result.n,
        date=result.date,
        group=result.compound.skeleton,
    )
