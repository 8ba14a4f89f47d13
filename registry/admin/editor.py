"""Fields with a **Draw** button, which opens OpenChemLib's editor."""

from contextlib import suppress
from typing import Any

from django import forms
from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from unfold.widgets import UnfoldAdminTextareaWidget

from core.errors import Refusal
from registry.chemistry import editor
from registry.services import lookup, reactions


class StructureWidget(UnfoldAdminTextareaWidget):
    """With `of_many`, the field takes one structure on each line, and a drawing is added to them."""

    class Media:
        js = ["registry/editor.js"]
        css = {"all": ["registry/registry.css"]}

    def __init__(self, *, of_reaction: bool = False, of_many: bool = False) -> None:
        super().__init__({"rows": 6 if of_many else 2})
        self.of_reaction, self.of_many = of_reaction, of_many

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        return format_html(
            '<div class="grow">{}<p><button type="button" class="eu-button eu-quiet eu-draw" data-draw="{}" '
            'data-translate="{}" data-reaction="{}" data-many="{}">Draw</button></p></div>',
            super().render(name, value, attrs, renderer),
            *(attrs["id"], reverse("admin:registry_translate")),
            *("yes" if self.of_reaction else "", "yes" if self.of_many else ""),
        )


def structure_field(hint: str, *, required: bool = True) -> forms.CharField:
    return forms.CharField(
        widget=StructureWidget(), strip=False, required=required, help_text=f"A SMILES, an InChI or a molfile. {hint}"
    )


def translate(request: HttpRequest) -> JsonResponse:
    """Turns a field's `text` into a drawing, or a `drawing` into text. Nothing is stored."""
    try:
        if drawing := request.POST.get("drawing"):
            text, is_smarts = editor.from_drawing(drawing)
            return JsonResponse({"text": text, "is_smarts": is_smarts})
        return JsonResponse({"drawing": _drawing(request.POST.get("text", ""))})
    except Refusal as refusal:
        return JsonResponse({"refusal": str(refusal)})


def _drawing(text: str) -> str:
    """Of a structure, or of what a name or an id stands for."""
    with suppress(Refusal):
        return editor.to_drawing(text)
    with suppress(Refusal):
        return editor.to_drawing((reactions.by_code(text) or lookup.compound(text)).smiles)
    return editor.to_drawing(text)
