from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, Max, Min, Q
from django.http import HttpRequest
from unfold.decorators import display
from unfold.widgets import UnfoldAdminTextInputWidget

from core.admin import extensions, panels
from core.admin.base import Admin
from core.admin.imports import import_button
from core.admin.panels import Panel, number
from core.tables.writing import table_bytes
from experiments.models import Assay, ReactionResult
from experiments.services import reaction_results
from experiments.services.reaction_import import ReactionImporter
from registry.admin.editor import StructureWidget
from registry.admin.reactions import reaction_picture
from registry.chemistry import solvents
from registry.models import Reaction
from registry.services import reaction_search

MOST_SHOWN = 500

import_reactions = import_button(
    ReactionImporter.kind,
    "An RDF, RXN, CSV or XLSX file of atom-mapped reactions, with solvent, temperature and value.",
)


def assay_panels(assay: Assay) -> list[Panel]:
    results = assay.reaction_results.order_by()
    transformations = Count("reaction__transformation", distinct=True)
    spans = (
        results.values_list("solvent", "solvent__name")
        .annotate(count=Count("id"))
        .annotate(transformations, Min("temperature_K"), Max("temperature_K"), Min("value"), Max("value"))
    )
    lines = [
        (
            panels.anchor(panels.list_of(ReactionResult, assay__id__exact=assay.id, solvent__id__exact=solvent), name),
            *(count, kinds, f"{coldest:g} to {hottest:g}", f"{number(lowest, 2)} to {number(highest, 2)}"),
        )
        for solvent, name, count, kinds, coldest, hottest, lowest, highest in spans.order_by("-count", "solvent")
    ]
    whole = results.aggregate(count=Count("id"), transformations=transformations)
    note = f"{whole['count']:,} results for {whole['transformations']:,} transformations in {len(lines):,} solvents."
    header = ["Solvent", "Results", "Transformations", "Temperature (K)", assay.quantity]
    return [Panel("Results", panels.table(header, lines, "Import some under “Reaction results”."), note)]


def _reaction_panel(request: HttpRequest, reaction: Reaction) -> Panel | None:
    if not request.user.has_perm("experiments.view_reactionresult"):
        return None
    found = reaction.results.select_related("assay", "solvent").order_by(
        "assay", "solvent", "fraction", "temperature_K"
    )
    lines = [
        (
            *(panels.link(one.assay), one.medium, f"{one.temperature_K:g}"),
            *(panels.link(one, f"{one.assay.quantity} = {number(one.value, 2)}"), one.source),
        )
        for one in found[:MOST_SHOWN]
    ]
    return Panel("Results", panels.table(["Assay", "Solvent", "Temperature (K)", "Value", "Source"], lines))


class ReactionResultForm(forms.ModelForm):
    typed_reaction = forms.CharField(
        label="Reaction",
        widget=StructureWidget(of_reaction=True),
        help_text="An id such as RX-000012, or an atom-mapped reaction SMILES or RXN block, which is registered.",
    )
    typed_solvent = forms.CharField(
        label="Solvent",
        widget=UnfoldAdminTextInputWidget,
        help_text="Any of its names, or a mixture such as dioxane:water (60:40 v/v).",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if (stored := self.instance).id:
            exactly = solvents.describe(stored.solvent.name, stored.fraction, digits=6)
            self.initial.update(typed_reaction=stored.reaction.code, typed_solvent=exactly)


@admin.register(ReactionResult)
class ReactionResultAdmin(Admin):
    form = ReactionResultForm
    fields = ["assay", "typed_reaction", "typed_solvent", "temperature_K", "value", "source"]
    list_display = ["drawn", "reaction", "assay", "shown_medium", "temperature_K", "shown_value"]
    list_display_links = ["drawn", "reaction"]
    list_filter = ["assay", ("solvent", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ["reaction", "assay", "solvent"]
    ordering = ["-id"]
    search_fields = ["reaction__name"]
    search_help_text = "Id, name, structure or reactants>>products"
    export_types = ["csv", "xlsx"]

    import_reactions = import_reactions

    @display(description="Drawing")
    def drawn(self, result: ReactionResult) -> str:
        return reaction_picture(result.reaction_id)

    @display(description="Solvent", ordering="solvent__name")
    def shown_medium(self, result: ReactionResult) -> str:
        return result.medium

    @display(description="Value", ordering="value")
    def shown_value(self, result: ReactionResult) -> str:
        return number(result.value, 2)

    def matching(self, text: str) -> Q:
        return Q(reaction__in=reaction_search.page({"q": text}))

    def export(self, request: HttpRequest, queryset: Any, file_type: str) -> Iterable[bytes]:
        return table_bytes(file_type, *reaction_results.table(queryset))

    def save_model(self, request: HttpRequest, result: ReactionResult, form: Any, change: bool) -> None:
        given = form.cleaned_data
        if remark := reaction_results.save_result(
            result, reaction=given.get("typed_reaction", ""), solvent=given.get("typed_solvent", "")
        ):
            messages.info(request, remark)

    def panels(self, request: HttpRequest, result: ReactionResult) -> list[Panel]:
        drawing = panels.join(reaction_picture(result.reaction_id, "large"), panels.link(result.reaction))
        return [Panel("Reaction", drawing), self.facts(result, **{"Other columns": panels.pairs(result.extra)})]


extensions.add_panels(Reaction, _reaction_panel)
extensions.add_operations(Reaction, import_reactions)
