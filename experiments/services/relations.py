"""How a result stands to others: to its single components, to other doses, and to one that contradicts it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from django.db.models import Count, Q, QuerySet

from experiments.efficiency import conditions, effects
from experiments.efficiency.effects import Measured
from experiments.models import Assay, Result, ResultComponent
from experiments.services import assays

# Of one compound on one alloy, the results that are compared with each other.
MOST_COMPARED = 200


def _measured(result: Result) -> Measured:
    return Measured(result.value, result.standard_error)


def _is_same_amount(one: Result | ResultComponent, other: Result | ResultComponent) -> bool:
    pairs = ((one.concentration_M, other.concentration_M), (one.grams_per_litre, other.grams_per_litre))
    return all(conditions.is_same_amount(ours or 0, theirs or 0) for ours, theirs in pairs)


@dataclass(frozen=True)
class Synergy:
    # For each component: its result alone, at the same amount and under the same conditions, if there is one.
    singles: list[Result | None]
    value: float | None = None
    error: float | None = None


def synergy(mixture: Result) -> Synergy | None:
    """None for a result that is no mixture's efficiency."""
    if not mixture.further or not mixture.assay.measures_efficiency:
        return None
    parts, usual = [mixture, *mixture.further], mixture.assay.protocol.conditions
    alone = mixture.assay.results.filter(is_mixture=False, compound__in=[part.compound_id for part in parts])
    fitting = [
        one
        for one in alone.filter(measure__in=["", mixture.measure] if mixture.measure else alone.values("measure"))
        if conditions.are_alike(one.conditions, mixture.conditions, usual)
    ]
    singles = [
        max(
            (one for one in fitting if one.compound_id == part.compound_id and _is_same_amount(one, part)),
            key=lambda one, part=part: (one.form == part.form, one.trust),  # type: ignore[misc]
            default=None,
        )
        for part in parts
    ]
    found = all(singles) and effects.synergy(_measured(mixture), [_measured(one) for one in singles if one])
    return Synergy(singles, found.value, found.error) if found else Synergy(singles)


@dataclass(frozen=True)
class Series:
    """One compound alone in one assay, under one set of conditions, by rising dose."""

    label: str
    unit: str
    doses: list[float]
    results: list[Result]
    fit: effects.Langmuir | None


def dose_series(results: Iterable[Result]) -> list[Series]:
    """From the results of one compound. Those with the most doses come first."""
    by_assay, found = defaultdict(list), []
    for result in results:
        if not result.is_mixture and (result.concentration_M or result.grams_per_litre):
            by_assay[result.assay].append(result)
    for assay, own in by_assay.items():
        groups = conditions.grouped(own, lambda result: result.conditions, assay.protocol.conditions)
        for group in groups:
            group.sort(key=lambda result: result.concentration_M or result.grams_per_litre or 0)
            doses = [result.concentration_M or result.grams_per_litre or 0 for result in group]
            fit = effects.langmuir(doses, [result.value for result in group]) if assay.measures_efficiency else None
            name = ", ".join(filter(None, [assay.name, str(group[0].conditions) if groups[1:] else ""]))
            found.append(Series(name, "mol/L" if group[0].concentration_M else "g/L", doses, group, fit))
    return sorted(found, key=lambda series: (-len(set(series.doses)), series.label))


def _setting(assay: Assay) -> tuple[str, ...]:
    """Equal for assays that measure the same thing on the same alloy."""
    material, protocol = assay.material, assay.protocol
    named = (
        material.alloy or material.name,
        protocol.method,
        assays.tidy_medium(protocol.medium),
        assay.quantity_label,
    )
    return tuple(map(assays.name_key, named))


def on_the_same_alloy(assay: Assay) -> list[Assay]:
    others = Assay.objects.filter(kind=Assay.Kind.COMPOUNDS).select_related("material", "protocol")
    return [other for other in others if _setting(other) == _setting(assay)]


def contradictions(results: QuerySet[Result]) -> Iterator[tuple[Result, Result]]:
    """Pairs for one solution, on one alloy and under the same conditions, that disagree beyond their errors."""
    settings, alike = dict[Assay, tuple[str, ...]](), defaultdict(list)
    repeated = results.order_by().values("compound").annotate(count=Count("id")).filter(count__gt=1).values("compound")
    # Mixtures may name their components in any order, so all of them are compared.
    comparable = results.filter(Q(compound__in=repeated) | Q(id__in=ResultComponent.objects.values("result")))
    comparable = comparable.select_related("compound", "assay__material", "assay__protocol")
    for result in comparable.prefetch_related("components"):
        if result.assay not in settings:
            settings[result.assay] = _setting(result.assay)
        alike[settings[result.assay], tuple(part[0] for part in result.solution)].append(result)
    for several in alike.values():
        yield from (pair for pair in combinations(several[:MOST_COMPARED], 2) if _contradict(*pair))


def contradictions_in(assay: Assay, compounds: Iterable[int] | None = None) -> list[tuple[Result, Result]]:
    """Those with one of the assay's own results."""
    results = Result.objects.filter(assay__in=on_the_same_alloy(assay))
    found = contradictions(results if compounds is None else results.filter(compound__in=compounds))
    return [pair for pair in found if assay.id in (pair[0].assay_id, pair[1].assay_id)]


def _contradict(one: Result, other: Result) -> bool:
    metals = {assays.name_key(result.assay.material.metal) for result in (one, other)} - {""}
    ours, theirs = (result.conditions.within(result.assay.protocol.conditions) for result in (one, other))
    parts = zip(
        *(sorted([result, *result.further], key=lambda part: part.compound_id) for result in (one, other)), strict=True
    )
    return (
        effects.disagree(_measured(one), _measured(other), are_efficiencies=one.assay.measures_efficiency)
        and len(metals) < 2
        and len({one.measure, other.measure} - {""}) < 2
        and not ours.differences(theirs)
        and all(_is_same_amount(*pair) for pair in parts)
    )


def in_words(pairs: Sequence[tuple[Result, Result]]) -> list[str]:
    return [
        f"{one.solute} at {one.amounts} is {one.value:.3g} in {one.assay} and {other.value:.3g} in {other.assay}."
        for one, other in pairs
    ]
