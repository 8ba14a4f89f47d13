"""Compounds by materials: one value for each, side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, log
from typing import Any

from django import forms
from django.db.models import QuerySet

from experiments.models import Assay, Result
from experiments.services import assays
from registry.models import Compound

# A result counts for a concentration that it misses by no more than this factor.
CONCENTRATION_FACTOR = 1.5
MAIN_SHARE = 0.25


class OverviewForm(forms.Form):
    materials = forms.CharField(required=False, help_text="Such as 'AZ31, AZ91, AM50'.")
    metal = forms.CharField(required=False)
    method = forms.CharField(required=False)
    medium = forms.CharField(required=False)
    quantity = forms.CharField(required=False, help_text="If empty, inhibition efficiency.")
    concentration_M = forms.FloatField(
        label="Concentration (mol/L)", required=False, min_value=1e-12, help_text="If empty, each assay's usual one."
    )
    at_least = forms.FloatField(required=False, help_text="Only compounds that are as good on every one of them.")


@dataclass(frozen=True)
class Overview:
    assays: list[Assay]
    # The compound whose worst value is best comes first, among those that are measured on the most assays.
    rows: list[tuple[Compound, list[Result | None]]]

    @property
    def labels(self) -> list[str]:
        """A material's name, unless several of the assays share it."""
        counts = Counter(assay.material.name for assay in self.assays)
        return [assay.material.name if counts[assay.material.name] == 1 else assay.name for assay in self.assays]

    def table(self) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        lines = ((one.code, one.name, one.smiles, *(cell and cell.value for cell in cells)) for one, cells in self.rows)
        return ["compound", "name", "smiles", *self.labels], lines


def all_assays() -> QuerySet[Assay]:
    return Assay.objects.filter(kind=Assay.Kind.COMPOUNDS).select_related("material", "protocol")


def _fits(assay: Assay, asked: dict[str, Any]) -> bool:
    material, protocol = assay.material, assay.protocol
    held = {"metal": material.metal, "method": protocol.method, "medium": assays.tidy_medium(protocol.medium)}
    wanted = {
        **asked,
        "metal": assays.metal_symbol(asked.get("metal") or ""),
        "medium": assays.tidy_medium(asked.get("medium") or ""),
    }
    names = [assays.name_key(name) for name in (asked.get("materials") or "").split(",") if name.strip()]
    return (
        all(not wanted.get(name) or assays.same_name(wanted[name], text) for name, text in held.items())
        and assays.same_name(asked.get("quantity") or "", assay.quantity)
        and (not names or any(assays.name_key(own).startswith(tuple(names)) for own in (material.alloy, material.name)))
    )


def overview(**asked: Any) -> Overview:
    """It takes the values of an `OverviewForm`. Mixtures are left out."""
    chosen = {assay.id: assay for assay in all_assays() if _fits(assay, asked)}
    wanted = asked.get("concentration_M")
    aims = {key: wanted or assay.usual_concentration_m for key, assay in chosen.items()}
    usual = {key: assay.usual_conditions for key, assay in chosen.items()}

    def distance(result: Result) -> float:
        return abs(log(result.concentration_M / aims[result.assay_id])) if result.concentration_M else inf

    def preference(result: Result) -> tuple[Any, ...]:
        return -round(distance(result), 6), -len(result.conditions.differences(usual[result.assay_id])), result.trust

    cells: defaultdict[Compound, dict[int, Result]] = defaultdict(dict)
    for result in sorted(
        Result.objects.filter(assay__in=chosen, is_mixture=False).select_related("compound"), key=preference
    ):
        if not wanted or distance(result) <= log(CONCENTRATION_FACTOR):
            result.assay = chosen[result.assay_id]
            cells[result.compound][result.assay_id] = result
    counts = Counter(key for own in cells.values() for key in own)
    shown = sorted((chosen[key] for key in counts), key=lambda assay: (-counts[assay.id], assay.name))

    # An assay with a handful of compounds must not decide the order, nor leave the table empty.
    main = {key for key, count in counts.items() if count >= max(counts.values()) * MAIN_SHARE}

    def worst(own: dict[int, Result]) -> float:
        return min(chosen[key].sign * result.value for key, result in own.items())

    if (least := asked.get("at_least")) is not None and shown:
        complete = (item for item in cells.items() if item[1].keys() >= main)
        cells = defaultdict(dict, {one: own for one, own in complete if worst(own) >= shown[0].sign * least})
    ranked = sorted(cells.items(), key=lambda item: (-len(item[1].keys() & main), -worst(item[1]), item[0].id))
    return Overview(shown, [(compound, [own.get(assay.id) for assay in shown]) for compound, own in ranked])
