from datetime import time
from pathlib import PurePosixPath

from django.core.validators import MinValueValidator
from django.db import models
from django_celery_beat.models import PeriodicTask


class Backup(models.Model):
    """A file that this database was backed up to. Eudio deletes no file that it has no row for."""

    class Reason(models.TextChoices):
        SCHEDULED = "scheduled"
        REQUESTED = "requested"
        UPGRADE = "upgrade", "Before an upgrade"

    reason = models.CharField(max_length=10, choices=Reason)
    machine = models.TextField()
    path = models.TextField()
    size_bytes = models.BigIntegerField()
    made_at = models.DateTimeField()

    class Meta:
        ordering = ["-made_at"]

    def __str__(self) -> str:
        return PurePosixPath(self.path).name


class BackupSchedule(models.Model):
    """When backups are made and how long they are kept. There is one row."""

    class Every(models.TextChoices):
        HOUR = "hour"
        DAY = "day"
        WEEK = "week", "Week, on Sunday"

    enabled = models.BooleanField(default=True)
    every = models.CharField(max_length=10, choices=Every, default=Every.DAY)
    at = models.TimeField(default=time(3), help_text="In the server's time zone. Hourly backups take its minutes.")
    keep_latest = models.PositiveSmallIntegerField(
        default=14, validators=[MinValueValidator(1)], help_text="This many of the latest scheduled backups are kept."
    )
    keep_months = models.PositiveSmallIntegerField(
        default=12, help_text="So is the first of each month, for this many months."
    )
    task = models.OneToOneField(PeriodicTask, models.CASCADE, editable=False, related_name="+")

    class Meta:
        default_permissions = ()
        constraints = [models.CheckConstraint(condition=models.Q(id=1, keep_latest__gte=1), name="one_backup_schedule")]

    def __str__(self) -> str:
        return "Backup schedule"
