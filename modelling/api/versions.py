"""Datasets, feature sets and models."""

from dataclasses import asdict
from typing import Any

from django.db.models import Exists, OuterRef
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
from experiments.models import Assay
from modelling.forms import SelectionForm, TrainingForm
from modelling.models import Dataset, FeatureSet, TrainedModel
from modelling.services import datasets, predicting, selection, training


def row_of(model: Any, **options: Any) -> serializers.Field:
    return serializers.PrimaryKeyRelatedField(queryset=model.objects.all(), **options)


SelectionSerializer = serializer_for(SelectionForm, dataset=row_of(Dataset))
TrainingSerializer = serializer_for(
    TrainingForm,
    assay=row_of(Assay),
    dataset=row_of(Dataset, required=False, help_text="Instead of today's results."),
    feature_set=row_of(FeatureSet, required=False, help_text="Instead of selecting afresh."),
)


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
            (row.name, row.structure, row.value, int(fold), *values[: len(feature_set.descriptors)].tolist())
            for row, fold, values in zip(data.rows, folds, data.x, strict=True)
        ]
        return csv_download(str(feature_set), ["name", "smiles", "ie", "fold", *feature_set.descriptors], lines)


class TrainedModelSerializer(serializers.ModelSerializer):
    current = serializers.BooleanField()

    class Meta:
        model = TrainedModel
        exclude = ["weights"]


class StructuresSerializer(serializers.Serializer):
    smiles = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False), help_text="Structures, or registered names and ids."
    )


class PredictionSerializer(serializers.Serializer):
    smiles = serializers.CharField()
    prediction = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    in_domain = serializers.BooleanField(allow_null=True)
    message = serializers.CharField()


class TrainedModelViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = training.all_models().annotate(current=Exists(training.current_models().filter(id=OuterRef("id"))))
    serializer_class = TrainedModelSerializer
    filterset_fields = ["assay", "version", "recipe"]
    permission = None

    @extend_schema(request=TrainingSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        return accepted(training.request_training(**validated(TrainingSerializer, request)))

    @extend_schema(request=StructuresSerializer, responses=PredictionSerializer(many=True))
    @action(detail=True, methods=["post"], permission="modelling.view_trainedmodel", pagination_class=None)
    def predict(self, request: Request, pk: Any) -> Response:
        """One answer for each structure, in order, with an 80 % interval. Nothing is registered."""
        texts = validated(StructuresSerializer, request)["smiles"]
        return Response([asdict(one) for one in predicting.predict_texts(self.get_object(), texts)])

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="make-current", permission="modelling.add_trainedmodel")
    def make_current(self, request: Request, pk: Any) -> Response:
        training.make_current(model=self.get_object())
        return self.retrieve(request)
