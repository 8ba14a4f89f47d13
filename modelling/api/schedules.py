from rest_framework import viewsets

from core.api.base import ServiceSerializer
from modelling.models import Schedule
from modelling.services.training import schedules


class ScheduleSerializer(ServiceSerializer):
    save_with = staticmethod(schedules.save_schedule)

    class Meta:
        model = Schedule
        exclude = ["task"]


class ScheduleViewSet(viewsets.ModelViewSet):
    """When each assay is retrained. An assay gets a daily schedule with its first model."""

    queryset = Schedule.objects.all()
    serializer_class = ScheduleSerializer
    filterset_fields = ["assay"]

    def perform_destroy(self, instance: Schedule) -> None:
        schedules.delete_schedule(instance)
