from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.request import Request

from core.api.imports import ZIP
from core.downloads import typed_download
from experiments.models import Assay
from modelling.services.archives import exporting


class AssayArchiveViewSet(viewsets.GenericViewSet):
    """An assay's results, also in ExCorr's columns, as an RO-Crate that anybody can verify. The id is the assay's."""

    queryset = Assay.objects.filter(kind=Assay.Kind.COMPOUNDS)
    basename = "assay-archives"
    permission = None

    @extend_schema(responses=ZIP)
    def retrieve(self, request: Request, pk: Any) -> HttpResponseBase:
        assay = self.get_object()
        return typed_download(f"{assay} results", "zip", exporting.of_assay(assay).zipped())
