from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import validated
from core.api.forms import serializer_for
from core.api.imports import CSV
from core.api.jobs import JobSerializer, accepted
from core.downloads import csv_download
from experiments.models import Assay
from modelling.api.versions import row_of
from modelling.blind_forms import LandscapeForm
from modelling.models import BlindTest, Landscape
from modelling.services.discovery import landscapes
from registry.services import lookup

DrawingSerializer = serializer_for(LandscapeForm, "Drawing", assay=row_of(Assay))


class LandscapeSerializer(serializers.ModelSerializer):
    class Meta:
        model = Landscape
        exclude = ["arrays", "tested"]


class PointSerializer(serializers.Serializer):
    compound = serializers.CharField(required=False, allow_blank=True, help_text="Its id, name, CAS number or SMILES.")
    test = row_of(
        BlindTest, required=False, help_text="Predict as this blind test would seal; by default, as a new one."
    )


class PurchasableSerializer(serializers.Serializer):
    compound = serializers.CharField(source="compound.code")
    name = serializers.CharField(source="compound.name")
    smiles = serializers.CharField(source="compound.smiles")
    similarity = serializers.FloatField()
    prediction = serializers.FloatField(source="prediction.prediction", allow_null=True)
    low = serializers.FloatField(source="prediction.low", allow_null=True)
    high = serializers.FloatField(source="prediction.high", allow_null=True)
    in_domain = serializers.BooleanField(source="prediction.in_domain", allow_null=True)
    solubility_M = serializers.FloatField(source="solubility_m")
    model = serializers.SerializerMethodField(help_text="The version that predicts.")
    concentration_M = serializers.SerializerMethodField()
    obstacle = serializers.CharField(help_text="Why it cannot join a blind test, if so.")

    def get_model(self, neighbour: landscapes.NearbyCompound) -> int | None:
        model = self.context["neighbourhood"].model
        return model and model.version

    def get_concentration_M(self, neighbour: landscapes.NearbyCompound) -> float:
        return self.context["neighbourhood"].concentration_m


class LandscapeViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = landscapes.all_landscapes()
    serializer_class = LandscapeSerializer

    @extend_schema(request=DrawingSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Draws the assay's landscape with this catalogue, or draws it again."""
        return accepted(landscapes.request_landscape(**validated(DrawingSerializer, request)))

    @extend_schema(responses=CSV)
    @action(detail=True)
    def csv(self, request: Request, pk: Any) -> HttpResponseBase:
        landscape = self.get_object()
        return csv_download(str(landscape), landscapes.HEADER, landscapes.table(landscape))

    @extend_schema(parameters=[PointSerializer], responses=PurchasableSerializer(many=True))
    @action(detail=True, pagination_class=None, filter_backends=[], query=["compound", "test"])
    def nearest(self, request: Request, pk: Any) -> Response:
        """The catalogue's untested compounds that are most like one of the points: by default the best result."""
        landscape, asked = self.get_object(), PointSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        text = asked.validated_data.get("compound")
        compound = lookup.compound(text) if text else landscapes.best_tested(landscape)
        found = landscapes.nearest(landscape, compound, asked.validated_data.get("test"))
        return Response(PurchasableSerializer(found.neighbours, many=True, context={"neighbourhood": found}).data)
