from functools import partial
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import ServiceSerializer, Strict, validated
from core.api.imports import CSV
from core.downloads import csv_download
from registry.models import Reaction, Solvent
from registry.services import reaction_search, reactions, solvents

SEARCH = [
    OpenApiParameter("q", str, description="An id, a name, a structure on either side, or `reactants>>products`."),
    OpenApiParameter("mode", str, enum=[*reaction_search.MODES]),
]


class ReactionSerializer(ServiceSerializer):
    code = serializers.CharField(read_only=True)
    similarity = serializers.FloatField(read_only=True, allow_null=True)

    class Meta:
        model = Reaction
        fields = ["id", "code", "name", "smiles", "transformation", "similarity"]
        read_only_fields = ["smiles", "transformation"]


class MappedReactionSerializer(Strict):
    smiles = serializers.CharField(help_text="An atom-mapped reaction SMILES, or an RXN block.")
    name = serializers.CharField(required=False, allow_blank=True)


class ReactionViewSet(
    mixins.RetrieveModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet
):
    """Only a reaction's name can change. Files are imported under `reaction-results`."""

    queryset = Reaction.objects.all()
    serializer_class = ReactionSerializer
    other_parameters = ["q", "mode"]

    @extend_schema(parameters=SEARCH)
    def list(self, request: Request) -> Response:
        paginator: Any = self.paginator
        fetch = partial(reaction_search.page, request.query_params, among=self.filter_queryset(self.get_queryset()))
        hits = paginator.paginate_hits(fetch, lambda hit: (hit.id, hit.similarity or 0), request)
        return self.get_paginated_response(ReactionSerializer(hits, many=True).data)

    @extend_schema(request=MappedReactionSerializer, responses={200: ReactionSerializer, 201: ReactionSerializer})
    def create(self, request: Request) -> Response:
        """Answers 201 for a new reaction, and 200 for one that was known, under whatever atom numbers."""
        done = reactions.register(**validated(MappedReactionSerializer, request))
        code = status.HTTP_201_CREATED if done.is_new else status.HTTP_200_OK
        return Response(ReactionSerializer(done.reaction).data, code)

    @extend_schema(parameters=SEARCH, responses=CSV, filters=True)
    @action(detail=False)
    def csv(self, request: Request) -> HttpResponseBase:
        """Every hit as one table."""
        hits = reaction_search.page(request.query_params, among=self.filter_queryset(self.get_queryset()))
        return csv_download("reactions", reaction_search.HEADER, reaction_search.table(hits))


class SolventSerializer(ServiceSerializer):
    save_with = staticmethod(solvents.save_solvent)

    class Meta:
        model = Solvent
        fields = "__all__"


class SolventViewSet(viewsets.ModelViewSet):
    queryset = Solvent.objects.all()
    serializer_class = SolventSerializer

    def perform_destroy(self, solvent: Solvent) -> None:
        solvents.delete_solvent(solvent)
