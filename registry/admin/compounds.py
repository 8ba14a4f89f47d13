from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.safestring import SafeString
from unfold.decorators import display

from core import audit
from core.admin import panels
from core.admin.base import Admin, operation, styled
from core.admin.imports import import_button
from core.admin.panels import Panel
from core.errors import Refusal
from registry.admin.forms import CorrectionForm, MergeForm, NamesForm, RegistrationForm
from registry.admin.pictures import picture, picture_view
from registry.models import Batch, Compound, Synonym
from registry.services import curation, exporting, registration, search

# Higher apps add their panels of a compound's page here.
PANELS: list[Callable[[HttpRequest, Compound], Panel | None]] = []


@admin.register(Compound)
class CompoundAdmin(Admin):
    form = NamesForm
    list_display = ["drawn", "code", "name", "formula", "weight"]
    list_display_links = ["drawn", "code"]
    list_before_template = "registry/search.html"
    sortable_by = ["code", "weight"]
    ordering = ["id"]
    readonly_fields = ["other_names"]
    export_types = exporting.FILE_TYPES
    actions_list = ["import_compounds"]
    actions_detail = ["correct_structure", "merge"]

    import_compounds = import_button(
        "compounds", "CSV, TSV, XLSX, SDF or SMILES, gzipped or not. You see a preview before anything is stored."
    )

    @display(description="Structure")
    def drawn(self, compound: Any) -> str:
        return picture(compound.smiles, **compound.highlight)

    @display(description="Id", ordering="id")
    def code(self, compound: Compound) -> str:
        return compound.code

    def similarity(self, compound: Any) -> str:
        return panels.number(compound.score, 2)

    @display(description="Synonyms")
    def other_names(self, compound: Compound) -> str:
        return "\n".join(compound.synonyms.exclude(name=compound.name).values_list("name", flat=True)) or panels.NOTHING

    def get_fields(self, request: HttpRequest, compound: Any = None) -> list[str]:
        return ["name", "synonyms" if self.has_change_permission(request, compound) else "other_names"]

    def get_list_display(self, request: HttpRequest) -> list[str]:
        return [*self.list_display, "similarity"] if request.GET.get("mode") == "similar" else self.list_display

    def get_sortable_by(self, request: HttpRequest) -> list[str]:
        return [] if request.GET.get("q") else self.sortable_by

    def own_parameters(self) -> list[str]:
        return list(search.SearchForm.base_fields)

    def fetch(self, request: HttpRequest, queryset: Any, offset: int, limit: int) -> list[Compound]:
        asked = search.Search(request.GET)
        highlight = {"q": asked.query, "mode": asked.mode} if asked.mode in ("substructure", "smarts") else {}
        hits = asked.page(offset, limit, queryset.query.order_by)
        for hit in hits:
            vars(hit.compound).update(score=hit.similarity, highlight=highlight)
        return [hit.compound for hit in hits]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        form = styled(search.SearchForm(initial=request.GET.dict()))
        filters = [field for field in form if field.name not in ("q", "mode")]
        context = {"search": form, "filters": filters, "filtered": any(field.value() for field in filters)}
        return super().changelist_view(request, context)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("picture.svg", view(picture_view, cacheable=True), name="registry_picture"),
            *super().get_urls(),
        ]

    def export(self, request: HttpRequest, queryset: Any, file_type: str) -> Iterable[bytes]:
        return exporting.export(search.Search(request.GET).everything(), file_type)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> Any:
        return self.register(request)

    @operation(
        "Register",
        permission="registry.add_compound",
        icon="add",
        form=RegistrationForm,
        explanation="A structure that is already known gains a batch, and no second compound is made.",
    )
    def register(self, request: HttpRequest, **given: Any) -> Compound:
        done = registration.register(**given)
        compound = Compound.objects.get(id=done.compound_id)
        messages.success(request, f"Registered {compound}." if done.is_new else f"This is {compound}, known already.")
        if twins := search.twins(compound):
            messages.warning(request, f"The same skeleton is registered as {', '.join(map(str, twins))}.")
        return compound

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        compound = self.get_object(request, object_id)
        if compound and compound.merged_into:
            messages.info(request, f"{compound.code} was merged into this compound.")
            return redirect(panels.page_of(compound.merged_into))
        return super().change_view(request, object_id, *args, **kwargs)

    def save_model(self, request: HttpRequest, compound: Compound, form: forms.ModelForm, change: bool) -> None:
        curation.rename(compound=compound, **form.cleaned_data)

    def panels(self, request: HttpRequest, compound: Compound) -> list[Panel]:
        batches = list(compound.batches.prefetch_related("catalogue_entries__catalogue").order_by("id")[:200])
        details = {
            "Id": compound.code,
            "Formula": compound.formula,
            "Weight": f"{compound.weight:.2f} g/mol",
            "SMILES": compound.smiles,
            "InChIKey": compound.inchikey,
            "Former ids": ", ".join(alias.code for alias in compound.aliases.all()),
        }
        numbers = registration.cas_numbers_by_structure((batch.smiles, batch.cas) for batch in batches)
        remarks = filter(None, (registration.cas_remark(*found) for found in numbers.items()))
        shown = [
            Panel("Structure", picture(compound.smiles, "large"), wide=False),
            Panel("Identity", panels.join(panels.facts(details), panels.notices(remarks)), wide=False),
            *filter(None, (panel(request, compound) for panel in PANELS)),
            Panel("Batches", _batch_table(batches)),
        ]
        with suppress(Refusal):  # a slow search must not take the page with it
            if relatives := search.relatives(compound):
                lines = [(picture(other.smiles), panels.link(other), how) for other, how in relatives]
                shown.append(Panel("Close relatives", panels.table(["Structure", "Compound", "Relation"], lines)))
        return shown

    def changes(self, compound: Compound) -> list[audit.Change]:
        ids = [compound.id, *compound.aliases.values_list("id", flat=True)]
        own = audit.history(Compound, id__in=ids)
        return own + audit.history(Batch, compound__in=ids) + audit.history(Synonym, compound__in=ids)

    @operation(
        "Correct structure",
        permission="registry.change_compound",
        icon="edit",
        form=CorrectionForm,
        explanation="Batches and results stay with the compound. Datasets and models keep the old structure.",
    )
    def correct_structure(self, request: HttpRequest, compound: Compound, *, structure: str) -> Compound:
        curation.correct_structure(compound=compound, structure=structure)
        return compound

    @operation(
        "Merge",
        permission="registry.change_compound",
        icon="merge",
        form=MergeForm,
        explanation="Names, batches and results move to the other compound, and this id leads there from now on.",
    )
    def merge(self, request: HttpRequest, compound: Compound, *, into: Compound, structure_was_wrong: bool) -> Compound:
        curation.merge(compound=compound, into=into, structure_was_wrong=structure_was_wrong)
        return compound


def _batch_table(batches: list[Batch]) -> SafeString:
    lines = [
        (
            panels.link(batch, batch.form or "Parent"),
            f"{batch.formula_weight:.2f}",
            batch.cas,
            " ".join(filter(None, [batch.supplier, batch.supplier_code])),
            batch.lot,
            batch.purity_percent,
            ", ".join(entry.catalogue.name for entry in batch.catalogue_entries.all()),
        )
        for batch in batches
    ]
    return panels.table(["Form", "Formula weight", "CAS", "Supplier", "Lot", "Purity (%)", "Catalogues"], lines)
