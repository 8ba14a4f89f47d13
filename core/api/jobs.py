from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core import jobs
from core.models import Job


class JobSerializer(serializers.ModelSerializer):
    result_type = serializers.CharField(source="result_type.model", allow_null=True)

    class Meta:
        model = Job
        fields = [
            "id", "kind", "title", "state", "progress", "message", "log", "result_type", "result_id",
            "attempts", "created_at", "started_at", "finished_at",
        ]  # fmt: skip


def accepted(job: Job) -> Response:
    return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)


class JobViewSet(viewsets.ReadOnlyModelViewSet):
    """Poll a job until its state is `done`, `failed` or `cancelled`. `result_id` then names what it made."""

    queryset = Job.objects.select_related("result_type")
    serializer_class = JobSerializer
    filterset_fields = ["state", "kind"]
    permission = None

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], permission="core.change_job")
    def cancel(self, request: Request, pk: Any) -> Response:
        jobs.cancel(job=self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], permission="core.change_job")
    def retry(self, request: Request, pk: Any) -> Response:
        jobs.retry(job=self.get_object())
        return self.retrieve(request)
