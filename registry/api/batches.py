from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import ServiceSerializer, editable_viewset, validated
from registry.api.compounds import StructureSerializer
from registry.models import Batch, Catalogue
from registry.services import curation


class BatchSerializer(ServiceSerializer):
    save_with = staticmethod(curation.save_batch)

    class Meta:
        model = Batch
        editable = ["label", "cas", "supplier", "supplier_code", "lot", "purity_percent"]
        read_only_fields = [
            "id", "compound", "submitted", "smiles", "form", "formula_weight", "parents_per_formula", "extra",
        ]  # fmt: skip
        fields = read_only_fields + editable


class BatchViewSet(mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet):
    """A batch is made by registering its structure under `compounds`."""

    queryset = Batch.objects.order_by("id")
    serializer_class = BatchSerializer
    filterset_fields = ["compound", "cas"]
    permission = None

    @extend_schema(request=StructureSerializer)
    @action(detail=True, methods=["post"], url_path="correct-form", permission="registry.change_batch")
    def correct_form(self, request: Request, pk: str) -> Response:
        """Says which salt or hydrate of its compound is in the bottle."""
        curation.correct_form(batch=self.get_object(), **validated(StructureSerializer, request))
        return self.retrieve(request)


CatalogueViewSet = editable_viewset(Catalogue, Catalogue.save)
CatalogueViewSet.__doc__ = "Fill one with `compounds/import/`, and read it with `compounds/?catalogue=ID`."
