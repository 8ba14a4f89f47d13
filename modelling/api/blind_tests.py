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
from modelling.forms import CandidatesForm, DropForm
from modelling.models import BlindTest, Candidate, SealedPrediction
from modelling.services import blind_tests, candidates
from registry.services import lookup

ProposalSerializer = serializer_for(CandidatesForm, "Proposal", assay=row_of(Assay))
DropSerializer = serializer_for(DropForm)


class SealedPredictionSerializer(serializers.ModelSerializer):
    class Meta:
        model = SealedPrediction
        exclude = ["id", "candidate"]


class CandidateSerializer(serializers.ModelSerializer):
    code = serializers.CharField(source="compound.code")
    prediction = SealedPredictionSerializer()

    class Meta:
        model = Candidate
        exclude = ["blind_test"]


class BlindTestSerializer(serializers.ModelSerializer):
    candidates = CandidateSerializer(many=True)

    class Meta:
        model = BlindTest
        fields = "__all__"


class BlindTestViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = BlindTest.objects.prefetch_related("candidates__compound", "candidates__prediction")
    serializer_class = BlindTestSerializer
    filterset_fields = ["assay", "state"]
    permission = None

    @extend_schema(request=ProposalSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Runs ExChem, and seals the current model's predictions."""
        return accepted(candidates.request_blind_test(**validated(ProposalSerializer, request)))

    @extend_schema(request=DropSerializer)
    @action(detail=True, methods=["post"], permission="modelling.change_blindtest")
    def drop(self, request: Request, pk: Any) -> Response:
        given = validated(DropSerializer, request)
        blind_tests.drop(test=self.get_object(), compound=lookup.compound(given["compound"]), reason=given["reason"])
        return self.retrieve(request)

    @extend_schema(responses=CSV)
    @action(detail=True)
    def csv(self, request: Request, pk: Any) -> HttpResponseBase:
        test = self.get_object()
        return csv_download(str(test), blind_tests.HEADER, blind_tests.table(test))
