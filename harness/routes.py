"""Every address of the site, found in its URL patterns, for the benchmark and the tests that must leave none out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.contrib import admin
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.urls import get_resolver

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
WORDS = {"which": "file", "file_type": "csv", "app_label": "registry"}
# Django's own redirects, and its helper for widgets.
PASSED_OVER = re.compile(r"<url>|<path:object_id>/$|/autocomplete/")
QUERIES = {"/admin/registry/compound/picture.svg": "?smiles=OC(%3DO)c1ccccc1O"}


@dataclass(frozen=True)
class Route:
    pattern: str
    model: Any
    methods: tuple[str, ...]

    @property
    def name(self) -> str:
        return PARAMETER.sub(lambda found: WORDS.get(found[1], "ID"), self.pattern)

    @property
    def last_word(self) -> str:
        return [word for word in self.pattern.split("/") if "<" not in word and word][-1]

    def address(self, row_id: object) -> str:
        return PARAMETER.sub(lambda found: WORDS.get(found[1], str(row_id)), self.pattern) + QUERIES.get(
            self.pattern, ""
        )

    def end_ids(self) -> list[Any]:
        """Of the first and the last row that it can be asked about; `[None]` if it takes no id."""
        from experiments.models import Attachment

        ids = set(PARAMETER.findall(self.pattern)) - set(WORDS)
        if not ids:
            return [None]
        rows = (Attachment if "attachment_id" in ids else self.model)._default_manager.order_by("pk")
        if self.last_word in ("report", "rejects"):
            rows = rows.exclude(**{self.last_word: None})
        found = rows.values_list("pk", flat=True)
        return sorted({found.first(), found.last()} - {None})


def routes() -> Iterator[Route]:
    models = {f"/admin/{model._meta.app_label}/{model._meta.model_name}/": model for model in admin.site._registry}
    for view, regex, _, _ in extract_views_from_urlpatterns(get_resolver().url_patterns):
        pattern = simplify_regex(regex)
        if PASSED_OVER.search(pattern):
            continue
        if actions := getattr(view, "actions", None):
            yield Route(pattern, view.cls.queryset.model, tuple(method for method in actions if method != "head"))
        else:
            model = next((model for start, model in models.items() if pattern.startswith(start)), None)
            yield Route(pattern, model, ("get", "post") if model else ("get",))
