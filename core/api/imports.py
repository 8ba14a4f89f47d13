from typing import Any

from django.db import transaction
from django.http import Http404, HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core import files, imports, rights
from core.api.base import validated
from core.api.forms import serializer_for
from core.api.jobs import JobSerializer, accepted
from core.downloads import CONTENT_TYPES, attachment
from core.imports import choosing, undoing
from core.imports.undoing import UndoForm
from core.models import Import

CSV, ZIP = {(200, "text/csv"): str}, {(200, "application/zip"): bytes}


def import_action(kind: str) -> Any:
    """A viewset's `import/` endpoint."""
    importer = imports.IMPORTERS[kind]
    upload_serializer = serializer_for(
        importer.Options,
        f"{kind.title()}Upload",
        file=serializers.FileField(),
        **{
            name: serializers.ListField(child=serializers.CharField(), required=False, help_text=f"`{takes}`: {text}")
            if repeated
            else serializers.CharField(required=False, trim_whitespace=False, help_text=text)
            for name, (takes, repeated, text) in choosing.OPTIONS.items()
        },
        afresh=serializers.BooleanField(default=False, help_text=choosing.AFRESH),
        load_good_rows=serializers.BooleanField(default=False, help_text="Even if others are bad."),
    )

    def import_file(self: Any, request: Request) -> Response:
        """Loads a file as a job, whose result is an entry under `imports`."""
        given = validated(upload_serializer, request)
        choices = choosing.choices_from(given)
        with transaction.atomic():
            options = {name: given[name] for name in importer.Options.base_fields if name in given}
            upload = imports.upload(kind=kind, file=given["file"], options=options)
            return accepted(imports.start(upload, choices=choices, partial=given["load_good_rows"]))

    endpoint = action(["post"], False, "import", parser_classes=[MultiPartParser], permission=importer.permission)
    return extend_schema(request=upload_serializer, responses={202: JobSerializer})(endpoint(import_file))


class ImportSerializer(serializers.ModelSerializer):
    file = serializers.CharField(source="file.name")
    made = serializers.SerializerMethodField(help_text="By model: the first and last of each run of ids that it made.")

    class Meta:
        model = Import
        fields = [
            "id", "kind", "file", "options", "columns", "choices", "job", "loaded", "counts", "made", "created_at",
            "undone_at",
        ]  # fmt: skip

    def get_made(self, upload: Import) -> dict[str, list[list[int]]]:
        labels = [rows.model._meta.label_lower for rows in undoing.rows_made(upload)]
        return {label: upload.made[label] for label in labels}


UndoSerializer = serializer_for(UndoForm)


class ImportViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = Import.objects.all()
    serializer_class = ImportSerializer
    permission = None

    def get_queryset(self) -> Any:
        return rights.visible_imports(self.request.user).select_related("file")

    @extend_schema(responses=CSV)
    @action(detail=True)
    def report(self, request: Request, pk: Any) -> HttpResponseBase:
        """One line for each row of the file."""
        return self._download("report")

    @extend_schema(responses=CSV)
    @action(detail=True)
    def rejects(self, request: Request, pk: Any) -> HttpResponseBase:
        """The rejected rows as they were, each with its reason."""
        return self._download("rejects")

    @extend_schema(request=UndoSerializer, responses={202: JobSerializer})
    @action(["post"], True, permission="core.view_import")
    def undo(self, request: Request, pk: Any) -> Response:
        """Takes the import back as a job, unless something has been built on it."""
        upload = self.get_object()
        if not rights.may_import(request.user, upload):
            raise exceptions.PermissionDenied("Only those who may load such a file may undo its import.")
        return accepted(imports.request_undo(upload=upload, **validated(UndoSerializer, request)))

    def _download(self, which: str) -> HttpResponseBase:
        if (stored := getattr(self.get_object(), which)) is None:
            raise Http404
        return attachment(stored.name, files.chunks(stored), CONTENT_TYPES["csv"])
