from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from unfold.decorators import display
from unfold.widgets import UnfoldAdminTextInputWidget

from core.admin import extensions, panels
from core.admin.base import Admin
from core.admin.operations import operation
from core.admin.panels import Panel
from core.admin.widgets import styled
from core.tables.writing import table_bytes
from registry.admin.editor import StructureWidget
from registry.models import Reaction
from registry.services import reaction_search, reactions
from registry.services.reaction_search import ReactionSearchForm

SIZES = {"small": (420, 110), "large": (900, 260)}
RELATIVES = 5


def _svg(smiles: str, size: str) -> str:
    from registry.chemistry.reactions import drawing

    return drawing.svg(smiles, *SIZES.get(size, SIZES["small"]))


def reaction_picture(reaction: int | str, size: str = "small") -> SafeString:
    """By its id. One that is not registered is drawn here and now, from its SMILES."""
    if isinstance(reaction, int):
        address, text = reverse("admin:registry_reaction_picture", args=[reaction]) + f"?size={size}", "Reaction"
    else:
        address, text = f"data:image/svg+xml,{quote(_svg(reaction, size))}", reaction
    tag = '<img class="eu-structure" loading="lazy" src="{}" alt="{}" width="{}" height="{}">'
    return format_html(tag, address, text, *SIZES[size])


class ReactionForm(forms.Form):
    smiles = forms.CharField(
        label="Reaction",
        widget=StructureWidget(of_reaction=True),
        help_text="An atom-mapped reaction SMILES or RXN block.",
    )
    name = forms.CharField(required=False)


@admin.register(Reaction)
class ReactionAdmin(Admin):
    fields = ["name"]
    list_display = ["drawn", "code", "name"]
    list_display_links = ["drawn", "code"]
    list_before_template = "registry/reaction_search.html"
    sortable_by = ["code"]
    export_types = ["csv", "xlsx"]

    @display(description="Reaction")
    def drawn(self, reaction: Reaction) -> str:
        return reaction_picture(reaction.id)

    @display(description="Id", ordering="id")
    def code(self, reaction: Reaction) -> str:
        return reaction.code

    def similarity(self, reaction: Any) -> str:
        return panels.number(reaction.similarity, 2)

    def get_list_display(self, request: HttpRequest) -> list[str]:
        return [*self.list_display, "similarity"] if request.GET.get("mode") == "similar" else self.list_display

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return super().get_form(request, *args, widgets={"name": UnfoldAdminTextInputWidget}, **kwargs)

    def own_parameters(self) -> list[str]:
        return list(ReactionSearchForm.base_fields)

    def fetch(self, request: HttpRequest, queryset: Any, offset: int, limit: int) -> list[Reaction]:
        return reaction_search.page(request.GET, among=queryset, offset=offset, limit=limit)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"search": styled(ReactionSearchForm(initial=request.GET.dict()))})

    def export(self, request: HttpRequest, queryset: Any, file_type: str) -> Iterable[bytes]:
        return table_bytes(file_type, reaction_search.HEADER, reaction_search.table(reaction_search.page(request.GET)))

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.picture, cacheable=True)
        return [path("<int:reaction_id>/picture.svg", view, name="registry_reaction_picture"), *super().get_urls()]

    def picture(self, request: HttpRequest, reaction_id: int) -> HttpResponse:
        image = _svg(self.found(request, str(reaction_id)).smiles, request.GET.get("size", ""))
        return HttpResponse(image, content_type="image/svg+xml", headers={"Cache-Control": "private, max-age=3600"})

    @operation(
        "Register",
        permission="registry.add_reaction",
        icon="add",
        form=ReactionForm,
        on_list=True,
        main=True,
        explanation="It is stored as it is drawn. One that is known under other atom numbers is not stored again.",
    )
    def add(self, request: HttpRequest, **given: Any) -> Reaction:
        done = reactions.register(**given)
        said = f"Registered {done.reaction}." if done.is_new else f"This is {done.reaction}, known already."
        messages.success(request, said)
        return done.reaction

    def panels(self, request: HttpRequest, reaction: Reaction) -> list[Panel]:
        details = {"Id": reaction.code, "Reaction SMILES": reaction.smiles, "Transformation": reaction.transformation}
        others = Reaction.objects.exclude(id=reaction.id)
        alike: list[Any] = reaction_search.page({"q": reaction.code, "mode": "similar"}, among=others, limit=RELATIVES)
        lines = [
            (
                *(reaction_picture(one.id), panels.link(one)),
                "Same transformation" if one.transformation == reaction.transformation else self.similarity(one),
            )
            for one in alike
        ]
        drawing = panels.join(reaction_picture(reaction.id, "large"), panels.facts(details))
        return [
            Panel("Reaction", drawing, "The atoms and bonds that change are marked."),
            *extensions.panels_for(request, reaction),
            Panel("Most similar", panels.table(["Reaction", "Id", "Similarity"], lines)),
        ]
