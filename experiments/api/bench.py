from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

from django.db import transaction
from django.db.models import Prefetch, prefetch_related_objects
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core import events, files, locks
from core.api import bulk
from core.api.base import ServiceSerializer, Strict, validated
from core.api.forms import serializer_for
from core.api.imports import import_action
from core.errors import Refusal
from core.tables.columns import plain
from experiments.forms import AttachmentForm, ReopenForm
from experiments.models import Attachment, Experiment, Protocol, Run, RunComponent
from experiments.models.bench import CURVE, MOST_IN_OUTLINE
from experiments.services import bench, bench_sheet, evaluation, run_columns
from registry.models import Batch
from registry.services import lookup

SIGN_OFF = "experiments.sign_off_experiment"
ReopenSerializer = serializer_for(ReopenForm)
UploadSerializer = serializer_for(AttachmentForm, "AttachmentUpload")


class ContentsField(serializers.CharField):
    def get_attribute(self, run: Run) -> str:
        return run.batch.compound.code if run.batch else "reference"


class RunComponentSerializer(Strict, serializers.ModelSerializer):
    compound = ContentsField(required=False, help_text="Instead of `batch`: an id, name, CAS or SMILES.")

    class Meta:
        model = RunComponent
        fields = ["batch", "compound", "concentration_M", "grams_per_litre"]
        extra_kwargs = {"batch": {"required": False}}

    def validate(self, given: dict[str, Any]) -> RunComponent:
        text = given.pop("compound", "")
        if not (text or "batch" in given):
            raise Refusal("A further component needs a compound or a batch.")
        return RunComponent(**{**given, "batch": given.get("batch") or lookup.batch(text)})


class FlaskSerializer(ServiceSerializer):
    further_components = RunComponentSerializer(source="further", many=True, required=False, help_text="For a mixture.")
    compound = ContentsField(required=False, help_text="Instead of `batch`: an id, name, CAS, SMILES or `reference`.")
    volume_ml = serializers.FloatField(
        write_only=True, required=False, help_text="Instead of a curve: the volume at the protocol's time."
    )
    mass_to_weigh_g = serializers.SerializerMethodField()
    masses_to_weigh_g = serializers.SerializerMethodField(help_text="For each component.")
    efficiencies = serializers.SerializerMethodField(help_text="In %, by what was measured.")
    corrosion_rate_mm_per_y = serializers.FloatField(
        source="evaluation.corrosion_rate_mm_per_y", read_only=True, allow_null=True
    )
    volume_ml_per_g = serializers.FloatField(source="evaluation.volume_ml_per_g", read_only=True, allow_null=True)
    ie = serializers.FloatField(source="evaluation.ie", read_only=True, allow_null=True)
    readings = serializers.SerializerMethodField(
        help_text=f"Their number. Beyond {MOST_IN_OUTLINE:,}, a list gives null for the curve: read `runs/ID/`."
    )
    flags = serializers.ListField(source="evaluation.flags", child=serializers.CharField(), read_only=True)

    class Meta:
        model = Run
        exclude = ["experiment"]
        extra_kwargs = {name: {"allow_null": True} for name in CURVE}
        validators: list[Any] = []

    @cached_property
    def _batch(self) -> Callable[[str], Batch]:
        """Replicates name the same few compounds."""
        return cache(lookup.batch)

    def get_readings(self, run: Run) -> int:
        return run.stored_readings or len(run.times_h)

    def to_representation(self, run: Run) -> dict[str, Any]:
        return super().to_representation(run) | (dict.fromkeys(CURVE) if run.is_thinned else {})

    def to_internal_value(self, data: Any) -> Any:
        # A row of a list may be sent back whole.
        is_listed = isinstance(data, dict) and all(data.get(name, "") is None for name in CURVE)
        return super().to_internal_value({key: data[key] for key in data if key not in CURVE} if is_listed else data)

    def get_mass_to_weigh_g(self, run: Run) -> float | None:
        return next(iter(bench_sheet.masses_g(run)), None)

    def get_masses_to_weigh_g(self, run: Run) -> list[float]:
        return bench_sheet.masses_g(run)

    def get_efficiencies(self, run: Run) -> dict[str, float]:
        return {measure: ie for measure, (ie, _) in run.evaluation.efficiencies.items()}

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if any(given.get(name, "") is None for name in CURVE):
            raise Refusal("A curve needs both its times and its volumes.")
        text = given.pop("compound", None)
        if text and "batch" not in given:
            given["batch"] = None if plain(text) in run_columns.REFERENCE else self._batch(text)
        if "batch" not in given and self.instance is None:
            raise Refusal(f"Flask {given.get('flask')}: name its compound, or `reference`.")
        return given


def _as_curve(given: dict[str, Any], protocol: Protocol, evaluated_at_h: float | None = None) -> dict[str, Any]:
    if "volume_ml" in given:
        time_h = bench.reading_time_h(Run(evaluated_at_h=given.get("evaluated_at_h", evaluated_at_h)), protocol)
        given |= {"times_h": [time_h], "volumes_ml": [given.pop("volume_ml")]}
    return given


