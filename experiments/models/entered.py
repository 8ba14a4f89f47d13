"""What flasks and results have in common."""

from collections.abc import Iterable
from typing import Any

from django.db import models
from django.db.models import Q

from core.constraints import Range, ranges
from experiments.models.assays import CONCENTRATION

AMOUNT_RANGES = {
    "concentration_M": CONCENTRATION,
    "grams_per_litre": Range("The concentration", 0, 2000, "g/L", above=True),
}
MOST_COMPONENTS = 6


class Dosed(models.Model):
    """An amount of one substance in a solution."""

    concentration_M = models.FloatField("concentration (mol/L)", null=True, blank=True)
    grams_per_litre = models.FloatField(
        "concentration (g/L)", null=True, blank=True, help_text="For a substance without a structure."
    )

    class Meta:
        abstract = True

    @property
    def amount(self) -> str:
        if self.grams_per_litre is not None:
            return f"{self.grams_per_litre:g} g/L"
        return "an unknown concentration" if self.concentration_M is None else f"{self.concentration_M:g} M"


def amount_constraints(model: str) -> list[models.BaseConstraint]:
    one_unit = Q(concentration_M=None) | Q(grams_per_litre=None)
    return [*ranges(model, AMOUNT_RANGES), models.CheckConstraint(condition=one_unit, name=f"{model}_has_one_unit")]


class Entered(Dosed):
    """A flask or a result. It holds the first component of its solution itself, and any others as `components`."""

    extra = models.JSONField("other columns", default=dict, db_default={}, editable=False)
    defaults = models.JSONField(
        default=dict, db_default={}, editable=False, help_text="The fields that were not given, with the values taken."
    )
    salt_M = models.FloatField("salt (mol/L)", null=True, blank=True, help_text="If it is not the protocol's.")

    # Further components that are to replace the stored ones.
    new_components: list[Any] | None = None

    class Meta:
        abstract = True

    @property
    def may_have_components(self) -> bool:
        """False saves a query."""
        return True

    @property
    def further(self) -> list[Any]:
        """The components after the first."""
        if self.new_components is not None or self.pk is None or not self.may_have_components:
            return self.new_components or []
        return list(self.components.all())  # type: ignore[attr-defined]

    @further.setter
    def further(self, components: list[Any]) -> None:
        def held(parts: list[Any]) -> list[Any]:
            return [(one.solute, getattr(one, "batch_id", None), one.amount) for one in parts]

        if held(components) != held(self.further):
            self.new_components = components

    def fill(self, field: str, default: float | None) -> None:
        """Takes the default if the field is empty. A value that has since been changed is no default any more."""
        if getattr(self, field) is None and default is not None:
            setattr(self, field, default)
            self.defaults = self.defaults | {field: default}
        elif self.defaults.get(field) != getattr(self, field):
            self.mark_given(field)

    def mark_given(self, field: str) -> None:
        self.defaults = {name: value for name, value in self.defaults.items() if name != field}

    def shown(self, field: str) -> str:
        return f"{getattr(self, field):g}" + (" (default)" if field in self.defaults else "")

    @property
    def amounts(self) -> str:
        """Of all components, such as `0.05 M + 2 g/L`."""
        first = self.amount + (" (default)" if "concentration_M" in self.defaults else "")
        return " + ".join([first, *(one.amount for one in self.further)])


def solution_key(components: Iterable[tuple[int, str, Dosed]]) -> tuple[tuple[int, str, float, float], ...]:
    """Equal for replicates, in whichever order they name their components: each a compound, salt and amount."""
    return tuple(
        sorted(
            (compound, salt, one.concentration_M or 0, one.grams_per_litre or 0) for compound, salt, one in components
        )
    )
