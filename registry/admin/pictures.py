"""Structures on pages, drawn by RDKit."""

from functools import lru_cache
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from core.errors import Refusal
from registry.services import search

SIZES = {"small": (150, 90), "large": (420, 260)}

_patterns = lru_cache(maxsize=64)(search.patterns)


def picture(smiles: str, size: str = "small", **highlight: str) -> SafeString:
    if not smiles:
        return format_html('<span class="eu-note">{}</span>', "No structure")
    address = f"{reverse('admin:registry_picture')}?{urlencode({'smiles': smiles, 'size': size, **highlight})}"
    tag = '<img class="eu-structure" loading="lazy" src="{}" alt="{}" width="{}" height="{}">'
    return format_html(tag, address, smiles, *SIZES[size])


def picture_view(request: HttpRequest) -> HttpResponse:
    from registry.chemistry import drawing

    asked = request.GET
    try:
        patterns = _patterns(asked.get("q", ""), asked.get("mode", ""))
        image = drawing.svg(asked.get("smiles", ""), *SIZES.get(asked.get("size", ""), SIZES["small"]), patterns)
    except Refusal as refusal:
        return HttpResponseBadRequest(str(refusal), content_type="text/plain")
    return HttpResponse(image, content_type="image/svg+xml", headers={"Cache-Control": "private, max-age=86400"})
