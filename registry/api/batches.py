from rest_framework import mixins, viewsets

from core.api.base import ServiceSerializer
from registry.models import Batch, Catalogue
from registry.services import curation


class BatchSerializer(ServiceSerializer):
    save_with = staticmethod(curation.save_batch)

    class Meta:
        model = Batch
        editable = ["cas", "supplier", "supplier_code", "lot", "purity_percent"]
        read_only_fields = [
            "id", "compound", "label", "submitted", "smiles", "form", "formula_weight", "parents_per_formula", "extra",
        ]  # fmt: skip
        fields = read_only_fields + editable


class BatchViewSet(mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet):
    """A batch is made by registering its structure under `compounds`."""

    queryset = Batch.objects.order_by("id")
    serializer_class = BatchSerializer
    filterset_fields = ["compound", "cas"]


class CatalogueSerializer(ServiceSerializer):
    class Meta:
        model = Catalogue
        fields = ["id", "name", "description"]


class CatalogueViewSet(viewsets.ModelViewSet):
    """Fill one with `compounds/import/`, and read it with `compounds/?catalogue=ID`."""

    queryset = Catalogue.objects.all()
    serializer_class = CatalogueSerializer
    filterset_fields = ["name"]
