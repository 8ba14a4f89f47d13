from typing import Any

from django.contrib import admin
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest

from core.admin import extensions, panels
from core.admin.base import Admin
from core.admin.panels import Panel
from experiments.admin import charts, reaction_results, result_panels
from experiments.models import Assay, Material, Protocol, ReactionResult, ReferenceLevel, Result
from experiments.models.setup import Setup
from experiments.services import assays, relations

MOST_RANKED = 2000


@admin.register(Material)
class MaterialAdmin(Admin):
    list_display = ["name", "metal", "alloy", "chip_batch", "specific_surface_cm2_per_g"]
    search_fields = ["name"]

    def save_model(self, request: HttpRequest, material: Material, form: Any, change: bool) -> None:
        assays.save_material(material)


@admin.register(Protocol)
class ProtocolAdmin(Admin):
    list_display = ["name", "medium", "concentration_M", "shown_ph", "duration_h", "replicates"]
    search_fields = ["name"]

    @admin.display(description="Initial pH", ordering="ph")
    def shown_ph(self, protocol: Protocol) -> str:
        return panels.number(protocol.ph)

    def save_model(self, request: HttpRequest, protocol: Protocol, form: Any, change: bool) -> None:
        assays.save_protocol(protocol)


@admin.register(Assay)
class AssayAdmin(Admin):
    list_display = ["name", "measures", "material", "protocol", "result_count"]
    list_filter = ["kind"]
    list_select_related = ["material", "protocol"]
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> Any:
        rates = Assay.objects.filter(id=OuterRef("id")).annotate(count=Count("reaction_results")).values("count")
        return super().get_queryset(request).annotate(count=Count("results") + Subquery(rates)).order_by("name")

    def get_fields(self, request: HttpRequest, assay: Any = None) -> Any:
        if assay is None:
            return super().get_fields(request)
        own = ["quantity"] if assay.of_reactions else ["material", "protocol", "quantity", "unit", "better"]
        return ["name", *own, "description"]

    def measures(self, assay: Assay) -> str:
        return f"{assay.quantity} of reactions" if assay.of_reactions else assay.quantity_label

    @admin.display(description="Results", ordering="count")
    def result_count(self, assay: Any) -> str:
        listed = ReactionResult if assay.of_reactions else Result
        return panels.anchor(panels.list_of(listed, assay__id__exact=assay.id), assay.count)

    def save_model(self, request: HttpRequest, assay: Assay, form: Any, change: bool) -> None:
        assays.save_assay(assay)

    def panels(self, request: HttpRequest, assay: Assay) -> list[Panel]:
        if assay.of_reactions:
            return [self.facts(assay), *extensions.panels_for(request, assay), *reaction_results.assay_panels(assay)]
        has_dose = assay.protocol.concentration_M or assay.results.exclude(concentration_M=None).exists()
        more = {
            "Metal": assay.material.metal
            or panels.link(assay.material, "Not known: name it, to learn from other assays"),
            "Setup": Setup.of(assay),
            "Usual concentration": f"{assay.usual_concentration_m:g} M" if has_dose else "Not known",
        }
        shown = [self.facts(assay, **more), *extensions.panels_for(request, assay)]
        shown += result_panels.contradiction_panel(relations.contradictions_in(assay))
        best_first = assay.results.select_related("compound").order_by(assay.best_first, "id")
        if ranked := list(best_first[:MOST_RANKED]):
            note = "Best first, with standard errors. Pale bars are reported values."
            note += f" Only the best {MOST_RANKED:,} are drawn." if len(ranked) == MOST_RANKED else ""
            table = panels.anchor(panels.list_of(Result, assay__id__exact=assay.id), "As a table")
            shown.append(Panel("Results", panels.join(charts.ranking(assay, ranked), table), note))
        levels = ReferenceLevel.objects.filter(experiment__assay=assay).select_related("experiment")
        if history := list(levels.order_by("experiment__date", "experiment")):
            note = "Mean and SD of each experiment. The dashed limits come from the experiments before it."
            shown.append(Panel("References", charts.control_chart(history), note))
        return shown
