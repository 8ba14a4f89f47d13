"""Datasets and feature sets."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import validated
from core.api.forms import serializer_for
from core.api.imports import CSV
from core.api.jobs import JobSerializer, accepted
from core.downloads import csv_download
from modelling.forms import SelectionForm
from modelling.models import Dataset, FeatureSet
from modelling.services import datasets, selection, tables


def row_of(model: Any, **options: Any) -> serializers.Field:
    return serializers.PrimaryKeyRelatedField(queryset=model.objects.all(), **options)


SelectionSerializer = serializer_for(SelectionForm, dataset=row_of(Dataset))


class DatasetSerializer(serializers.ModelSerializer):
    class Meta:
        model = Dataset
        fields = "__all__"
        read_only_fields = ["version", "hash", "size", "left_out"]
        validators: list[Any] = []


class DatasetViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = Dataset.objects.all()
    serializer_class = DatasetSerializer
    filterset_fields = ["assay", "assay__name", "version", "hash"]

    def create(self, request: Request) -> Response:
        """Freezes the assay's results. Unchanged results give the dataset that already holds them."""
        dataset = datasets.freeze(assay=validated(DatasetSerializer, request)["assay"])
        return Response(DatasetSerializer(dataset).data, status.HTTP_201_CREATED)

    @extend_schema(responses=CSV)
    @action(detail=True)
    def csv(self, request: Request, pk: Any) -> HttpResponseBase:
        dataset = self.get_object()
        return csv_download(str(dataset), datasets.HEADER, datasets.table(dataset))

    @extend_schema(responses=CSV, parameters=[OpenApiParameter("pool", str, description="As in a vote; default: 2d.")])
    @action(detail=True)
    def features(self, request: Request, pk: Any) -> HttpResponseBase:
        """Every descriptor of a pool, for each row that is scored."""
        dataset = self.get_object()
        return csv_download(f"{dataset} features", *tables.pool_features(dataset, request.GET.get("pool") or "2d"))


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
        return csv_download(str(feature_set), *tables.selected_features(feature_set))
