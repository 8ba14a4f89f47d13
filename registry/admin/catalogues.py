from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from core.admin import panels
from core.admin.base import Admin
from core.admin.panels import Panel
from registry.models import Catalogue, Compound


@admin.register(Catalogue)
class CatalogueAdmin(Admin):
    list_display = ["name", "description", "compounds"]

    def compounds(self, catalogue: Catalogue) -> str:
        return panels.anchor(panels.list_of(Compound, catalogue=catalogue.id), "Browse")

    def get_deleted_objects(self, catalogues: Any, request: HttpRequest) -> Any:
        # Listing a million entries one by one would tell nobody anything.
        return [f"{catalogue} (its compounds stay registered)" for catalogue in catalogues], {}, set(), []

    def panels(self, request: HttpRequest, catalogue: Catalogue) -> list[Panel]:
        details = {
            "Description": catalogue.description,
            "Entries": f"{catalogue.entries.count():,}",
            "Compounds": self.compounds(catalogue),
        }
        return [Panel("Catalogue", panels.facts(details), "To add entries, import compounds under this name.")]
