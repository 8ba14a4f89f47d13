from datetime import time

from django.db import models
from django_celery_beat.models import PeriodicTask

from core import audit
from experiments.models import Assay


@audit.tracked(creation=True, exclude=["task"])
class Schedule(models.Model):
    """When an assay's data is checked for changes, and who hears of the models that follow."""

    class Every(models.TextChoices):
        MINUTE = "minute"
        HOUR = "hour"
        DAY = "day"
        WEEK = "week", "Week, on Sunday"

    assay = models.OneToOneField(Assay, models.PROTECT, related_name="schedule")
    enabled = models.BooleanField(default=True)
    every = models.CharField(
        max_length=10, choices=Every, default=Every.DAY, help_text="Nothing is trained while the data is unchanged."
    )
    at = models.TimeField(default=time(2), help_text="In the server's time zone. Hourly checks take its minutes.")
    notify = models.TextField(blank=True, help_text="Email addresses that are told of each new model.")
    task = models.OneToOneField(PeriodicTask, models.CASCADE, editable=False, related_name="+")

    class Meta:
        ordering = ["assay__name"]

    def __str__(self) -> str:
        return f"Retraining of {self.assay}"

    @property
    def recipients(self) -> list[str]:
        return self.notify.replace(",", " ").replace(";", " ").split()
