"""Turns what a caller can put right into an answer that says so."""

from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, ValidationError
from django.db.models import ProtectedError
from rest_framework import exceptions, serializers, status
from rest_framework.response import Response

from core import editing
from core.editing import Conflict
from core.errors import Refusal
from core.waiting import NotYet


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # its module loads this one through the settings

    if isinstance(error, Conflict):
        return Response({"detail": str(error), "current": error.current}, status.HTTP_409_CONFLICT)
    if isinstance(error, NotYet):
        answer = {"detail": str(error), "job": error.job.id}
        return Response(answer, status.HTTP_503_SERVICE_UNAVAILABLE, headers={"Retry-After": "10"})
    if isinstance(error, Refusal):
        error = exceptions.ValidationError({"detail": str(error)})
    elif isinstance(error, ValidationError):
        error = exceptions.ValidationError(serializers.as_serializer_error(error))
    elif isinstance(error, ProtectedError):
        error = exceptions.ValidationError({"detail": "Other records depend on this one."})
    elif editing.is_collision(error):
        return Response({"detail": editing.COLLIDED}, status.HTTP_409_CONFLICT)
    elif isinstance(error, RequestDataTooBig):
        detail = f"A request may hold {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 10**6} MB: split it, or import a file."
        return Response({"detail": detail}, status.HTTP_413_REQUEST_ENTITY_TOO_LARGE)
    return exception_handler(error, context)
