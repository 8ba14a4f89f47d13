"""What a wrong or forbidden address shows."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse

from core.admin import panels
from core.admin.panels import Panel


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _page(request, 403, "Not allowed", "Your roles do not allow this, or the record is locked.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "There is no such address; /api/v1/ lists them."}, status=404)
    return _page(request, 404, "Not found", "There is nothing at this address.")


def _page(request: HttpRequest, status: int, title: str, text: str) -> HttpResponse:
    if not request.user.is_authenticated:
        return HttpResponse(text, content_type="text/plain", status=status)
    shown = [Panel(title, panels.anchor(reverse("admin:index"), "Go to the home page"), text)]
    context = admin.site.each_context(request) | {"title": title, "panels": shown}
    return render(request, "core/page.html", context, status=status)
