from functools import partial
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request

from core.api.base import ServiceSerializer
from core.api.imports import CSV, import_action
from core.downloads import csv_download
from experiments.models import ReactionResult
from experiments.services import reaction_results
from experiments.services.reaction_import import ReactionImporter


class ReactionResultSerializer(ServiceSerializer):
    code = serializers.CharField(source="reaction.code", read_only=True)
    transformation = serializers.CharField(source="reaction.transformation", read_only=True)
    reaction = serializers.CharField(
        source="reaction.smiles", help_text="An id such as RX-000012, or a mapped reaction, which is registered."
    )
    solvent = serializers.CharField(
        source="solvent.name", help_text="Any of its names, or a mixture such as `dioxane:water (60:40 v/v)`."
    )

    class Meta:
        model = ReactionResult
        fields = "__all__"

    def store(self, result: ReactionResult, given: dict[str, Any]) -> ReactionResult:
        reaction, solvent = given.pop("reaction", {}).get("smiles", ""), given.pop("solvent", {}).get("name", "")
        typed = {"reaction": reaction, "solvent": solvent, "fraction": given.pop("fraction", None)}
        self.save_with = partial(reaction_results.save_result, **typed)  # type: ignore[assignment]
        return super().store(result, given)


class ReactionResultViewSet(viewsets.ModelViewSet):
    queryset = ReactionResult.objects.select_related("reaction", "solvent")
    serializer_class = ReactionResultSerializer
    filterset_fields = ["reaction", "reaction__transformation", "solvent", "solvent__name"]
    permission = None

    import_file = import_action(ReactionImporter.kind)

    @extend_schema(responses=CSV, filters=True)
    @action(detail=False)
    def csv(self, request: Request) -> HttpResponseBase:
        """The whole list as one table."""
        lines = reaction_results.table(self.filter_queryset(self.get_queryset()))
        return csv_download("reaction results", *lines)
