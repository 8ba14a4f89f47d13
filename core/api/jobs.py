from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core import jobs, rights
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

    queryset = Job.objects.all()
    serializer_class = JobSerializer
    filterset_fields = ["state", "kind"]
    permission = "core.view_job"

    def get_queryset(self) -> Any:
        return rights.visible_jobs(self.request.user).select_related("result_type")

    def _controlled(self) -> Job:
        job = self.get_object()
        if not rights.may_control(self.request.user, job):
            raise exceptions.PermissionDenied("Only those who may start this job may cancel it or run it again.")
        return job

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], takes_body=False)
    def cancel(self, request: Request, pk: Any) -> Response:
        jobs.cancel(job=self._controlled())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], takes_body=False)
    def retry(self, request: Request, pk: Any) -> Response:
        jobs.retry(job=self._controlled())
        return self.retrieve(request)
