"""How slow work says where it stands. Science reports through this, and knows nothing of jobs."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    report: Callable[[float, str], None] = lambda fraction, step: None
    start: float = 0.0
    end: float = 1.0
    step: str = ""

    def __call__(self, fraction: float) -> None:
        self.report(self.start + fraction * (self.end - self.start), self.step)

    def part(self, start: float, end: float, step: str = "") -> "Progress":
        """A reporter whose 0 to 1 covers `start` to `end` of this one."""
        span = self.end - self.start
        part = Progress(self.report, self.start + start * span, self.start + end * span, step or self.step)
        part(0)
        return part


SILENT = Progress()
