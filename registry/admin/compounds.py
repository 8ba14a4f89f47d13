from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.html import format_html_join
from django.utils.safestring import SafeString
from unfold.decorators import display

from core import audit
from core.admin import extensions, panels
from core.admin.base import Admin
from core.admin.imports import import_button
from core.admin.operations import never, operation
from core.admin.panels import Panel
from core.admin.widgets import styled
from core.errors import Refusal
from registry.admin.editor import translate
from registry.admin.forms import (
    AliasForm,
    CorrectionForm,
    MergeConfirmationForm,
    MergeForm,
    NamesForm,
    RegistrationForm,
)
from registry.admin.pictures import picture, picture_view
from registry.chemistry import parents, substances
from registry.models import Batch, Compound, Synonym
from registry.services import completing, curation, exporting, merging, registration, search

CORRECT = "registry.change_compound"


def _described(compound: Compound, title: str) -> Panel:
    details = {
        "Compound": panels.link(compound),
        "Formula": compound.formula,
        "SMILES": compound.smiles,
        "Other names": ", ".join(compound.synonyms.exclude(name=compound.name).values_list("name", flat=True)[:10]),
        "Batches": compound.batches.count(),
    }
    return Panel(title, panels.join(picture(compound.smiles, "large"), panels.facts(details)), wide=False)


def _looked_up(request: HttpRequest, row: None) -> list[Panel]:
    if request.method == "POST" or not (smiles := request.GET.get("shown")):
        return []
    note = "Nothing is registered yet. If this is right, choose Register below. Otherwise draw the structure."
    return [Panel("Is this what is in the bottle?", picture(smiles, "large"), note)]


def _chosen(request: HttpRequest, name: str) -> Compound | None:
    text = request.POST.get(name) or request.GET.get(name, "")
    return Compound.objects.filter(id=text).first() if text.isdecimal() and len(text) < 18 else None


def _both(request: HttpRequest, compound: Compound) -> list[Panel]:
    if (kept := _chosen(request, "into")) is None:
        return []
    shown = [_described(compound, "This one goes"), _described(kept, "This one is kept")]
    if compound.formula == kept.formula:
        return shown
    warning = f"Their formulas differ ({compound.formula} and {kept.formula}), so they are no drawings of one compound."
    return [*shown, Panel("Check", panels.notices([warning]))]


def _alias_and_kept(request: HttpRequest, compound: Compound) -> list[Panel]:
    alias = _chosen(request, "alias")
    return [_described(alias, "This one comes back"), _described(compound, "This one stays")] if alias else []


