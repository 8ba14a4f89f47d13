"""Upload, preview and outcome pages, the same for every importer."""

import codecs
import csv
from itertools import islice
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.safestring import SafeString

from core import files, imports, rights
from core.admin import panels
from core.admin.base import ReadOnlyAdmin
from core.admin.jobs import status
from core.admin.operations import Operation, operation
from core.admin.panels import Panel
from core.admin.widgets import styled
from core.errors import Refusal
from core.models import Import

MESSAGES_SHOWN = 200
OTHER_COLUMNS_SHOWN = 8


def import_button(kind: str, explanation: str) -> Operation:
    """A list page's button that takes a file and goes on to its preview."""
    importer = imports.IMPORTERS[kind]
    fields = {"file": forms.FileField(), **importer.Options.base_fields}

    def upload(self: Any, request: HttpRequest, *, file: Any, **options: Any) -> HttpResponseBase:
        return redirect("admin:core_import_preview", imports.upload(kind=kind, file=file, options=options).pk)

    upload.__name__ = f"import_{kind}"
    form = type("UploadForm", (forms.Form,), fields)
    details = {"permission": importer.permission, "icon": "upload", "form": form, "explanation": explanation}
    return operation(f"Import {kind}", on_list=True, **details)(upload)


@admin.register(Import)
class ImportAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "kind", "outcome", "created_at"]
    list_select_related = ["file", "job"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return rights.visible_imports(request.user)

    def outcome(self, upload: Import) -> str:
        return upload.job.message if upload.job else "Not started."

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("<int:import_id>/preview/", view(self.preview), name="core_import_preview"),
            path("<int:import_id>/download/<slug:which>/", view(self.download), name="core_import_download"),
            *super().get_urls(),
        ]

    def panels(self, request: HttpRequest, upload: Import) -> list[Panel]:
        def download(which: str) -> str:
            stored = getattr(upload, which)
            return stored and panels.anchor(reverse("admin:core_import_download", args=[upload.pk, which]), stored)

        details = {
            "File": download("file"),
            "Every row's outcome": download("report"),
            "Rejected rows": download("rejects"),
            **{name.replace("_", " ").capitalize(): value for name, value in upload.options.items() if value},
        }
        may_load = request.user.has_perm(imports.IMPORTERS[upload.kind].permission)
        if may_load and not upload.loaded and (upload.job is None or upload.job.finished):
            address = reverse("admin:core_import_preview", args=[upload.pk])
            details["Next"] = panels.anchor(address, "Back to the preview, to match columns or load the good rows")
        shown = [
            Panel("Import", panels.join(status(upload.job, follow=False) if upload.job else "", panels.facts(details)))
        ]
        if upload.report:
            text = "".join(codecs.iterdecode(islice(files.chunks(upload.report), 1), "utf-8", "ignore"))
            remarks = [line for line in csv.reader(text.splitlines(keepends=True)[1:]) if line[3:] and line[3]]
            remarks.sort(key=lambda line: line[1] != imports.Status.REJECTED)
            if remarks:
                lines = panels.table(["Row", "Status", "Compound", "Message"], remarks[:MESSAGES_SHOWN])
                shown.append(Panel("Remarks", lines, f"At most {MESSAGES_SHOWN}; the downloads have all."))
        return shown

    def download(self, request: HttpRequest, import_id: int, which: str) -> HttpResponseBase:
        upload = self.found(request, str(import_id))
        if which not in ("file", "report", "rejects") or not getattr(upload, which):
            raise Http404
        return files.download(getattr(upload, which))

    def preview(self, request: HttpRequest, import_id: int) -> HttpResponseBase:
        upload = self.found(request, str(import_id))
        importer = imports.IMPORTERS[upload.kind]
        if not request.user.has_perm(importer.permission):
            raise PermissionDenied
        posted = {column.name: request.POST.get(f"column-{column.name}") for column in importer.columns}
        chosen = {name: heading for name, heading in posted.items() if heading is not None} or upload.columns
        partial = "partial" in request.POST
        seen = imports.preview(upload, columns=chosen)
        if request.method == "POST" and "refresh" not in request.POST and not seen.problem:
            try:
                imports.start(upload, columns=chosen, partial=partial)
                return redirect(panels.page_of(upload))
            except Refusal as refusal:
                seen.problem = str(refusal)
        if seen.problem:
            messages.error(request, seen.problem)

        form = forms.Form()
        choices = [("", "(none)"), *((heading, heading) for heading in seen.headings)]
        for column in importer.columns:
            form.fields[f"column-{column.name}"] = forms.ChoiceField(
                label=column.name, choices=choices, required=False, initial=seen.columns.get(column.name, "")
            )
        if importer.all_or_nothing:
            label = "Load the good rows even if others are bad"
            form.fields["partial"] = forms.BooleanField(label=label, required=False, initial=partial)
        first_rows = Panel("First rows", _preview_table(seen))
        explanation = "Check which heading holds what. Nothing is stored until you load the file."
        context = {"panels": [first_rows], "form": styled(form), "explanation": explanation, "original": upload}
        return self.page(request, f"Preview of {upload}", submit="Load", refresh="Preview again", **context)


def _preview_table(seen: imports.Preview) -> SafeString:
    others = [heading for heading in seen.headings if heading not in seen.columns.values()][:OTHER_COLUMNS_SHOWN]
    lines = [
        (
            row.number,
            panels.notices([problem] if problem else []),
            *(row.cells.get(heading, "")[:60] for heading in [*seen.columns.values(), *others]),
        )
        for row, problem in seen.rows
    ]
    return panels.table(["Row", "", *seen.columns, *(f"“{heading}”" for heading in others)], lines, "No rows to show.")
