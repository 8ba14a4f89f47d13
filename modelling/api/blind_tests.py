from collections.abc import Sequence
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.base import Strict, validated
from core.api.forms import serializer_for
from core.api.imports import CSV, ZIP, import_action
from core.api.jobs import JobSerializer, accepted
from core.downloads import csv_download, typed_download
from core.errors import Refusal
from experiments.models import Assay
from modelling.api.versions import row_of
from modelling.blind_forms import (
    CancelForm,
    CandidateForm,
    CandidatesForm,
    DropForm,
    QuestionForm,
    RivalForm,
    SetUpForm,
)
from modelling.models import BlindTest, Candidate, SealedPrediction
from modelling.services.archives import exporting
from modelling.services.blind_tests import lifecycle, manifests, ordering, sealing, user_predictions
from modelling.services.blind_tests.user_predictions import UserPrediction
from modelling.services.discovery import candidates
from registry.chemistry.hazards import Hazards
from registry.models import Batch, Compound
from registry.services import lookup

PROPOSE, CHANGE, SEAL = "modelling.add_blindtest", "modelling.change_blindtest", "modelling.add_sealedprediction"
NAMED_BY = "Its id, name, CAS number or SMILES."

ProposalSerializer = serializer_for(CandidatesForm, "Proposal", assay=row_of(Assay))
DropSerializer, SetUpSerializer, RivalSerializer = map(serializer_for, (DropForm, SetUpForm, RivalForm))
UnmarkSerializer, CancelSerializer = serializer_for(CandidateForm, "Unmark"), serializer_for(CancelForm)


class AdditionSerializer(Strict):
    compounds = serializers.ListField(child=serializers.CharField(help_text=NAMED_BY), max_length=sealing.MOST_BY_HAND)


class HandPickedSerializer(AdditionSerializer, serializer_for(QuestionForm)):  # type: ignore[misc]
    assay = row_of(Assay)


class UserPredictionSerializer(Strict):
    compound = serializers.CharField(help_text=NAMED_BY)
    prediction = serializers.FloatField()
    low = serializers.FloatField(default=None, allow_null=True, help_text="Of the 80 % interval.")
    high = serializers.FloatField(default=None, allow_null=True)


class UserPredictionsSerializer(Strict):
    predictor = serializers.CharField(max_length=100, help_text="A name for your method.")
    predictions = serializers.ListField(child=UserPredictionSerializer(), allow_empty=False, max_length=10_000)


class SealedPredictionSerializer(serializers.ModelSerializer):
    class Meta:
        model = SealedPrediction
        exclude = ["id", "candidate"]


class CandidateSerializer(serializers.ModelSerializer):
    code = serializers.CharField(source="compound.code")
    name = serializers.CharField(source="compound.name")
    prediction = SealedPredictionSerializer()
    hazards = serializers.SerializerMethodField(help_text="As its sources state them, or 'no data'.")

    class Meta:
        model = Candidate
        exclude = ["blind_test"]

    def get_hazards(self, candidate: Candidate) -> str:
        compound = candidate.compound
        return str(Hazards.of((batch.extra for batch in compound.batches.all()), compound.smiles))


class BlindTestSerializer(serializers.ModelSerializer):
    candidates = CandidateSerializer(many=True, source="chosen")
    reserve = CandidateSerializer(many=True, source="in_reserve")
    digest = serializers.SerializerMethodField(help_text="The SHA-256 of its latest manifest.")

    class Meta:
        model = BlindTest
        fields = "__all__"

    def get_digest(self, test: BlindTest) -> str | None:
        return test.manifests.values_list("digest", flat=True).last()


def _compounds(texts: Sequence[str]) -> list[Compound | Batch]:
    return list(map(lookup.as_named, texts))


def _guess(number: int, row: dict[str, Any]) -> tuple[Compound, UserPrediction]:
    try:
        return lookup.compound(row["compound"]), UserPrediction(row["prediction"], row["low"], row["high"])
    except Refusal as refusal:
        raise Refusal(f"Row {number}: {refusal}") from None


class BlindTestViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = BlindTest.objects.prefetch_related("candidates__compound__batches", "candidates__predictions")
    serializer_class = BlindTestSerializer
    permission = None
    import_file = import_action("predictions")

    @extend_schema(request=ProposalSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Chooses candidates from a catalogue, and seals a model's predictions."""
        return accepted(candidates.request_blind_test(**validated(ProposalSerializer, request)))

    @extend_schema(request=HandPickedSerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"], url_path="by-hand", permission=PROPOSE)
    def by_hand(self, request: Request) -> Response:
        """Starts a blind test with compounds of your own choice."""
        given = validated(HandPickedSerializer, request)
        return accepted(sealing.request_by_hand(compounds=_compounds(given.pop("compounds")), **given))

    @extend_schema(request=AdditionSerializer, responses={202: JobSerializer})
    @action(detail=True, methods=["post"], permission=PROPOSE)
    def add(self, request: Request, pk: Any) -> Response:
        test, compounds = self.get_object(), _compounds(validated(AdditionSerializer, request)["compounds"])
        return accepted(sealing.request_by_hand(assay=test.assay, compounds=compounds, test=test))

    @extend_schema(request=DropSerializer)
    @action(detail=True, methods=["post"], permission=CHANGE)
    def drop(self, request: Request, pk: Any) -> Response:
        test, given = self.get_object(), validated(DropSerializer, request)
        lifecycle.drop(test=test, compound=lookup.compound(given.pop("compound")), **given)
        return self.retrieve(request)

    @extend_schema(request=UnmarkSerializer)
    @action(detail=True, methods=["post"], url_path="unmark-insoluble", permission=CHANGE)
    def unmark_insoluble(self, request: Request, pk: Any) -> Response:
        """Lets blind tests take a candidate again that was dropped as insoluble."""
        compound = lookup.compound(validated(UnmarkSerializer, request)["compound"])
        lifecycle.unmark_insoluble(test=self.get_object(), compound=compound)
        return self.retrieve(request)

    @extend_schema(request=CancelSerializer)
    @action(detail=True, methods=["post"], permission=PROPOSE)
    def cancel(self, request: Request, pk: Any) -> Response:
        """The test stays on record with the reason, and its unmeasured compounds are free again."""
        lifecycle.cancel(test=self.get_object(), **validated(CancelSerializer, request))
        return self.retrieve(request)

    @extend_schema(request=UserPredictionsSerializer)
    @action(detail=True, methods=["post"], permission=SEAL)
    def seal(self, request: Request, pk: Any) -> Response:
        """Seals your own predictions, one for each unmeasured candidate. They are scored beside Eudio's."""
        test, given = self.get_object(), validated(UserPredictionsSerializer, request)
        guesses = [_guess(number, row) for number, row in enumerate(given["predictions"], 1)]
        user_predictions.seal_user_predictions(test=test, predictor=given["predictor"], predictions=guesses)
        return self.retrieve(request)

    @extend_schema(request=RivalSerializer, responses={202: JobSerializer})
    @action(detail=True, methods=["post"], url_path="seal-model", permission=SEAL)
    def seal_model(self, request: Request, pk: Any) -> Response:
        """Seals the predictions of another of the assay's models too."""
        return accepted(sealing.request_rival(test=self.get_object(), **validated(RivalSerializer, request)))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="mark-ordered", permission=CHANGE, takes_body=False)
    def mark_ordered(self, request: Request, pk: Any) -> Response:
        ordering.mark_ordered(test=self.get_object())
        return self.retrieve(request)

    @extend_schema(request=SetUpSerializer)
    @action(detail=True, methods=["post"], url_path="set-up", permission="experiments.add_experiment")
    def set_up(self, request: Request, pk: Any) -> Response:
        """Makes experiments with empty flasks. Each candidate then names its `experiment`."""
        ordering.set_up_experiments(test=self.get_object(), **validated(SetUpSerializer, request))
        return self.retrieve(request)

    @extend_schema(responses=CSV)
    @action(detail=True)
    def csv(self, request: Request, pk: Any) -> HttpResponseBase:
        """The candidates, the reserve included, with the predictions of the test's own model."""
        test = self.get_object()
        return csv_download(str(test), *lifecycle.table(test))

    @extend_schema(responses=CSV)
    @action(detail=True)
    def predictions(self, request: Request, pk: Any) -> HttpResponseBase:
        """Every predictor's."""
        test = self.get_object()
        return csv_download(f"{test} predictions", lifecycle.PREDICTIONS_HEADER, lifecycle.predictions_table(test))

    @extend_schema(responses=CSV)
    @action(detail=True, url_path="order-list")
    def order_list(self, request: Request, pk: Any) -> HttpResponseBase:
        test = self.get_object()
        return csv_download(f"{test} order list", ordering.HEADER, ordering.order_list(test))

    @extend_schema(responses=dict)
    @action(detail=True)
    def manifest(self, request: Request, pk: Any) -> HttpResponseBase:
        """The latest, to deposit before measuring. The test's `digest` is the SHA-256 of these very bytes."""
        test = self.get_object()
        return typed_download(f"{test} manifest", "json", [manifests.of(test)[-1].content.encode()])

    @extend_schema(responses=ZIP)
    @action(detail=True)
    def archive(self, request: Request, pk: Any) -> HttpResponseBase:
        """Of a scored test: an RO-Crate that anybody can verify."""
        test = self.get_object()
        return typed_download(str(test), "zip", exporting.of_blind_test(test).zipped())