@admin.register(Compound)
class CompoundAdmin(Admin):
    form = NamesForm
    list_display = ["drawn", "code", "name", "formula", "weight"]
    list_display_links = ["drawn", "code"]
    list_before_template = "registry/search.html"
    sortable_by = ["code", "weight"]
    ordering = ["id"]
    fields = ["name", "synonyms"]
    export_types = exporting.FILE_TYPES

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
        context: dict[str, Any] = {
            "search": form,
            "filters": filters,
            "filtered": any(field.value() for field in filters),
        }
        if request.GET.get("mode") == "similar" and not request.GET.get("min_similarity"):
            context["export_note"] = f"the best {search.USUAL_NEIGHBOURS}"
        return super().changelist_view(request, context)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("picture.svg", view(picture_view, cacheable=True), name="registry_picture"),
            path("translate/", view(translate), name="registry_translate"),
            *super().get_urls(),
        ]

    def export(self, request: HttpRequest, queryset: Any, file_type: str) -> Iterable[bytes]:
        return exporting.export(search.Search(request.GET), file_type)

    @operation(
        "Register",
        permission="registry.add_compound",
        icon="add",
        form=RegistrationForm,
        on_list=True,
        main=True,
        explanation="A structure that is already known gains a batch, and no second compound is made.",
        preview=_looked_up,
    )
    def add(self, request: HttpRequest, *, shown: str, **given: Any) -> Compound | HttpResponseBase:
        one = completing.submission_of(**given)
        if completing.SOURCE in one.extra and shown != one.substance.smiles:
            typed = {name: value for name, value in given.items() if value} | {"synonyms": "\n".join(given["synonyms"])}
            messages.info(request, " ".join(one.remarks))
            return redirect(f"{self.address('add')}?{urlencode(typed | {'shown': one.substance.smiles})}")
        (done,) = registration.register_all([replace(one, remarks=()) if completing.SOURCE in one.extra else one])
        compound = Compound.objects.get(id=done.compound_id)
        messages.success(request, f"Registered {compound}." if done.is_new else f"This is {compound}, known already.")
        if done.remark:
            messages.warning(request, done.remark)
        if twins := search.twins(compound):
            messages.warning(request, f"The same skeleton is registered as {', '.join(map(str, twins))}.")
        return compound

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        compound = self.get_object(request, object_id)
        if compound and compound.merged_into and request.method != "POST":
            messages.info(request, f"{compound.code} was merged into this compound.")
            return redirect(panels.page_of(compound.merged_into))
        return super().change_view(request, object_id, *args, **kwargs)

    def locked_because(self, compound: Compound) -> str:
        return f"{compound.code} has been merged into {compound.merged_into}." if compound.merged_into else ""

    def save_model(self, request: HttpRequest, compound: Compound, form: forms.ModelForm, change: bool) -> None:
        curation.rename(compound=compound, **form.cleaned_data)

    def panels(self, request: HttpRequest, compound: Compound) -> list[Panel]:
        batches = list(compound.batches.prefetch_related("catalogue_entries__catalogue").order_by("id")[:200])
        details = {
            "Id": compound.code,
            "Named by": "The dictionary" if compound.synonyms.filter(name=compound.name, from_dictionary=True) else "",
            "Other names": "\n".join(compound.synonyms.exclude(name=compound.name).values_list("name", flat=True)),
            "Formula": compound.formula,
            "Weight": compound.weight and f"{compound.weight:.2f} g/mol",
            "SMILES": compound.smiles,
            "InChIKey": compound.inchikey,
            "Former ids": format_html_join("", "<div>{} {}</div>", self._aliases(request, compound)),
        }
        numbers = registration.cas_numbers_by_structure((batch.smiles, batch.cas) for batch in batches)
        holders = registration.cas_holders({batch.cas for batch in batches if batch.cas})
        remarks = [registration.cas_remark(*found) for found in numbers.items()]
        remarks += [registration.shared_cas_remark(number, ids - {compound.id}) for number, ids in holders.items()]
        if parents.is_mixture(compound.smiles):
            remarks.append(substances.MIXTURE)
        shown = [
            Panel("Structure", picture(compound.smiles, "large"), wide=False),
            Panel("Identity", panels.join(panels.facts(details), panels.notices(filter(None, remarks))), wide=False),
            *extensions.panels_for(request, compound),
            Panel("Batches", _batch_table(batches)),
        ]
        with suppress(Refusal):  # a slow search must not take the page with it
            if relatives := search.relatives(compound):
                lines = [(picture(other.smiles), panels.link(other), how) for other, how in relatives]
                shown.append(Panel("Close relatives", panels.table(["Structure", "Compound", "Relation"], lines)))
        return shown

    def _aliases(self, request: HttpRequest, compound: Compound) -> Iterator[tuple[str, str]]:
        undoable = set(compound.absorbed.values_list("alias", flat=True)) if request.user.has_perm(CORRECT) else ()
        for alias in compound.aliases.all():
            address = f"{self.address('undo_merge', compound)}?alias={alias.id}"
            yield str(alias), panels.anchor(address, "Undo the merge") if alias.id in undoable else ""

    def changes(self, compound: Compound) -> list[audit.Change]:
        ids = [compound.id, *compound.aliases.values_list("id", flat=True)]
        own = audit.history(Compound, id__in=ids)
        return own + audit.history(Batch, compound__in=ids) + audit.history(Synonym, compound__in=ids)

    @operation(
        "Correct structure",
        permission=CORRECT,
        icon="edit_square",
        form=CorrectionForm,
        offered=lambda compound: bool(compound.smiles),
        initial=lambda compound: {"structure": compound.smiles},
        explanation="Batches and results stay with the compound. Datasets and models keep the old structure.",
    )
    def correct_structure(self, request: HttpRequest, compound: Compound, *, structure: str) -> Compound:
        curation.correct_structure(compound=compound, structure=structure)
        return compound

    @operation(
        "Merge",
        permission=CORRECT,
        icon="merge",
        form=MergeForm,
        writes=False,
        explanation="You see both before anything changes.",
    )
    def merge(self, request: HttpRequest, compound: Compound, *, into: Compound) -> HttpResponseBase:
        if into == compound:
            raise Refusal("A compound cannot be merged into itself.")
        return redirect(f"{self.address('confirm_merge', compound)}?into={into.id}")

    @operation(
        "Merge these two",
        permission=CORRECT,
        icon="merge",
        form=MergeConfirmationForm,
        offered=never,
        preview=_both,
        explanation="Names, batches and results move to the kept compound, and the other's id leads there. "
        "The kept compound's page can undo it.",
    )
    def confirm_merge(
        self, request: HttpRequest, compound: Compound, *, into: int, structure_was_wrong: bool
    ) -> Compound:
        kept = self.found(request, into)
        merging.merge(compound=compound, into=kept, structure_was_wrong=structure_was_wrong)
        return kept

    @operation(
        "Undo the merge",
        permission=CORRECT,
        icon="call_split",
        form=AliasForm,
        offered=never,
        preview=_alias_and_kept,
        explanation="Its names, batches and results go back to it. What was added since the merge stays where it is.",
    )
    def undo_merge(self, request: HttpRequest, compound: Compound, *, alias: int) -> Compound:
        merging.undo(alias=(returning := self.found(request, alias)))
        return returning


def _batch_table(batches: list[Batch]) -> SafeString:
    lines = [
        (
            panels.link(batch, batch.name or "Unnamed"),
            panels.join(batch.form or "Parent", panels.notices(batch.doubts)),
            panels.number(batch.formula_weight, 2),
            batch.cas,
            " ".join(filter(None, [batch.supplier, batch.supplier_code])),
            batch.lot,
            batch.purity_percent,
            ", ".join(entry.catalogue.name for entry in batch.catalogue_entries.all()),
        )
        for batch in batches
    ]
    header = ["Batch", "Form", "Formula weight", "CAS", "Supplier", "Lot", "Purity (%)", "Catalogues"]
    return panels.table(header, lines)
