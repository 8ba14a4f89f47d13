from django.db import models

from core.models.jobs import Job


class StoredFile(models.Model):
    """A file kept in the database, so that workers need no shared folder and a dump is a whole backup."""

    name = models.TextField()
    size = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class FileChunk(models.Model):
    file = models.ForeignKey(StoredFile, models.CASCADE, related_name="chunks")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Part of {self.file}"


class Import(models.Model):
    kind = models.CharField(max_length=30)
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    options = models.JSONField(default=dict)
    columns = models.JSONField(default=dict, help_text="The user's own choices: which heading holds which column.")
    partial = models.BooleanField(default=False, help_text="Load the good rows even if others are bad.")
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    counts = models.JSONField(default=dict, help_text="The number of rows for each status.")
    loaded = models.BooleanField(default=False)
    report = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    rejects = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.file.name
