"""Datasets and feature sets."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import validated
from core.api.forms import serializer_for
from core.api.imports import CSV
from core.api.jobs import JobSerializer, accepted
from core.downloads import csv_download
from core.progress import SILENT
from modelling.forms import SelectionForm
from modelling.models import Dataset, FeatureSet
from modelling.services import datasets, selection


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
    filterset_fields = ["assay", "version"]

    def create(self, request: Request) -> Response:
        """Freezes the assay's results. Unchanged results give the dataset that already holds them."""
        dataset = datasets.freeze(assay=validated(DatasetSerializer, request)["assay"])
        return Response(DatasetSerializer(dataset).data, status.HTTP_201_CREATED)

    @extend_schema(responses=CSV)
    @action(detail=True)
    def csv(self, request: Request, pk: Any) -> HttpResponseBase:
        dataset = self.get_object()
        return csv_download(str(dataset), datasets.HEADER, datasets.table(dataset))


class FeatureSetSerializer(serializers.ModelSerializer):
    class Meta:
        model = FeatureSet
        fields = "__all__"


class FeatureSetViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = FeatureSet.objects.all()
    serializer_class = FeatureSetSerializer
    filterset_fields = ["assay", "dataset", "version"]

    @extend_schema(request=SelectionSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        return accepted(selection.request_selection(**validated(SelectionSerializer, request)))

    @extend_schema(responses=CSV)
    @action(detail=True)
    def csv(self, request: Request, pk: Any) -> HttpResponseBase:
        """The feature matrix, with each row's value and fold."""
        feature_set = self.get_object()
        data, folds = selection.fold_table(feature_set, SILENT)
        lines = [
            (row.name, row.structure, row.value, int(fold), *values.tolist())
            for row, fold, values in zip(data.rows, folds, data.x, strict=True)
        ]
        return csv_download(str(feature_set), ["name", "smiles", "ie", "fold", *feature_set.descriptors], lines)
