"""Freezes an assay's results."""

import hashlib
from itertools import chain

from django.db import transaction

from core.errors import Refusal
from experiments.models import Assay
from modelling import kinds
from modelling.kinds.base import FrozenRows
from modelling.models import Dataset, DatasetRow
from modelling.services.datasets import versions


def todays_hash(assay: Assay) -> str:
    """The hash that a dataset would get if it were frozen now."""
    return _hash(kinds.of(assay).rows(assay))


def _hash(frozen: FrozenRows) -> str:
    text = "\n\n".join("\n".join(map(DatasetRow.content, block)) for block in frozen.blocks)
    return hashlib.sha256(text.encode()).hexdigest()


@transaction.atomic
def freeze(*, assay: Assay) -> Dataset:
    """Gives the existing dataset where one has the same content."""
    version = versions.next_number(assay.datasets.all())
    frozen = kinds.of(assay).rows(assay)
    scored = frozen.blocks[0]
    if not any(frozen.blocks):
        hint = "sign its experiments off" if frozen.left_out else "enter or import some"
        others = "" if assay.of_reactions else ", or give its material a metal that other assays have"
        raise Refusal(f"{assay} has no results that a dataset can take: {hint}{others}.")
    if same := assay.datasets.filter(hash=(digest := _hash(frozen))).first():
        return same
    dataset = Dataset.objects.create(
        assay=assay, version=version, hash=digest, size=len(scored), left_out=frozen.left_out
    )
    rows = list(chain(*frozen.blocks))
    for at, row in enumerate(rows):
        row.dataset, row.auxiliary = dataset, at >= len(scored)
    DatasetRow.objects.bulk_create(rows, 1000)
    return dataset