class RunSerializer(FlaskSerializer):
    save_with = staticmethod(bench.save_run)

    class Meta(FlaskSerializer.Meta):
        exclude: list[str] = []

    def store(self, run: Run, given: dict[str, Any]) -> Run:
        experiment = given.get("experiment") or run.experiment
        return super().store(run, _as_curve(given, experiment.assay.protocol, run.evaluated_at_h))


class RunViewSet(viewsets.ModelViewSet):
    queryset = Run.objects.select_related(
        "evaluation", "batch__compound", "experiment__assay__protocol", "experiment__signed_sheet"
    ).prefetch_related("components__batch__compound")
    serializer_class = RunSerializer
    filterset_fields = ["experiment", "experiment__assay", "batch__compound"]
    permission = None

    import_file = import_action("runs")

    def get_queryset(self) -> Any:
        runs: Any = super().get_queryset()
        return runs if self.detail else runs.outlined()

    @transaction.atomic
    def create_many(self, request: Request) -> Response:
        if not isinstance(request.data, list):
            return self.create(request)
        locks.alone()  # its rows may belong to several assays, in any order
        reader, by_experiment = RunSerializer(), defaultdict[Experiment, dict[str, Run]](dict)
        bulk.read_related_once(reader, request.data)
        taken = cache(
            lambda experiment: {flask.casefold() for flask in experiment.runs.values_list("flask", flat=True)}
        )

        def read(row: Any) -> Run:
            given = reader.run_validation(row)
            experiment = given["experiment"]
            if experiment.signed_off_at:
                raise Refusal(bench.locked_message(experiment))
            run = reader.drafted(Run(), _as_curve(given, experiment.assay.protocol))
            bench.complete(run, experiment.assay.protocol)
            label = run.flask.casefold()
            if label in taken(experiment) or by_experiment[experiment].setdefault(label, run) is not run:
                raise Refusal(f"Two flasks are labelled '{label}'.")
            return run

        runs = bulk.each(request.data, read)
        with events.gathered():
            for experiment, own in by_experiment.items():
                bench.save_experiment(experiment, list(own.values()))
        return bulk.created(self, runs)

    def perform_destroy(self, run: Run) -> None:
        bench.delete_run(run)


def _outlined_runs() -> Prefetch:
    runs = Run.objects.outlined().select_related("evaluation", "batch__compound")
    return Prefetch("runs", runs.prefetch_related("components__batch__compound"))


class ExperimentSerializer(ServiceSerializer):
    runs = FlaskSerializer(many=True, required=False, help_text="Flasks to add. Change one under `runs`.")
    reference_ml_per_g = serializers.FloatField(source="references.mean", read_only=True, allow_null=True)
    flags = serializers.SerializerMethodField()

    class Meta:
        model = Experiment
        fields = "__all__"
        extra_kwargs = {"name": {"required": False}}
        validators: list[Any] = []

    def get_flags(self, experiment: Experiment) -> list[str]:
        return evaluation.warnings(experiment)

    def to_representation(self, experiment: Experiment) -> dict[str, Any]:
        prefetch_related_objects([experiment], _outlined_runs())
        return super().to_representation(experiment)

    def store(self, experiment: Experiment, given: dict[str, Any]) -> Experiment:
        flasks = given.pop("runs", [])
        (assay := given.get("assay") or experiment.assay).require_efficiency()
        protocol = assay.protocol
        runs = [Run(**_as_curve(flask, protocol)) for flask in flasks]
        self.save_with = lambda experiment: bench.save_experiment(experiment, runs)
        return super().store(experiment, given)


class AttachmentSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="file.name")

    class Meta:
        model = Attachment
        fields = ["id", "experiment", "run", "name"]


class ExperimentViewSet(viewsets.ModelViewSet):
    queryset = Experiment.objects.select_related("references", "assay__protocol", "signed_sheet").prefetch_related(
        _outlined_runs()
    )
    serializer_class = ExperimentSerializer
    filterset_fields = ["assay", "name"]
    permission = None

    def perform_destroy(self, experiment: Experiment) -> None:
        bench.delete_experiment(experiment)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="sign-off", permission=SIGN_OFF, takes_body=False)
    def sign_off(self, request: Request, pk: Any) -> Response:
        bench.sign_off(experiment=self.get_object())
        return self.retrieve(request)

    @extend_schema(request=ReopenSerializer)
    @action(detail=True, methods=["post"], permission=SIGN_OFF)
    def reopen(self, request: Request, pk: Any) -> Response:
        bench.reopen(experiment=self.get_object(), **validated(ReopenSerializer, request))
        return self.retrieve(request)

    @extend_schema(request=UploadSerializer, responses={201: AttachmentSerializer})
    @action(detail=True, methods=["post"], parser_classes=[MultiPartParser], permission="experiments.change_experiment")
    def attach(self, request: Request, pk: Any) -> Response:
        attachment = bench.attach(experiment=self.get_object(), **validated(UploadSerializer, request))
        return Response(AttachmentSerializer(attachment).data, status.HTTP_201_CREATED)


class AttachmentViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = Attachment.objects.select_related("file").order_by("id")
    serializer_class = AttachmentSerializer
    filterset_fields = ["experiment", "run"]
    permission = "experiments.view_experiment"

    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    @action(detail=True)
    def content(self, request: Request, pk: Any) -> HttpResponseBase:
        return files.download(self.get_object().file)
