"""The table of all results, which imports back as nothing new."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Max, QuerySet

from experiments.models import Result, ResultComponent
from experiments.services import relations
from registry.chemistry.submissions import EXTRA_PREFIX
from registry.services import exporting

HEADER = (
    *("compound", "name", "smiles", "concentration_M", "ie", "ie_sd", "n", "power_db"),
    *("ie_se", "form", "origin", "signed_off", "assay", "source", "date", "flags", "not_given"),
    *("value", "value_sd", "value_se", "value_name", "value_unit", "value_better", "measure", "grams_per_litre"),
    *("ph", "temperature_C", "time_h", "salt_concentration_M", "metal", "alloy", "method", "medium"),
    *("synergy", "synergy_se"),
)
# Those of each further component.
NUMBERED = ("compound_{}", "name_{}", "smiles_{}", "form_{}", "concentration_{}_M", "grams_per_litre_{}")
# An export adds these for the reader.
DERIVED = (
    "power_db",
    "origin",
    "ie_se",
    "signed_off",
    "flags",
    "not_given",
    "value_se",
    "measure",
    "synergy",
    "synergy_se",
)


def table(results: QuerySet[Result]) -> tuple[list[str], Iterator[list[Any]]]:
    """The header and the lines."""
    extras = exporting.extra_keys(results)
    counts = (
        ResultComponent.objects.filter(result__in=results.values("id")).values("result").annotate(count=Count("id"))
    )
    further = counts.aggregate(most=Max("count"))["most"] or 1
    numbered = [heading.format(number) for number in range(2, further + 2) for heading in NUMBERED]
    ordered = results.select_related("compound").order_by("assay", "compound", "id")
    ordered = ordered.prefetch_related("assay__material", "assay__protocol", "components__compound")

    def lines() -> Iterator[list[Any]]:
        for result in ordered.iterator(2000):
            parts = [cell for part in result.further for cell in _component(part)]
            yield [*_cells(result), *parts, *[None] * (len(numbered) - len(parts)), *map(result.extra.get, extras)]

    return [*HEADER, *numbered, *(EXTRA_PREFIX + key for key in extras)], lines()


def _component(part: Result | ResultComponent) -> tuple[Any, ...]:
    named = part.compound.code, part.compound.name_for_salt(part.form), part.compound.smiles
    return *named, part.form, part.concentration_M, part.grams_per_litre


def _cells(result: Result) -> tuple[Any, ...]:
    assay, synergy = result.assay, relations.synergy(result)
    figures = result.value, result.sd, result.standard_error
    ie, ie_sd, ie_se = figures if assay.measures_efficiency else (None, None, None)
    return (
        *(*_component(result)[:3], result.concentration_M, ie, ie_sd, result.n, result.power_db),
        *(ie_se, result.form, result.origin, result.signed_off if result.origin == Result.Origin.MEASURED else None),
        *(assay.name, result.source, result.date, " ".join(result.flags), " ".join(result.defaults)),
        *(
            *figures,
            assay.quantity,
            assay.unit,
            assay.quantity and assay.better,
            result.measure,
            result.grams_per_litre,
        ),
        *vars(result.known_conditions).values(),
        *(assay.material.metal, assay.material.alloy, assay.protocol.method, assay.protocol.medium),
        *((synergy.value, synergy.error) if synergy else (None, None)),
    )
