"""Datasets and feature sets."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Strict, validated
from core.api.forms import serializer_for
from core.api.imports import CSV
from core.api.jobs import JobSerializer, accepted
from core.downloads import csv_download
from modelling.forms import EvaluationForm, SelectionForm
from modelling.models import Dataset, FeatureSet
from modelling.models.versions import Evaluation
from modelling.services.datasets import freezing
from modelling.services.training import downloads, selection, validating

POOL_HELP = "For compounds 2d (the default) or another of a vote; for reactions cgr_paths (the default) or cgr_centre."


def row_of(model: Any, **options: Any) -> serializers.Field:
    return serializers.PrimaryKeyRelatedField(queryset=model.objects.all(), **options)


SelectionSerializer = serializer_for(SelectionForm, dataset=row_of(Dataset))
EvaluationRequestSerializer = serializer_for(EvaluationForm, "Evaluating")


class ScoresSerializer(serializers.Serializer):
    split = serializers.CharField()
    n = serializers.IntegerField(help_text="The rows that were scored.")
    rmse = serializers.FloatField()
    mae = serializers.FloatField()
    q2 = serializers.FloatField(allow_null=True)
    spearman = serializers.FloatField(allow_null=True)
    rmse_of_mean = serializers.FloatField(source="mean.rmse")
    rmse_of_related_median = serializers.FloatField(source="related.rmse", allow_null=True)
    interval_width = serializers.FloatField(source="width")
    coverage = serializers.FloatField(allow_null=True, help_text="The share of results inside their intervals.")


class EvaluationSerializer(serializers.ModelSerializer):
    scores = ScoresSerializer(source="report.validations", many=True)

    class Meta:
        model = Evaluation
        fields = "__all__"


class DatasetSerializer(Strict, serializers.ModelSerializer):
    class Meta:
        model = Dataset
        fields = "__all__"
        read_only_fields = ["version", "hash", "size", "left_out"]
        validators: list[Any] = []


class DatasetViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = Dataset.objects.all()
    serializer_class = DatasetSerializer
    filterset_fields = ["assay", "assay__name", "version", "hash"]
    permission = None

    def create(self, request: Request) -> Response:
        """Freezes the assay's results. Unchanged results give the dataset that already holds them."""
        dataset = freezing.freeze(assay=validated(DatasetSerializer, request)["assay"])
        return Response(DatasetSerializer(dataset).data, status.HTTP_201_CREATED)

    @extend_schema(responses=CSV)
    @action(detail=True)
    def csv(self, request: Request, pk: Any) -> HttpResponseBase:
        dataset = self.get_object()
        return csv_download(str(dataset), *downloads.rows(dataset))

    @extend_schema(responses=CSV, parameters=[OpenApiParameter("pool", str, description=POOL_HELP)])
    @action(detail=True, query=["pool"])
    def features(self, request: Request, pk: Any) -> HttpResponseBase:
        """Every descriptor of a pool, for each row that is scored."""
        dataset = self.get_object()
        return csv_download(f"{dataset} features", *downloads.pool_features(dataset, request.GET.get("pool", "")))

    @extend_schema(request=EvaluationRequestSerializer, responses={202: JobSerializer})
    @action(detail=True, methods=["post"], permission="modelling.add_evaluation")
    def evaluate(self, request: Request, pk: Any) -> Response:
        """Validates a recipe, and stores no model. The job's `result_id` is an `id` under `evaluations`."""
        given = validated(EvaluationRequestSerializer, request)
        return accepted(validating.request_evaluation(dataset=self.get_object(), **given))

    @extend_schema(responses=EvaluationSerializer(many=True), filters=False)
    @action(detail=True, permission="modelling.view_evaluation", pagination_class=None)
    def evaluations(self, request: Request, pk: Any) -> Response:
        """The newest first."""
        return Response(EvaluationSerializer(self.get_object().evaluations.all(), many=True).data)


class FeatureSetSerializer(serializers.ModelSerializer):
    class Meta:
        model = FeatureSet
        fields = "__all__"


class FeatureSetViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = FeatureSet.objects.all()
    serializer_class = FeatureSetSerializer
    filterset_fields = ["assay", "assay__name", "dataset", "version"]

    @extend_schema(request=SelectionSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        return accepted(selection.request_selection(**validated(SelectionSerializer, request)))

    @extend_schema(responses=CSV)
    @action(detail=True)
    def csv(self, request: Request, pk: Any) -> HttpResponseBase:
        """The feature matrix, with each row's value and fold."""
        feature_set = self.get_object()
        return csv_download(str(feature_set), *downloads.selected_features(feature_set))
