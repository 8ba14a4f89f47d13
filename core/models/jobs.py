from django.conf import settings
from django.contrib.contenttypes.fields import GenericForeignKey
from django.contrib.contenttypes.models import ContentType
from django.db import models


class Job(models.Model):
    """A piece of background work. This row is the truth; the broker only carries its id."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=50)
    title = models.TextField()
    parameters = models.JSONField(default=dict)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="children")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    message = models.TextField(blank=True, help_text="The current step, the outcome, or why it failed.")
    log = models.TextField(blank=True)
    result_type = models.ForeignKey(ContentType, models.PROTECT, null=True)
    result_id = models.BigIntegerField(null=True)
    result = GenericForeignKey("result_type", "result_id")
    attempts = models.PositiveSmallIntegerField(default=0)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    sent_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(
                fields=["sent_at"], name="unfinished_jobs", condition=models.Q(state__in=["queued", "running"])
            )
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def finished(self) -> bool:
        return self.state not in self.UNFINISHED


class JobArrays(models.Model):
    """Arrays on their way between a job and its children, which may run on other machines."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="+")
    content = models.BinaryField()

    class Meta:
        db_table = "core_parcel"
        default_permissions = ()

    def __str__(self) -> str:
        return f"Arrays of job {self.job_id}"


class Heartbeat(models.Model):
    """When a machine's worker, or its scheduler, last showed that it is alive."""

    pk = models.CompositePrimaryKey("service", "machine")
    service = models.CharField(max_length=20)
    machine = models.TextField()
    seen_at = models.DateTimeField()

    class Meta:
        db_table = "core_pulse"

    def __str__(self) -> str:
        return f"{self.service} on {self.machine}"
