"""What an assay's results were measured on, and how."""

from dataclasses import dataclass
from typing import Self

from core.tables.columns import plain
from experiments.models.assays import Assay


@dataclass(frozen=True)
class Conditions:
    """A copy of the parts of a material and a protocol that give a result its meaning."""

    material_id: int
    material: str
    metal: str
    alloy: str
    chip_batch: str
    method: str
    medium: str
    volume_ml: float
    ph: float
    duration_h: float

    @classmethod
    def of(cls, assay: Assay) -> Self:
        """As they are stored now, whatever `assay` remembers."""
        stored = Assay.objects.select_related("material", "protocol").get(id=assay.id)
        material, protocol = stored.material, stored.protocol
        return cls(
            *(material.id, material.name, material.metal, material.alloy, material.chip_batch),
            *(protocol.method, protocol.medium, protocol.volume_ml, protocol.ph, protocol.duration_h),
        )

    def __str__(self) -> str:
        return (
            f"{self.method} on {self.material}, in {self.volume_ml:g} mL of {self.medium} "
            f"at pH {self.ph:g} for {self.duration_h:g} h"
        )

    def changes_to(self, later: "Conditions") -> list[str]:
        """Such as `pH 10 instead of 7`. Another spelling is no change, and nor is filling in what was left empty."""
        changes = []
        if later.material_id != self.material_id:
            changes.append(f"{later.material} instead of {self.material}")
        for name in ("metal", "alloy", "chip_batch", "method", "medium"):
            old, new = getattr(self, name), getattr(later, name)
            if old and _spelling(old) != _spelling(new):
                changes.append(f"the {name.replace('_', ' ')} '{new}' instead of '{old}'")
        for name, form in (("volume_ml", "{:g} mL"), ("ph", "pH {:g}"), ("duration_h", "{:g} h")):
            old, new = getattr(self, name), getattr(later, name)
            if old != new:
                changes.append(f"{form.format(new)} instead of {form.format(old)}")
        return changes


def _spelling(text: str) -> str:
    """Without case, spaces and punctuation, but with decimal marks: 3.5 % is not 35 %."""
    return plain(text.replace(",", "point").replace(".", "point"))
