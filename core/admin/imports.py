"""Upload, preview and outcome pages, the same for every importer."""

import codecs
import csv
from itertools import islice
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.text import capfirst

from core import audit, files, imports, rights
from core.admin import import_preview, panels, submitting
from core.admin.base import Admin, ReadOnlyAdmin
from core.admin.jobs import status
from core.admin.lists import MADE_BY
from core.admin.operations import Operation, link, operation
from core.admin.panels import Panel
from core.admin.widgets import styled
from core.errors import Refusal
from core.imports import undoing
from core.models import Import, Job

MESSAGES_SHOWN = 200
MOST_LINKED = 5


def import_button(kind: str, explanation: str) -> Operation:
    """A list page's button that takes a file and goes on to its preview."""
    importer = imports.IMPORTERS[kind]
    # The switches answer the preview's questions, so they wait there.
    asked = {name: one for name, one in importer.Options.base_fields.items() if not isinstance(one, forms.BooleanField)}
    fields = {"file": forms.FileField(), **asked}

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
        if upload.undone_at:
            return "Undone."
        return upload.job.message.partition("\n")[0] if upload.job else "Not started."

    @link("Preview", icon="preview", permission=rights.may_import, offered=lambda upload: upload.may_start, main=True)
    def preview(self, request: HttpRequest, upload: Import) -> HttpResponseBase:
        posted = request.method == "POST"
        options, partial = import_preview.posted_options(request.POST), "partial" in request.POST
        try:
            choices, problem = import_preview.posted_choices(request.POST) if posted else None, ""
        except Refusal as refusal:
            choices, problem = None, str(refusal)
        if posted and not upload.may_start:
            messages.info(request, "This file is already loaded, or being loaded.")
            return redirect(panels.page_of(upload))
        seen = imports.preview(upload, choices=choices, options=options)
        seen.problem = problem or seen.problem

        def start() -> HttpResponseBase:
            job = imports.start(upload, choices=choices, options=options, partial=partial)
            return redirect(panels.page_of(Import.objects.get(job=job)))

        if posted and "refresh" not in request.POST and seen.may_load:
            try:
                return submitting.once(request, start, panels.page_of(upload))
            except Refusal as refusal:
                seen.problem = str(refusal)
        form = import_preview.PreviewForm(upload, seen, upload.options if options is None else options, partial)
        context = {"preview": import_preview.above(seen), "form": styled(form), "original": upload}
        return self.page(request, f"Preview of {upload}", submit="Load", refresh="Preview again", **context)

    @operation(
        "Undo",
        icon="undo",
        permission=rights.may_import,
        form=undoing.UndoForm,
        offered=lambda upload: not undoing.why_not(upload),
        preview=lambda request, upload: _before_undoing(upload),
        explanation="Its rows are deleted, and those that it extended are put back as they were. The file is kept.",
    )
    def undo(self, request: HttpRequest, upload: Import, *, discard_edits: bool) -> Job:
        return imports.request_undo(upload=upload, discard_edits=discard_edits)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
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
        chosen = upload.chosen
        details |= {
            "Columns chosen": panels.pairs({name: heading or "none" for name, heading in chosen.columns.items()}),
            "Units chosen": panels.pairs(chosen.units),
            "Ignored": ", ".join(chosen.ignored),
            "Undone": upload.undone_at and audit.plainly(upload.undone_at),
        }
        state = status(upload.job, follow=False) if upload.job else ""
        shown = [Panel("Import", panels.join(state, panels.facts(details)))]
        if not upload.undone_at and upload.job and upload.job.finished:
            shown += _made(upload)
        if upload.report:
            text = "".join(codecs.iterdecode(islice(files.chunks(upload.report), 1), "utf-8", "ignore"))
            remarks = [line for line in csv.reader(text.splitlines(keepends=True)[1:]) if line[3:] and line[3]]
            remarks.sort(key=lambda line: line[1] != imports.Status.REJECTED)
            if remarks:
                # Reports of the first release have no place.
                placed = [("".join(line[4:]) or f"Row {line[0]}", *line[1:4]) for line in remarks[:MESSAGES_SHOWN]]
                lines = panels.table(["In the file", "Status", "Compound", "Message"], placed)
                shown.append(Panel("Remarks", lines, f"At most {MESSAGES_SHOWN}; the downloads have all."))
        return shown

    def download(self, request: HttpRequest, import_id: int, which: str) -> HttpResponseBase:
        upload = self.found(request, str(import_id))
        if which not in ("file", "report", "rejects") or not getattr(upload, which):
            raise Http404
        return files.download(getattr(upload, which))


def _made(upload: Import) -> list[Panel]:
    found = {
        capfirst(rows.model._meta.verbose_name_plural): links
        for rows in undoing.rows_made(upload)
        if admin.site.is_registered(rows.model) and (links := _links(rows, upload))
    }
    for model in undoing.RULES.extended:
        if admin.site.is_registered(model) and (links := _links(undoing.rows_extended(upload, model), None)):
            found[capfirst(f"{model._meta.verbose_name_plural} changed")] = links
    return [Panel("What it made", panels.facts(found))] if found else []


def _links(rows: QuerySet[Any], upload: Import | None) -> str:
    first = list(rows.order_by("pk")[: MOST_LINKED + 1])
    links = [panels.link(row) for row in first[:MOST_LINKED]]
    if first[MOST_LINKED:]:
        text = f"All {rows.count():,}"
        # A list that fetches its own rows, as a search does, cannot be narrowed.
        is_plain = type(admin.site.get_model_admin(rows.model)).fetch is Admin.fetch  # type: ignore[attr-defined]
        whole = upload and is_plain and panels.anchor(panels.list_of(rows.model, **{MADE_BY: upload.id}), text)
        links.append(whole or f"{rows.count():,} in all")
    return panels.join(*(panels.join(one, "\n") for one in links)) if links else ""


def _before_undoing(upload: Import) -> list[Panel]:
    found, shown = undoing.obstacles(upload), _made(upload)
    for title, rows in (("Edited since", found.edited), ("It cannot be undone while these rest on it", found.built_on)):
        named = [
            panels.join(
                capfirst(row._meta.verbose_name), ": ", panels.link(row) if admin.site.is_registered(type(row)) else row
            )
            for row in rows
        ]
        shown = [Panel(title, panels.bullets(named)), *shown] if rows else shown
    return shown
