"""What all endpoints share."""

from collections.abc import Callable, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import ProtectedError
from rest_framework import exceptions, pagination, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from core.errors import Refusal


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # its module loads this one through the settings

    if isinstance(error, Refusal):
        error = exceptions.ValidationError({"detail": str(error)})
    elif isinstance(error, ValidationError):
        error = exceptions.ValidationError(serializers.as_serializer_error(error))
    elif isinstance(error, ProtectedError):
        error = exceptions.ValidationError({"detail": "Other records depend on this one."})
    return exception_handler(error, context)


class Pagination(pagination.LimitOffsetPagination):
    """Pages without a total, which for a search can take far longer than the page."""

    default_limit = 100
    max_limit = 10_000

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        return self.paginate(lambda offset, limit: list(queryset[offset : offset + limit]), request)

    def paginate(self, fetch: Callable[[int, int], Sequence[Any]], request: Request) -> list[Any]:
        self.address = request.build_absolute_uri()
        self.size = self.get_limit(request) or 1
        self.skipped = min(self.get_offset(request), 2**31)
        found = fetch(self.skipped, self.size + 1)
        self.more = len(found) > self.size
        return list(found[: self.size])

    def get_paginated_response(self, data: Any) -> Response:
        following = replace_query_param(self.address, "offset", self.skipped + self.size) if self.more else None
        return Response({"next": following, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        following = {"type": "string", "format": "uri", "nullable": True}
        return {"type": "object", "required": ["next", "results"], "properties": {"next": following, "results": schema}}


def validated(serializer: type[serializers.BaseSerializer], request: Request) -> dict[str, Any]:
    given = serializer(data=request.data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)


class ServiceSerializer(serializers.ModelSerializer):
    """Runs the model's own validation, as the admin does, and stores the row through a service."""

    save_with: Callable[[Any], None] = staticmethod(lambda row: row.save())

    def create(self, validated_data: dict[str, Any]) -> Any:
        model: Any = self.Meta.model
        return self.update(model(), validated_data)

    @transaction.atomic
    def update(self, instance: Any, validated_data: dict[str, Any]) -> Any:
        for name, value in validated_data.items():
            setattr(instance, name, value)
        writable = {field.source for field in self.fields.values() if not field.read_only}
        instance.full_clean(exclude=[field.name for field in instance._meta.fields if field.name not in writable])
        self.save_with(instance)
        instance.refresh_from_db()
        return instance
