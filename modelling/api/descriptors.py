from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import validated
from core.api.forms import serializer_for
from core.api.imports import import_action
from modelling.api.versions import row_of
from modelling.forms import GeometryForm
from modelling.models import DescriptorTable, SuppliedGeometry
from modelling.services.features import matrices
from registry.models import Compound

UploadSerializer = serializer_for(GeometryForm, "GeometryUpload", compound=row_of(Compound))


class DescriptorTableSerializer(serializers.ModelSerializer):
    class Meta:
        model = DescriptorTable
        fields = "__all__"


class DescriptorTableViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = DescriptorTable.objects.all()
    serializer_class = DescriptorTableSerializer
    permission = None

    import_file = import_action("descriptors")


class GeometrySerializer(serializers.ModelSerializer):
    class Meta:
        model = SuppliedGeometry
        fields = "__all__"


class GeometryViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    """Users' own geometries, by their compound's id."""

    queryset = SuppliedGeometry.objects.order_by("compound")
    serializer_class = GeometrySerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=UploadSerializer)
    def create(self, request: Request) -> Response:
        given = validated(UploadSerializer, request)
        matrices.supply_geometry(**given)
        return Response(GeometrySerializer(self.queryset.get(compound=given["compound"])).data, status.HTTP_201_CREATED)
