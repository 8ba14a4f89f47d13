"""Which assays an assay's models learn from."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from core.errors import Refusal
from experiments.models import Assay
from experiments.services import evaluation
from modelling.models import Relation

# With fewer compounds, nothing shows how an assay ranks them.
FEWEST_COMPOUNDS = 8


def comparable(assay: Assay) -> QuerySet[Assay]:
    """The other assays of compounds that measure the same quantity in the same unit."""
    same = Assay.objects.filter(kind=Assay.Kind.COMPOUNDS, quantity__iexact=assay.quantity, unit=assay.unit)
    return same.exclude(id=assay.id).select_related("material", "protocol")


def _on_the_same_metal(assay: Assay) -> QuerySet[Assay]:
    if assay.of_reactions or not assay.material.metal:
        return Assay.objects.none()
    return comparable(assay).filter(material__metal__iexact=assay.material.metal)


def of(assay: Assay) -> QuerySet[Assay]:
    """By default, those on the same stated metal that have enough compounds."""
    counted = _on_the_same_metal(assay).annotate(compounds=Count("results__compound", distinct=True))
    chosen = assay.relations.values("other")
    usual = Q(id__in=counted.filter(compounds__gte=FEWEST_COMPOUNDS).values("id")) & ~Q(id__in=chosen)
    return comparable(assay).filter(usual | Q(id__in=chosen.filter(related=True)))


@transaction.atomic
def change(*, assay: Assay, add: Sequence[Assay] = (), remove: Sequence[Assay] = (), reset: bool = False) -> None:
    """It touches only the assays that it names, so two people's changes both hold."""
    assay.require(Assay.Kind.COMPOUNDS)
    evaluation.lock(assay)
    if both := set(add) & set(remove):
        raise Refusal(f"{both.pop()} cannot be both added and removed.")
    if unlike := {*add, *remove} - set(comparable(assay)):
        raise Refusal(f"{assay} can learn only from other assays of {assay.quantity_label}, not from {unlike.pop()}.")
    if reset:
        assay.relations.all().delete()
    for other in (*add, *remove):
        Relation.objects.update_or_create(assay=assay, other=other, defaults={"related": other in add})
