from rest_framework import viewsets

from core.api.base import ServiceSerializer
from experiments.models import Assay, Material, Protocol
from experiments.services import assays


class MaterialSerializer(ServiceSerializer):
    save_with = staticmethod(assays.save_material)

    class Meta:
        model = Material
        fields = "__all__"


class MaterialViewSet(viewsets.ModelViewSet):
    queryset = Material.objects.all()
    serializer_class = MaterialSerializer
    filterset_fields = ["name"]


class ProtocolSerializer(ServiceSerializer):
    save_with = staticmethod(assays.save_protocol)

    class Meta:
        model = Protocol
        fields = "__all__"


class ProtocolViewSet(viewsets.ModelViewSet):
    queryset = Protocol.objects.all()
    serializer_class = ProtocolSerializer
    filterset_fields = ["name"]


class AssaySerializer(ServiceSerializer):
    save_with = staticmethod(assays.save_assay)

    class Meta:
        model = Assay
        fields = "__all__"


class AssayViewSet(viewsets.ModelViewSet):
    queryset = Assay.objects.all()
    serializer_class = AssaySerializer
    filterset_fields = ["name"]
