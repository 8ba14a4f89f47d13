"""Freezes an assay's results."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any

from django.db import transaction

from core.errors import Refusal
from experiments.models import Assay, Result
from modelling.models import Dataset, DatasetRow
from modelling.services import versions
from modelling.validation.scores import HIGHEST_IE
from registry.chemistry import identifiers

HEADER = ("compound", "name", "smiles", "concentration_M", "ie", "ie_se", "n", "date", "group")


def one_per_compound(results: Iterable[Result], concentration_m: float) -> tuple[dict[int, Result], dict[Result, str]]:
    """The rule for what counts: the result that is taken for each compound, and why each of the others is not.

    Measurements must be signed off, and no value may exceed 100 %. Of the rest, the one nearest to the protocol's
    concentration wins; then a measured one, the one with more replicates, the newer one, and the one entered last.
    """

    def preference(result: Result) -> tuple[Any, ...]:
        distance = round(abs(result.concentration_M - concentration_m), 12)
        return -distance, result.origin == Result.Origin.MEASURED, result.n or 0, result.date or date.min, result.id

    taken: dict[int, Result] = {}
    left_out = {}
    for result in sorted(results, key=preference, reverse=True):
        if result.origin == Result.Origin.MEASURED and not result.signed_off:
            left_out[result] = "It is not signed off."
        elif result.value > HIGHEST_IE:
            left_out[result] = "It is above 100 %."
        elif (better := taken.setdefault(result.compound_id, result)) is not result:
            left_out[result] = f"The {better.origin} {better.value:.1f} % at {better.concentration_M:g} M is taken."
    return taken, left_out


@transaction.atomic
def freeze(*, assay: Assay) -> Dataset:
    """Gives the existing dataset where one has the same content."""
    version = versions.next_number(assay.datasets.all())
    taken, left_out = one_per_compound(assay.results.select_related("compound"), assay.protocol.concentration_M)
    if not taken:
        hint = "sign its experiments off" if left_out else "enter or import some"
        raise Refusal(f"{assay} has no results that a dataset can take: {hint}.")
    rows = sorted(map(_row, taken.values()), key=_content)
    digest = hashlib.sha256("\n".join(map(_content, rows)).encode()).hexdigest()
    if same := assay.datasets.filter(hash=digest).first():
        return same
    reasons = [
        {"compound": str(result.compound), "concentration_M": result.concentration_M, "ie": result.value, "reason": why}
        for result, why in left_out.items()
    ]
    dataset = Dataset.objects.create(assay=assay, version=version, hash=digest, size=len(rows), left_out=reasons)
    for row in rows:
        row.dataset = dataset
    DatasetRow.objects.bulk_create(rows, 1000)
    return dataset


def _row(result: Result) -> DatasetRow:
    return DatasetRow(
        assay_id=result.assay_id,
        compound=result.compound,
        name=result.compound.name or result.compound.code,
        structure=result.compound.smiles,
        conditions={"concentration_M": result.concentration_M},
        value=result.value,
        error=result.standard_error,
        n=result.n,
        date=result.date,
        group=result.compound.inchikey[:14],
    )


def _content(row: DatasetRow) -> str:
    content = [row.structure, row.conditions, row.value, row.error, row.n, row.date, row.group]
    return json.dumps(content, sort_keys=True, default=str)


def table(dataset: Dataset) -> Iterator[tuple[Any, ...]]:
    """The lines below HEADER."""
    for row in dataset.rows.all():
        code = row.compound_id and identifiers.code(row.compound_id)
        molar = row.conditions.get("concentration_M")
        yield code, row.name, row.structure, molar, row.value, row.error, row.n, row.date, row.group
