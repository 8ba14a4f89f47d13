from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import validated
from core.api.forms import parameters_for, serializer_for
from core.api.imports import CSV
from core.api.jobs import JobSerializer, accepted
from core.downloads import csv_download
from core.forms import cleaned
from experiments.models import Assay
from modelling.api.versions import row_of
from modelling.blind_forms import RankingForm
from modelling.models import Ranking
from modelling.services.discovery import rankings
from modelling.services.discovery.rankings import RankingFilters

RankingRequestSerializer = serializer_for(RankingForm, "RankCatalogue", assay=row_of(Assay))


class RankingSerializer(serializers.ModelSerializer):
    class Meta:
        model = Ranking
        fields = "__all__"


class RankingViewSet(viewsets.ReadOnlyModelViewSet):
    """A model's predictions for a whole catalogue. An assay keeps its latest ten."""

    queryset = Ranking.objects.all()
    serializer_class = RankingSerializer
    permission = None

    @extend_schema(request=RankingRequestSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        return accepted(rankings.request_ranking(**validated(RankingRequestSerializer, request)))

    @extend_schema(parameters=parameters_for(RankingFilters), responses=CSV)
    @action(detail=True, query=tuple(RankingFilters.base_fields))
    def csv(self, request: Request, pk: Any) -> HttpResponseBase:
        """The best first, with the catalogue's own columns."""
        ranking = self.get_object()
        rows = rankings.rows_of(ranking, **cleaned(RankingFilters(request.query_params)))
        return csv_download(str(ranking), *rankings.table(ranking, rows))
