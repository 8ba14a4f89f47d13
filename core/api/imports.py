from typing import Any

from django.db import transaction
from django.http import Http404, HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core import files, imports, rights
from core.api.base import validated
from core.api.forms import serializer_for
from core.api.jobs import JobSerializer, accepted
from core.downloads import CONTENT_TYPES, attachment
from core.models import Import

CSV = {(200, "text/csv"): str}


def import_action(kind: str) -> Any:
    """A viewset's `import/` endpoint."""
    importer = imports.IMPORTERS[kind]
    upload_serializer = serializer_for(
        importer.Options,
        f"{kind.title()}Upload",
        file=serializers.FileField(),
        column=serializers.ListField(child=serializers.CharField(), default=list, help_text="`COLUMN=HEADING`"),
        load_good_rows=serializers.BooleanField(default=False, help_text="Even if others are bad."),
    )

    def import_file(self: Any, request: Request) -> Response:
        """Loads a file as a job, whose result is an entry under `imports`."""
        options = validated(upload_serializer, request)
        columns = dict(choice.partition("=")[::2] for choice in options.pop("column"))
        file, partial = options.pop("file"), options.pop("load_good_rows")
        with transaction.atomic():
            upload = imports.upload(kind=kind, file=file, options=options)
            return accepted(imports.start(upload, columns=columns, partial=partial))

    endpoint = action(["post"], False, "import", parser_classes=[MultiPartParser], permission=importer.permission)
    return extend_schema(request=upload_serializer, responses={202: JobSerializer})(endpoint(import_file))


class ImportSerializer(serializers.ModelSerializer):
    file = serializers.CharField(source="file.name")

    class Meta:
        model = Import
        fields = ["id", "kind", "file", "options", "job", "loaded", "counts", "created_at"]


class ImportViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = Import.objects.all()
    serializer_class = ImportSerializer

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

    def _download(self, which: str) -> HttpResponseBase:
        if (stored := getattr(self.get_object(), which)) is None:
            raise Http404
        return attachment(stored.name, files.chunks(stored), CONTENT_TYPES["csv"])
