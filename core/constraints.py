"""Rules that the database enforces and that forms can explain."""

from dataclasses import dataclass

import pgtrigger
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Lower

from core.errors import Refusal


@dataclass(frozen=True)
class Range:
    what: str
    low: float
    high: float
    unit: str = ""
    # Whether `low` itself is ruled out.
    above: bool = False

    @property
    def rule(self) -> str:
        span = f"above {self.low:g} and at most" if self.above else f"from {self.low:g} to"
        return f"{self.what} must be {span} {self.high:g} {self.unit}".strip()

    def check(self, value: float | None) -> None:
        if value is not None and (not self.low <= value <= self.high or (self.above and value == self.low)):
            raise Refusal(f"{self.rule}, not {value:g}.")

    def validate(self, value: float) -> None:
        """For a form's field."""
        try:
            self.check(value)
        except Refusal as refusal:
            raise ValidationError(str(refusal)) from None

    def constraint(self, model: str, field: str) -> models.CheckConstraint:
        """It keeps out NaN too, which PostgreSQL sorts above every number."""
        return models.CheckConstraint(
            condition=models.Q(**{f"{field}__{'gt' if self.above else 'gte'}": self.low, f"{field}__lte": self.high}),
            name=f"{model}_{field.lower()}_range",
            violation_error_message=f"{self.rule}.",
        )


def ranges(model: str, by_field: dict[str, Range]) -> list[models.BaseConstraint]:
    return [allowed.constraint(model, field) for field, allowed in by_field.items()]


def unique_name(model: str) -> models.UniqueConstraint:
    return models.UniqueConstraint(
        Lower("name"), name=f"one_{model}_per_name", violation_error_message="That name is taken."
    )


def frozen() -> pgtrigger.Trigger:
    return pgtrigger.Protect(name="frozen", operation=pgtrigger.Update | pgtrigger.Delete)
