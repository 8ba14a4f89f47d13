"""What a wrong or forbidden address shows, and a request that fails."""

import sys
from collections.abc import Callable

from django.contrib import admin
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse

from core import disk
from core.admin import panels
from core.admin.panels import Panel


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(request, 403, "Not allowed", "Your roles do not allow this, or the record is locked.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "There is no such address; /api/v1/ lists them."}, status=404)
    return _page(request, 404, "Not found", "There is nothing at this address.")


def failed(request: HttpRequest) -> HttpResponse:
    """Without the database, which may be the cause."""
    error = sys.exception()
    if disk.is_full_behind(error):
        return _plain(request, 507, disk.IS_FULL)
    if isinstance(error, OperationalError | InterfaceError):
        return _plain(request, 503, "The database did not answer. Try again in a moment.")
    return _plain(request, 500, "Something went wrong in Eudio. The file logs/site.log in its home says what.")


def refuse_nul(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """A middleware. PostgreSQL takes no NUL in a text, so no address can mean anything with one."""

    def check(request: HttpRequest) -> HttpResponse:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return _plain(request, 400, "An address may not contain the character NUL.")
        return get_response(request)

    return check


def _plain(request: HttpRequest, status: int, text: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": text}, status=status)
    return HttpResponse(text, content_type="text/plain; charset=utf-8", status=status)


def _page(request: HttpRequest, status: int, title: str, text: str) -> HttpResponse:
    if not request.user.is_authenticated:
        return HttpResponse(text, content_type="text/plain", status=status)
    shown = [Panel(title, panels.anchor(reverse("admin:index"), "Go to the home page"), text)]
    context = admin.site.each_context(request) | {"title": title, "panels": shown}
    return render(request, "core/page.html", context, status=status)
