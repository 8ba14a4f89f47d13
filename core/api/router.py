from collections.abc import Sequence
from typing import Any

from rest_framework import permissions, routers, views
from rest_framework.request import Request

from core.api import bulk
from core.errors import Refusal

# What a list's address takes many rows for: the method, the action on one row, and that on many.
BULK = {
    "post": ("create", bulk.create_many),
    "patch": ("partial_update", bulk.update_many),
    "delete": ("destroy", bulk.destroy_many),
}


class Index(routers.APIRootView):
    permission_classes = [permissions.IsAuthenticated]


class NothingIgnored(views.APIView):
    """Refuses a query parameter or a body that the action would not read.

    An action names the parameters that it takes as `query`, and one that takes no body has `takes_body=False`. Lists
    and their whole tables check their own filters.
    """

    query: Sequence[str] = ()
    takes_body = True

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        is_list = not getattr(self, "detail", False) and request.method in ("GET", "HEAD", "DELETE")
        if not is_list and (unknown := request.query_params.keys() - {"format", *self.query}):
            raise Refusal(f"This address takes no parameter '{min(unknown)[:100]}'.")
        if not self.takes_body and request.data:
            raise Refusal("This address takes no fields.")


class Router(routers.DefaultRouter):
    """Gives bulk writes to every endpoint whose rows can be edited, unless it has a faster one of its own."""

    APIRootView = Index
    include_format_suffixes = False

    def register(self, prefix: str, viewset: Any, basename: str | None = None) -> None:
        added = {"__doc__": viewset.__doc__, "__module__": viewset.__module__}
        if hasattr(viewset, "partial_update"):
            added |= {
                many.__name__: getattr(viewset, many.__name__, many)
                for one, many in BULK.values()
                if hasattr(viewset, one)
            }
        super().register(
            prefix, type(viewset.__name__, (NothingIgnored, viewset), added), basename or vars(viewset).get("basename")
        )

    def get_method_map(self, viewset: Any, method_map: Any) -> dict[str, str]:
        found = dict(super().get_method_map(viewset, method_map))
        if found.get("get") == "list":
            found |= {method: many.__name__ for method, (_, many) in BULK.items() if hasattr(viewset, many.__name__)}
        return found
