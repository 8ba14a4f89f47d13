from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import validated
from core.api.forms import serializer_for
from experiments.models import Assay
from modelling.forms import RelationsForm
from modelling.kinds.compounds import related
from modelling.services.datasets import agreement

RelationsSerializer = serializer_for(RelationsForm)


class AgreementSerializer(serializers.Serializer):
    assay = serializers.IntegerField(source="assay.id")
    name = serializers.CharField(source="assay.name")
    results = serializers.IntegerField()
    shared = serializers.IntegerField(help_text="The solutions that both assays have measured.")
    agreement = serializers.FloatField(allow_null=True, help_text="The rank correlation over those.")
    used = serializers.BooleanField()
    because = serializers.CharField()


class RelatedAssaysSerializer(serializers.Serializer):
    related = AgreementSerializer(many=True)


class RelatedAssaysViewSet(viewsets.GenericViewSet):
    """The assays that an assay's models learn from. The id is that assay's."""

    queryset = Assay.objects.filter(kind=Assay.Kind.COMPOUNDS)
    serializer_class = RelatedAssaysSerializer
    basename = "related-assays"
    permission = None

    def retrieve(self, request: Request, pk: Any) -> Response:
        return Response(RelatedAssaysSerializer({"related": agreement.of(self.get_object())}).data)

    @extend_schema(request=RelationsSerializer)
    @action(detail=True, methods=["post"], permission="modelling.change_relation")
    def change(self, request: Request, pk: Any) -> Response:
        related.change(assay=self.get_object(), **validated(RelationsSerializer, request))
        return self.retrieve(request, pk)
