"""Results as tables and charts, for the pages of results, experiments and compounds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.http import HttpRequest
from django.utils.safestring import SafeString

from core.admin import extensions, panels
from core.admin.panels import Panel, number
from experiments.admin import charts
from experiments.efficiency.flasks import Measure
from experiments.models import Result, Run
from experiments.services import relations, results
from registry.models import Compound

MOST_LISTED = 500


def shown_value(result: Result, value: float | None) -> str:
    """The result's value or one of its errors."""
    return number(value) if result.assay.measures_efficiency or value is None else f"{value:.4g}".replace("-", "−")


def _synergy(result: Result) -> str | None:
    found = relations.synergy(result)
    if found is None or found.value is None:
        return None
    return number(found.value, 2) + ("" if found.error is None else f" ± {number(found.error, 2)}")


def result_table(found: Sequence[Result], subject: str) -> SafeString:
    """A column that would be empty throughout is left out."""
    quantities = {result.assay.quantity_label for result in found}
    value = quantities.pop() if len(quantities) == 1 else "Value"

    def cells(result: Result) -> dict[str, Any]:
        solute = f": {result.solute}" if result.further else f" ({result.form})" if result.form else ""
        by = f" by {result.measure}" if result.measure not in ("", Measure.HYDROGEN) else ""
        unit = f" {result.assay.unit if result.assay.quantity else '%'}" if value == "Value" else ""
        return {
            subject.capitalize(): panels.link(result.compound, result.solute)
            if subject == "compound"
            else panels.join(panels.link(result.assay), solute),
            "Concentration": result.amounts,
            "Conditions": str(result.conditions) or None,
            value: panels.link(result, shown_value(result, result.value) + unit),
            "SD": shown_value(result, result.sd),
            "SE": shown_value(result, result.standard_error),
            "n": result.n or panels.NOTHING,
            "Power (dB)": number(result.power_db, 2) if result.assay.measures_efficiency else None,
            "Synergy": _synergy(result),
            "Origin": panels.join(result.source or result.status.capitalize() + by, panels.notices(result.flags)),
        }

    return panels.filled_table(list(map(cells, found)))


def synergy_panel(mixture: Result) -> list[Panel]:
    if (found := relations.synergy(mixture)) is None:
        return []
    lines = [
        (
            panels.link(part.compound),
            part.amount,
            panels.link(single, number(single.value)) if single else "Not measured alone at this amount",
            number(single.standard_error if single else None),
        )
        for part, single in zip([mixture, *mixture.further], found.singles, strict=True)
    ]
    table = panels.table(["Component", "Concentration", "IE alone (%)", "SE"], lines)
    note = (
        "S = Π(1 − IEᵢ) / (1 − IE), with its standard error. Above 1, the components do more together than apart. "
        "It needs each alone, at the same amount and under the same conditions, and every IE below 100 %."
    )
    return [Panel("Synergy", panels.join(panels.facts({"S": _synergy(mixture) or "Not known"}), table), note)]


def contradiction_table(pairs: Sequence[tuple[Result, Result]]) -> SafeString:
    def side(result: Result) -> tuple[Any, ...]:
        value = panels.link(result, shown_value(result, result.value))
        return value, panels.join(panels.link(result.assay), f": {result.source or result.status}")

    lines = [(panels.link(one.compound, one.solute), one.amounts, *side(one), *side(other)) for one, other in pairs]
    return panels.table(["Solution", "Concentration", "One", "From", "Other", "From"], lines[:MOST_LISTED], "None.")


CONTRADICTIONS = (
    "Results for one solution, on one alloy and under the same conditions, that disagree beyond their errors."
)


def contradiction_panel(pairs: Sequence[tuple[Result, Result]]) -> list[Panel]:
    return [Panel("Contradictions", contradiction_table(pairs), CONTRADICTIONS)] if pairs else []


def _dose_responses(found: Sequence[Result]) -> Iterator[SafeString]:
    by_quantity = defaultdict(list)
    for series in relations.dose_series(found):
        by_quantity[series.results[0].assay.quantity_label].append(series)
    for several in by_quantity.values():
        if len(several) > 1 or len(several[0].doses) > 1:
            yield charts.dose_response(several)
        yield panels.bullets(
            f"{one.label}: a Langmuir curve rises to {number(one.fit.plateau)} %, and to half of that at "
            f"{one.fit.half:.2g} {one.unit}."
            for one in several[: charts.MOST_CURVES]
            if one.fit
        )


def _compound_panel(request: HttpRequest, compound: Compound) -> Panel | None:
    own = results.with_compound(compound)
    listed = own.select_related("compound", "assay__protocol").order_by("assay__name", "is_mixture", "concentration_M")
    found = list(listed[:MOST_LISTED])
    not_run = Run.objects.filter(batch__compound=compound, deviation__in=Run.NOT_RUN).select_related("experiment")
    setbacks = sorted({f"{run.get_deviation_display()} in the experiment {run.experiment}." for run in not_run})
    if not (found or setbacks) or not request.user.has_perm("experiments.view_result"):
        return None
    notices = panels.notices([*setbacks, *relations.in_words(list(relations.contradictions(own))[:5])])
    return Panel("Results", panels.join(notices, *_dose_responses(found), result_table(found, "assay")))


extensions.add_panels(Compound, _compound_panel)
