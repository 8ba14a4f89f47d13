"""Pages that go on after the last row seen, so that rows which come or go meanwhile shift nothing."""

from collections.abc import Callable, Sequence
from typing import Any

from rest_framework import pagination, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import remove_query_param, replace_query_param

LARGEST_PAGE = 10_000

# A row's id, and its rank among the hits of a search.
Position = tuple[int, float]


class PageSerializer(serializers.Serializer):
    limit = serializers.IntegerField(
        min_value=1, default=100, help_text=f"The rows on a page, of which there are {LARGEST_PAGE:,} at most."
    )
    after = serializers.RegexField(
        r"^[0-9]{1,18}(_[0-9]\.[0-9]{1,20})?$", required=False, help_text="Where to go on from. `next` fills it in."
    )
    offset = serializers.IntegerField(min_value=0, max_value=10**9, default=0, help_text="The rows to skip.")


class Pagination(pagination.BasePagination):
    """Gives no total, which for a search can take far longer than the page."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        """By id, which unlike a name or a date never changes."""
        newest_first = str([*queryset.query.order_by, *queryset.model._meta.ordering, ""][0]).startswith("-")
        rows = queryset.order_by("-pk" if newest_first else "pk")

        def fetch(after: Position | None, offset: int, limit: int) -> list[Any]:
            rest = rows.filter(**{"pk__lt" if newest_first else "pk__gt": after[0]}) if after else rows
            return list(rest[offset : offset + limit])

        return self.paginate_hits(fetch, lambda row: (row.pk, 0), request)

    def paginate_hits(
        self,
        fetch: Callable[[Position | None, int, int], Sequence[Any]],
        position_of: Callable[[Any], Position],
        request: Request,
    ) -> list[Any]:
        asked = PageSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        size = min(asked.validated_data["limit"], LARGEST_PAGE)
        row_id, _, rank = asked.validated_data.get("after", "").partition("_")
        found = fetch((int(row_id), float(rank or 0)) if row_id else None, asked.validated_data["offset"], size + 1)
        self.following = None
        if len(found) > size:
            last_id, last_rank = position_of(found[size - 1])
            # Twenty decimals bring a double back as it was.
            after = f"{last_id}_{last_rank:.20f}" if last_rank else last_id
            address = remove_query_param(request.build_absolute_uri(), "offset")
            self.following = replace_query_param(address, "after", after)
        return list(found[:size])

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.following, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        following = {"type": "string", "format": "uri", "nullable": True}
        return {"type": "object", "required": ["next", "results"], "properties": {"next": following, "results": schema}}
