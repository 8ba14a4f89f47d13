from dataclasses import asdict
from typing import Any

from django.http import HttpResponseBase
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import validated
from core.api.forms import serializer_for
from core.api.imports import CSV, ZIP
from core.api.jobs import JobSerializer, accepted
from core.downloads import csv_download, typed_download
from core.errors import Refusal
from experiments.models import Assay
from modelling.api.versions import ScoresSerializer, row_of
from modelling.forms import ComparisonForm, TrainingForm
from modelling.kinds.compounds.kind import ConcentrationForm
from modelling.kinds.reactions.kind import ConditionsForm
from modelling.models import Dataset, FeatureSet, TrainedModel
from modelling.services.archives import exporting
from modelling.services.training import comparing, downloads, fitting, methods, predicting, promotion

VIEW, TRAIN = "modelling.view_trainedmodel", "modelling.add_trainedmodel"

# By the kind of assay: the list that `predict` takes, and what may be sent beside it.
LISTS = {"compounds": ["smiles", *ConcentrationForm.base_fields], "reactions": ["reactions"]}
TrainingSerializer = serializer_for(
    TrainingForm,
    assay=row_of(Assay),
    dataset=row_of(Dataset, required=False, help_text="Instead of today's results."),
    feature_set=row_of(FeatureSet, required=False, help_text="Instead of selecting afresh."),
)
ReactionQuerySerializer = serializer_for(
    ConditionsForm,
    "ReactionQuery",
    reaction=serializers.CharField(help_text="An atom-mapped reaction SMILES, an RXN block or an id."),
)
StructuresSerializer = serializer_for(
    ConcentrationForm,
    "Structures",
    smiles=serializers.ListField(
        child=serializers.CharField(trim_whitespace=False),
        required=False,
        help_text="For a model of compounds: structures, or registered names and ids.",
    ),
    reactions=ReactionQuerySerializer(many=True, required=False, help_text="For a model of reactions."),
)
ComparisonSerializer = serializer_for(ComparisonForm)


class TrainedModelSerializer(serializers.ModelSerializer):
    current = serializers.BooleanField()
    retired_because = serializers.SerializerMethodField(help_text="Why it no longer predicts, if so.")
    scores = ScoresSerializer(source="validations", many=True)

    class Meta:
        model = TrainedModel
        exclude = ["weights"]

    def get_retired_because(self, model: TrainedModel) -> str:
        return methods.why_retired(model)


class HistoryEntrySerializer(serializers.Serializer):
    when = serializers.DateTimeField()
    version = serializers.IntegerField(source="model.version")
    by = serializers.CharField()
    became_current = serializers.BooleanField()
    reason = serializers.CharField()


class NeighbourSerializer(serializers.Serializer):
    name = serializers.CharField()
    smiles = serializers.CharField()
    similarity = serializers.FloatField()
    ie = serializers.FloatField(required=False, help_text="A compound's result. A reaction has the next three.")
    value = serializers.FloatField(required=False)
    solvent = serializers.CharField(required=False)
    temperature_K = serializers.FloatField(required=False)
    unit = serializers.CharField(required=False)
    assay = serializers.CharField(required=False, help_text="Empty for the model's own.")


class KnownResultSerializer(serializers.Serializer):
    assay = serializers.CharField()
    concentration_M = serializers.FloatField()
    value = serializers.FloatField()
    unit = serializers.CharField()


class InfluenceSerializer(serializers.Serializer):
    feature = serializers.CharField()
    points = serializers.FloatField()


class PredictionSerializer(serializers.Serializer):
    smiles = serializers.CharField()
    prediction = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    in_domain = serializers.BooleanField(allow_null=True)
    message = serializers.CharField()
    neighbours = NeighbourSerializer(many=True)
    influences = InfluenceSerializer(many=True)
    known_results = KnownResultSerializer(many=True)


class GapSerializer(serializers.Serializer):
    rmse_gap = serializers.FloatField(allow_null=True, help_text="This version's RMSE minus the other's.")
    gap_bounds = serializers.ListField(child=serializers.FloatField(), allow_null=True, help_text="Its 95 % interval.")


class TrainedModelFilters(filters.FilterSet):
    current = filters.BooleanFilter()

    class Meta:
        model = TrainedModel
        fields = ["assay", "assay__name", "dataset", "feature_set", "version", "recipe"]


class TrainedModelViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = promotion.marked_models()
    serializer_class = TrainedModelSerializer
    filterset_class = TrainedModelFilters
    permission = None

    @extend_schema(request=TrainingSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        return accepted(fitting.request_training(**validated(TrainingSerializer, request)))

    @extend_schema(request=StructuresSerializer, responses=PredictionSerializer(many=True))
    @action(detail=True, methods=["post"], permission=VIEW, pagination_class=None)
    def predict(self, request: Request, pk: Any) -> Response:
        """One answer for each compound or reaction, in order, with an 80 % interval. Nothing is registered."""
        model, given = self.get_object(), validated(StructuresSerializer, request)
        needed, *optional = LISTS[model.assay.kind]
        if given.keys() - optional != {needed}:
            raise Refusal(
                f"{model} predicts {model.assay.kind}: send a list `{needed}`, and nothing for the other kind."
            )
        listed = given.pop(needed)
        # A reaction brings its own conditions, and compounds share theirs.
        asked = [(one, given) if isinstance(one, str) else (one.pop("reaction"), one) for one in listed]
        found = predicting.predict_typed(model, asked)
        return Response([{name: value for name, value in asdict(one).items() if name != "box"} for one in found])

    @extend_schema(responses=CSV)
    @action(detail=True)
    def features(self, request: Request, pk: Any) -> HttpResponseBase:
        """The model's descriptors for each row of its dataset."""
        model = self.get_object()
        return csv_download(f"{model} features", *downloads.model_features(model))

    @extend_schema(responses=CSV)
    @action(detail=True)
    def folds(self, request: Request, pk: Any) -> HttpResponseBase:
        """Each row's fold in validation. A row without one only ever trains."""
        model = self.get_object()
        return csv_download(f"{model} folds", *downloads.folds(model))

    @extend_schema(responses=CSV)
    @action(detail=True)
    def predictions(self, request: Request, pk: Any) -> HttpResponseBase:
        """For each held-out row: `out_of_fold` with its 80 % interval, and `fitted`, from the model that saw it."""
        model = self.get_object()
        return csv_download(f"{model} predictions", *downloads.predictions(model))

    @extend_schema(responses=ZIP)
    @action(detail=True)
    def archive(self, request: Request, pk: Any) -> HttpResponseBase:
        """Its training data and validation, as an RO-Crate that anybody can verify."""
        model = self.get_object()
        return typed_download(str(model), "zip", exporting.of_model(model).zipped())

    @extend_schema(request=ComparisonSerializer, responses=GapSerializer)
    @action(detail=True, methods=["post"], permission=VIEW)
    def compare(self, request: Request, pk: Any) -> Response:
        """Over the results that both versions held out."""
        model = self.get_object()
        other = promotion.counterpart(model, validated(ComparisonSerializer, request).get("version"))
        return Response(GapSerializer(comparing.compare(model, other)).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="make-current", permission=TRAIN, takes_body=False)
    def make_current(self, request: Request, pk: Any) -> Response:
        promotion.make_current(model=self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="roll-back", permission=TRAIN, takes_body=False)
    def roll_back(self, request: Request, pk: Any) -> Response:
        """Answers with the version that is current afterwards."""
        earlier = promotion.roll_back(model=self.get_object())
        return Response(self.get_serializer(self.get_queryset().get(id=earlier.id)).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"], permission=TRAIN, takes_body=False)
    def rebuild(self, request: Request, pk: Any) -> Response:
        """Fits it again from its record. The job says how far the predictions differ."""
        return accepted(fitting.request_rebuild(model=self.get_object()))

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"], permission=TRAIN, takes_body=False)
    def refit(self, request: Request, pk: Any) -> Response:
        """Trains the successor of a version that no longer predicts, on the same dataset."""
        return accepted(fitting.request_refit(model=self.get_object()))

    @extend_schema(responses=HistoryEntrySerializer(many=True), filters=False)
    @action(detail=True, pagination_class=None)
    def history(self, request: Request, pk: Any) -> Response:
        """How the current model of its assay came to be, the latest event first."""
        return Response(HistoryEntrySerializer(promotion.history(self.get_object().assay), many=True).data)
