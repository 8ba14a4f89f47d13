from typing import Any

from django.db import transaction
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core import locks
from core.api import bulk
from core.api.base import ServiceSerializer, Strict
from core.api.filters import refuse_unknown
from core.api.forms import parameters_for
from core.api.imports import CSV, import_action
from core.downloads import csv_download
from core.errors import Refusal
from core.forms import cleaned
from experiments.models import Result, ResultComponent
from experiments.services import overview, relations, result_export, results


class ResultComponentSerializer(Strict, serializers.ModelSerializer):
    name = serializers.CharField(source="compound.name", read_only=True)

    class Meta:
        model = ResultComponent
        fields = ["compound", "name", "form", "concentration_M", "grams_per_litre"]

    def to_internal_value(self, data: Any) -> Any:
        # A result that was read may be sent back whole.
        return super().to_internal_value(
            {key: data[key] for key in data if key != "name"} if isinstance(data, dict) else data
        )

    def validate(self, given: dict[str, Any]) -> ResultComponent:
        if "compound" not in given:
            raise Refusal("A further component needs a compound.")
        return ResultComponent(**given)


class SynergySerializer(serializers.Serializer):
    value = serializers.FloatField(allow_null=True)
    error = serializers.FloatField(allow_null=True)


class ResultSerializer(ServiceSerializer):
    save_with = staticmethod(results.save_reported)

    further_components = ResultComponentSerializer(
        source="further", many=True, required=False, help_text="For a mixture."
    )
    synergy = serializers.SerializerMethodField()
    code = serializers.CharField(source="compound.code", read_only=True)
    name = serializers.CharField(source="compound.name", read_only=True)
    smiles = serializers.CharField(source="compound.smiles", read_only=True)

    class Meta:
        model = Result
        fields = "__all__"
        extra_kwargs = {"concentration_M": {"required": False}, "form": {"required": False}}
        validators: list[object] = []

    @extend_schema_field(SynergySerializer(allow_null=True))
    def get_synergy(self, result: Result) -> Any:
        found = relations.synergy(result)
        return found and SynergySerializer(found).data


class ContradictionSerializer(serializers.Serializer):
    one = ResultSerializer()
    other = ResultSerializer()


class ResultViewSet(viewsets.ModelViewSet):
    """Reported results can be written. Measured ones follow from their runs."""

    queryset = Result.objects.select_related("compound").prefetch_related("components__compound")
    serializer_class = ResultSerializer
    filterset_fields = ["assay", "assay__name", "compound", "origin", "signed_off"]
    permission = None

    import_file = import_action("results")

    @transaction.atomic
    def create_many(self, request: Request) -> Response:
        if not isinstance(request.data, list):
            return self.create(request)
        locks.alone()  # its rows may belong to several assays, in any order
        bulk.read_related_once(reader := ResultSerializer(), request.data)
        new = bulk.each(
            request.data, lambda row: results.prepared(reader.drafted(Result(), reader.run_validation(row)))
        )
        results.add_reported(new)
        return bulk.created(self, new)

    def perform_destroy(self, result: Result) -> None:
        results.delete_reported(result)

    @extend_schema(responses=CSV, filters=True)
    @action(detail=False)
    def csv(self, request: Request) -> HttpResponseBase:
        """The whole list as one table."""
        return csv_download("results", *result_export.table(self.filter_queryset(self.get_queryset())))

    @extend_schema(responses=CSV, parameters=parameters_for(overview.OverviewForm), filters=False)
    @action(detail=False)
    def overview(self, request: Request) -> HttpResponseBase:
        """Compounds by materials, as one table."""
        refuse_unknown(request, overview.OverviewForm.base_fields)
        found = overview.overview(**cleaned(overview.OverviewForm(request.query_params)))
        return csv_download("compounds by materials", *found.table())

    @extend_schema(responses=ContradictionSerializer(many=True), filters=True)
    @action(detail=False, pagination_class=None)
    def contradictions(self, request: Request) -> Response:
        """Among these results, the pairs for one solution on one alloy that disagree beyond their errors."""
        pairs = relations.contradictions(self.filter_queryset(self.get_queryset()))
        return Response(ContradictionSerializer([{"one": one, "other": other} for one, other in pairs], many=True).data)
