from typing import Any

from django.contrib import admin
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest

from core.admin import extensions, panels
from core.admin.base import Admin
from core.admin.panels import Panel
from experiments.admin import charts, reaction_results
from experiments.models import Assay, Material, Protocol, ReactionResult, ReferenceLevel, Result
from experiments.models.conditions import Conditions
from experiments.services import assays

MOST_RANKED = 2000


@admin.register(Material)
class MaterialAdmin(Admin):
    list_display = ["name", "metal", "alloy", "chip_batch", "specific_surface_cm2_per_g"]
    search_fields = ["name"]

    def save_model(self, request: HttpRequest, material: Material, form: Any, change: bool) -> None:
        assays.save_material(material)


@admin.register(Protocol)
class ProtocolAdmin(Admin):
    list_display = ["name", "medium", "concentration_M", "ph", "duration_h", "replicates"]
    search_fields = ["name"]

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
        return ["name", *(["quantity"] if assay.of_reactions else ["material", "protocol"]), "description"]

    def measures(self, assay: Assay) -> str:
        return f"{assay.quantity} of reactions" if assay.of_reactions else "Inhibition efficiency"

    @admin.display(description="Results", ordering="count")
    def result_count(self, assay: Any) -> str:
        listed = ReactionResult if assay.of_reactions else Result
        return panels.anchor(panels.list_of(listed, assay__id__exact=assay.id), assay.count)

    def save_model(self, request: HttpRequest, assay: Assay, form: Any, change: bool) -> None:
        assays.save_assay(assay)

    def panels(self, request: HttpRequest, assay: Assay) -> list[Panel]:
        described = self.facts(assay, Conditions=None if assay.of_reactions else Conditions.of(assay))
        shown = [described, *extensions.panels_for(request, assay)]
        if assay.of_reactions:
            return shown + reaction_results.assay_panels(assay)
        if ranked := list(assay.results.select_related("compound").order_by("-value", "id")[:MOST_RANKED]):
            note = "Best first, with standard errors. Pale bars are reported values."
            note += f" Only the best {MOST_RANKED:,} are drawn." if len(ranked) == MOST_RANKED else ""
            table = panels.anchor(panels.list_of(Result, assay__id__exact=assay.id), "As a table")
            shown.append(Panel("Results", panels.join(charts.ranking(ranked), table), note))
        levels = ReferenceLevel.objects.filter(experiment__assay=assay).select_related("experiment")
        if history := list(levels.order_by("experiment__date", "experiment")):
            note = "Mean and SD of each experiment. The dashed limits come from the experiments before it."
            shown.append(Panel("References", charts.control_chart(history), note))
        return shown
