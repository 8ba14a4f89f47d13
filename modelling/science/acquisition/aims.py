from dataclasses import dataclass

import numpy as np

AIMS = {
    "inhibitors": "inhibitors, or better values",
    "accelerators": "accelerators, or worse values",
    "target": "a target value",
}


@dataclass(frozen=True)
class Aim:
    kind: str = "inhibitors"
    target: float = 0.0
    # For an assay of another quantity than efficiency: its name, and −1 if lower is better.
    quantity: str = ""
    sign: int = 1

    @property
    def direction(self) -> int:
        return -self.sign if self.kind == "accelerators" else self.sign

    def utility(self, values: np.ndarray) -> np.ndarray:
        return -np.abs(values - self.target) if self.kind == "target" else self.direction * values

    def __str__(self) -> str:
        if self.kind == "target":
            return f"a {self.quantity} near {self.target:g}" if self.quantity else f"an IE near {self.target:g} %"
        return f"a {'high' if self.direction > 0 else 'low'} {self.quantity}" if self.quantity else self.kind


def unbeaten(utilities: np.ndarray) -> np.ndarray:
    """For rows of utilities: whether no other row is as good in every column and better in one (Pareto)."""
    return np.array([not ((utilities >= row).all(axis=1) & (utilities > row).any(axis=1)).any() for row in utilities])
