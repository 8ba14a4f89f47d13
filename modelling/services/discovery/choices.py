"""What a person asks of a selection."""

import secrets
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Self

from core.errors import Refusal
from experiments.models import Assay
from modelling.science.acquisition.aims import Aim
from modelling.science.acquisition.strategies import DEFAULT_STRATEGY, STRATEGIES
from modelling.science.validation.scores import HIGHEST_IE
from modelling.services.discovery.screening import CatalogueFilters

MOST_ASSAYS = 12
# The concentrations that a selection may choose among, as shares of the usual one.
DILUTIONS = (1, 0.4, 0.1, 0.04)


@dataclass(frozen=True)
class SelectionChoices:
    strategy: str
    aim: Aim
    filters: CatalogueFilters
    count: int
    reserve: int
    seed: int
    # The ids of further assays in which the aim is to be met.
    also_for: list[int]
    choose_concentration: bool
    budget: float | None

    @classmethod
    def of(
        cls,
        strategy: str = DEFAULT_STRATEGY,
        aim: str = "inhibitors",
        target_ie: float | None = None,
        count: int = 20,
        reserve: int = 5,
        seed: int | None = None,
        also_for: Iterable[Assay | int] = (),
        choose_concentration: bool = False,
        budget: float | None = None,
        **filters: Any,
    ) -> Self:
        if (aim == "target") != (target_ie is not None):
            raise Refusal("The aim 'target' and a target IE go together: give both or neither.")
        others = sorted({one if isinstance(one, int) else one.id for one in also_for})
        if len(others) >= MOST_ASSAYS:
            raise Refusal(f"A selection can aim at {MOST_ASSAYS} assays at most.")
        if (others or choose_concentration) and not STRATEGIES[strategy].weighs_offers:
            raise Refusal(f"The strategy '{strategy}' is for one assay at its usual concentration: choose 'bayesian'.")
        seed = secrets.randbelow(10**6) if seed is None else seed
        given = CatalogueFilters(**{name: value for name, value in filters.items() if value is not None})
        return cls(
            strategy, Aim(aim, target_ie or 0), given, count, reserve, seed, others, choose_concentration, budget
        )

    def aim_in(self, assay: Assay) -> Aim:
        if assay.measures_efficiency and self.aim.target > HIGHEST_IE:
            raise Refusal("An efficiency above 100 % is impossible.")
        return replace(self.aim, sign=assay.sign, quantity=assay.quantity)

    def assays(self, first: Assay) -> list[Assay]:
        others = list(Assay.objects.filter(id__in=self.also_for).exclude(id=first.id))
        if self.aim.kind == "target" and any(one.quantity_label != first.quantity_label for one in others):
            raise Refusal("A target is a value of one quantity, and these assays measure several.")
        return [first, *others]

    @property
    def dilutions(self) -> tuple[float, ...]:
        return DILUTIONS if self.choose_concentration else DILUTIONS[:1]

    def options(self) -> dict[str, Any]:
        """What `of` takes."""
        own = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "filters"}
        target = self.aim.target if self.aim.kind == "target" else None
        return own | {"aim": self.aim.kind, "target_ie": target} | asdict(self.filters)
