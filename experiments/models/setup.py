"""What an assay's results were measured on, and how."""

from dataclasses import dataclass, replace
from typing import Self

from core.tables.columns import plain
from experiments.efficiency.conditions import Conditions
from experiments.models.assays import Assay


@dataclass(frozen=True)
class Setup:
    """A copy of the parts of a material and a protocol that give a result its meaning."""

    material_id: int
    material: str
    metal: str
    alloy: str
    chip_batch: str
    method: str
    medium: str
    volume_ml: float
    ph: float | None
    duration_h: float | None
    temperature_c: float | None = None
    salt_M: float | None = None

    @classmethod
    def of(cls, assay: Assay) -> Self:
        """As they are stored now, whatever `assay` remembers."""
        stored = Assay.objects.select_related("material", "protocol").get(id=assay.id)
        material, protocol = stored.material, stored.protocol
        return cls(
            *(material.id, material.name, material.metal, material.alloy, material.chip_batch),
            *(protocol.method, protocol.medium, protocol.volume_ml, protocol.ph, protocol.duration_h),
            *(protocol.temperature_c, protocol.salt_M),
        )

    @property
    def conditions(self) -> Conditions:
        return Conditions(self.ph, self.temperature_c, self.duration_h, self.salt_M)

    def under(self, other: Conditions) -> Self:
        return replace(
            self, ph=other.ph, temperature_c=other.temperature_c, duration_h=other.time_h, salt_M=other.salt_M
        )

    def __str__(self) -> str:
        medium = f"in {self.volume_ml:g} mL of {self.medium}" if self.medium else ""
        return ", ".join(
            filter(None, [f"{self.method or 'Measured'} on {self.material}", medium, str(self.conditions)])
        )

    def changes_to(self, later: "Setup") -> list[str]:
        """Such as `pH 10 instead of 7`. Another spelling is no change, and nor is filling in what was left empty."""
        changes = []
        if later.material_id != self.material_id:
            changes.append(f"{later.material} instead of {self.material}")
        for name in ("metal", "alloy", "chip_batch", "method", "medium"):
            old, new = getattr(self, name), getattr(later, name)
            if old and _spelling(old) != _spelling(new):
                changes.append(f"the {name.replace('_', ' ')} '{new}' instead of '{old}'")
        if later.volume_ml != self.volume_ml:
            changes.append(f"{later.volume_ml:g} mL instead of {self.volume_ml:g} mL")
        for name, old in self.conditions.given.items():
            if later.conditions.given.get(name, old) != old:
                changes.append(f"{later.conditions.only([name])} instead of {self.conditions.only([name])}")
        return changes


def _spelling(text: str) -> str:
    """Without case, spaces and punctuation, but with decimal marks: 3.5 % is not 35 %."""
    return plain(text.replace(",", "point").replace(".", "point"))
