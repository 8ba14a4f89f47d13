from collections.abc import Sequence
from copy import copy
from typing import Any

from django.db.models import prefetch_related_objects
from django.http import Http404, HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core import editing
from core.api import bulk
from core.api.base import SEEN_HELP, Strict, noticing_conflicts, validated
from core.api.filters import refuse_unknown
from core.api.forms import parameters_for
from core.api.imports import import_action
from core.downloads import CONTENT_TYPES, typed_download
from registry.chemistry import identifiers
from registry.models import Compound
from registry.services import completing, curation, exporting, lookup, merging, registration, search

STRUCTURE_HELP = "A SMILES; an InChI or a molfile will do too."


class CompoundSerializer(serializers.ModelSerializer):
    code = serializers.CharField(read_only=True)
    synonyms = serializers.SlugRelatedField(slug_field="name", many=True, read_only=True)  # type: ignore[var-annotated]
    similarity = serializers.FloatField(read_only=True, allow_null=True)

    class Meta:
        model = Compound
        fields = ["id", "code", "name", "synonyms", "smiles", "formula", "weight", "inchikey", "similarity"]


class NamesSerializer(Strict):
    name = serializers.CharField(required=False, allow_blank=True)
    synonyms = serializers.ListField(child=serializers.CharField(), required=False)


class RenamingSerializer(NamesSerializer, CompoundSerializer):
    synonyms = serializers.ListField(child=serializers.CharField(), required=False, write_only=True)  # type: ignore[assignment]
    seen = serializers.DictField(write_only=True, required=False, help_text=SEEN_HELP)

    class Meta(CompoundSerializer.Meta):
        fields = [*CompoundSerializer.Meta.fields, "seen"]
        read_only_fields = ["smiles", "formula", "weight", "inchikey"]


class StructureSerializer(Strict):
    smiles = serializers.CharField(source="structure", trim_whitespace=False, help_text=STRUCTURE_HELP)


class SubmissionSerializer(NamesSerializer):
    smiles = serializers.CharField(source="structure", trim_whitespace=False, required=False, help_text=STRUCTURE_HELP)
    without_structure = serializers.BooleanField(required=False, help_text="For a polymer, an extract or a product.")
    cas = serializers.CharField(required=False, allow_blank=True)
    supplier = serializers.CharField(required=False, allow_blank=True)
    supplier_code = serializers.CharField(required=False, allow_blank=True)
    lot = serializers.CharField(required=False, allow_blank=True)
    purity_percent = serializers.FloatField(required=False, allow_null=True)


class RegisteredSerializer(CompoundSerializer):
    batch = serializers.IntegerField()
    remark = serializers.CharField()
    same_skeleton = serializers.ListField(child=serializers.CharField())

    class Meta(CompoundSerializer.Meta):
        fields = [*CompoundSerializer.Meta.fields, "batch", "remark", "same_skeleton"]


class MergeSerializer(Strict):
    into = serializers.CharField(help_text="The id, name or CAS number of the compound to keep.")
    structure_was_wrong = serializers.BooleanField(default=False)


