from dataclasses import asdict

from django.db import models

from core.models.jobs import Job
from core.tables.choices import Choices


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
    choices = models.JSONField(default=dict, help_text="Their other choices: sheets, header row, units and so on.")
    headings = models.JSONField(default=list, help_text="Of a file that loaded. Its choices are remembered for these.")
    partial = models.BooleanField(default=False, help_text="Load the good rows even if others are bad.")
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    counts = models.JSONField(default=dict, help_text="The number of rows for each status.")
    loaded = models.BooleanField(default=False)
    report = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    rejects = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    made = models.JSONField(default=dict, help_text="The ids of the rows that it made, as core.made notes them.")
    recorded = models.BooleanField(default=True, help_text="Whether `made` is complete.")
    created_at = models.DateTimeField(auto_now_add=True)
    undone_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.file.name

    @property
    def chosen(self) -> Choices:
        return Choices(columns=self.columns, **self.choices)

    @chosen.setter
    def chosen(self, choices: Choices) -> None:
        given = {name: value for name, value in asdict(choices).items() if value or name == "header_row"}
        self.columns = dict(given.pop("columns", {}))
        self.choices = {name: value for name, value in given.items() if value is not None}

    @property
    def may_start(self) -> bool:
        return bool(self.undone_at) or not (self.loaded or (self.job and not self.job.finished))
