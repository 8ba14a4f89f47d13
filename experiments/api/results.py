from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request

from core.api.base import ServiceSerializer
from core.api.imports import CSV, import_action
from core.downloads import csv_download
from experiments.models import Result
from experiments.services import results


class ResultSerializer(ServiceSerializer):
    save_with = staticmethod(results.save_reported)

    code = serializers.CharField(source="compound.code", read_only=True)
    name = serializers.CharField(source="compound.name", read_only=True)
    smiles = serializers.CharField(source="compound.smiles", read_only=True)

    class Meta:
        model = Result
        fields = "__all__"
        extra_kwargs = {"concentration_M": {"required": False}, "form": {"required": False}}
        validators: list[object] = []


class ResultViewSet(viewsets.ModelViewSet):
    """Reported results can be written. Measured ones follow from their runs."""

    queryset = Result.objects.select_related("compound")
    serializer_class = ResultSerializer
    filterset_fields = ["assay", "assay__name", "compound", "origin", "signed_off"]
    permission = None

    import_file = import_action("results")

    def perform_destroy(self, result: Result) -> None:
        results.delete_reported(result)

    @extend_schema(responses=CSV, filters=True)
    @action(detail=False)
    def csv(self, request: Request) -> HttpResponseBase:
        """The whole list as one table."""
        return csv_download("results", *results.table(self.filter_queryset(self.get_queryset())))
