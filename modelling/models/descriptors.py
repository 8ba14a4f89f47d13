from django.contrib.postgres.fields import ArrayField
from django.db import models

from core.constraints import frozen, unique_name
from registry.models import Compound


class Computed(models.Model):
    """A geometry or a family of descriptors, for one structure under one version of the method."""

    key = models.UUIDField(primary_key=True, help_text="A hash of the structure, the method and its version.")
    method = models.CharField(max_length=50)
    content = models.BinaryField(help_text="A molblock, or little-endian doubles.")
    failure = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.method} {self.key}"


class SuppliedGeometry(models.Model):
    """Stands in for the xTB geometry, for as long as the compound has this structure."""

    compound = models.OneToOneField(Compound, models.CASCADE, primary_key=True, related_name="supplied_geometry")
    smiles = models.TextField()
    molblock = models.TextField()
    file_name = models.TextField()

    class Meta:
        verbose_name_plural = "supplied geometries"

    def __str__(self) -> str:
        return f"Geometry of {self.compound}"


class DescriptorTable(models.Model):
    """Descriptors that were computed elsewhere. Compounds can be added to it, but no value can change."""

    name = models.CharField(max_length=100)
    columns = ArrayField(models.TextField())

    class Meta:
        ordering = ["name"]
        constraints = [unique_name("table")]
        triggers = [frozen()]

    def __str__(self) -> str:
        return self.name


class ImportedValues(models.Model):
    table = models.ForeignKey(DescriptorTable, models.PROTECT, related_name="rows", db_index=False)
    compound = models.ForeignKey(Compound, models.PROTECT, related_name="+")
    content = models.BinaryField(help_text="Little-endian doubles, NaN where missing.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["table", "compound"], name="one_row_per_compound")]
        triggers = [frozen()]

    def __str__(self) -> str:
        return f"{self.compound} in {self.table}"