class CompoundViewSet(mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    queryset = Compound.objects.prefetch_related("synonyms")
    serializer_class = CompoundSerializer
    filter_backends = []
    lookup_value_regex = "[^/.]+"
    permission = None

    import_file = import_action("compounds")

    def get_object(self) -> Compound:
        """By number or by `EU-000123`. A merged compound's id leads to the one that was kept."""
        compound = self._stored()
        return compound.merged_into or compound

    def _stored(self) -> Compound:
        text = self.kwargs["pk"]
        found = identifiers.CODE.fullmatch(text) or identifiers.CODE.fullmatch(f"EU-{text}")
        if not found or not (compound := Compound.objects.filter(id=int(found[1])).first()):
            raise Http404
        return compound

    def _search(self) -> search.Search:
        refuse_unknown(self.request, search.SearchForm.base_fields)
        return search.Search(self.request.query_params)

    @extend_schema(parameters=parameters_for(search.SearchForm))
    def list(self, request: Request) -> Response:
        paginator: Any = self.paginator
        hits = paginator.paginate_hits(self._search().following, lambda hit: (hit.compound.id, hit.rank), request)
        for hit in hits:
            hit.compound.similarity = hit.similarity
        compounds = [hit.compound for hit in hits]
        prefetch_related_objects(compounds, "synonyms")
        return self.get_paginated_response(CompoundSerializer(compounds, many=True).data)

    @extend_schema(request=SubmissionSerializer, responses={200: RegisteredSerializer, 201: RegisteredSerializer})
    def create(self, request: Request) -> Response:
        """Answers 201 for a new compound, and 200 for one that was known.

        Without `smiles`, the name or CAS number is looked up, and `remark` says where the structure came from.
        """
        (done,) = registration.register_all([completing.submission_of(**validated(SubmissionSerializer, request))])
        return Response(self._described([done])[0], status.HTTP_201_CREATED if done.is_new else status.HTTP_200_OK)

    def create_many(self, request: Request) -> Response:
        if not isinstance(request.data, list):
            return self.create(request)
        reader = SubmissionSerializer()
        handed_in = bulk.each(request.data, lambda row: completing.submission_of(**reader.run_validation(row)))
        return Response(self._described(registration.register_all(handed_in)), status.HTTP_201_CREATED)

    def _described(self, done: Sequence[registration.Registration]) -> Any:
        stored = self.get_queryset().in_bulk([one.compound_id for one in done])
        # Copies, since two rows may be two batches of one compound.
        compounds = [copy(stored[one.compound_id]) for one in done]
        for compound, one, twins in zip(compounds, done, search.twins_of(compounds), strict=True):
            vars(compound).update(batch=one.batch_id, remark=one.remark, same_skeleton=[twin.code for twin in twins])
        return RegisteredSerializer(compounds, many=True).data

    @extend_schema(request=RenamingSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """A name that is replaced stays as a synonym."""
        compound = self.get_object()
        changes = RenamingSerializer(compound, request.data, partial=True)
        changes.is_valid(raise_exception=True)
        given = dict(changes.validated_data)
        seen = given.pop("seen", {})
        with editing.locked(compound, given) as fresh, noticing_conflicts(seen, lambda: CompoundSerializer(fresh).data):
            curation.rename(compound=fresh, **given)
        return self.retrieve(request)

    @extend_schema(request=StructureSerializer)
    @action(detail=True, methods=["post"], permission="registry.change_compound")
    def correct(self, request: Request, pk: str) -> Response:
        curation.correct_structure(compound=self.get_object(), **validated(StructureSerializer, request))
        return self.retrieve(request)

    @extend_schema(request=MergeSerializer)
    @action(detail=True, methods=["post"], permission="registry.change_compound")
    def merge(self, request: Request, pk: str) -> Response:
        given = validated(MergeSerializer, request)
        merging.merge(compound=self.get_object(), into=lookup.compound(given.pop("into")), **given)
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(
        detail=True, methods=["post"], url_path="undo-merge", permission="registry.change_compound", takes_body=False
    )
    def undo_merge(self, request: Request, pk: str) -> Response:
        """For the id of a compound that was merged into another: it becomes a compound of its own again."""
        merging.undo(alias=self._stored())
        return self.retrieve(request)

    @extend_schema(
        parameters=[
            *parameters_for(search.SearchForm),
            OpenApiParameter("file_type", str, "path", enum=[*exporting.FILE_TYPES]),
        ],
        responses={(200, content_type): bytes for content_type in CONTENT_TYPES.values()},
    )
    @action(detail=False, url_path="export/(?P<file_type>csv|xlsx|sdf)")
    def export(self, request: Request, file_type: str) -> HttpResponseBase:
        """Every hit of the search, a line for each batch."""
        content = exporting.export(self._search(), file_type)
        return typed_download("compounds", file_type, content)
