from typing import Any

from rest_framework import permissions, routers

from core.api import bulk

# What a list's address takes many rows for: the method, the action on one row, and that on many.
BULK = {
    "post": ("create", bulk.create_many),
    "patch": ("partial_update", bulk.update_many),
    "delete": ("destroy", bulk.destroy_many),
}


class Index(routers.APIRootView):
    permission_classes = [permissions.IsAuthenticated]


class Router(routers.DefaultRouter):
    """Gives bulk writes to every endpoint whose rows can be edited, unless it has a faster one of its own."""

    APIRootView = Index
    include_format_suffixes = False

    def register(self, prefix: str, viewset: Any, basename: str | None = None) -> None:
        if hasattr(viewset, "partial_update"):
            actions = {
                many.__name__: getattr(viewset, many.__name__, many)
                for one, many in BULK.values()
                if hasattr(viewset, one)
            }
            origin = {"__doc__": viewset.__doc__, "__module__": viewset.__module__}
            viewset = type(viewset.__name__, (viewset,), actions | origin)
        super().register(prefix, viewset, basename)

    def get_method_map(self, viewset: Any, method_map: Any) -> dict[str, str]:
        found = dict(super().get_method_map(viewset, method_map))
        if found.get("get") == "list":
            found |= {method: many.__name__ for method, (_, many) in BULK.items() if hasattr(viewset, many.__name__)}
        return found
