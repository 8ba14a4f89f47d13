"""Inhibition efficiency, for one flask and over replicates."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import log10, sqrt
from statistics import fmean


def efficiency(volume: float, reference: float) -> float:
    """IE = (V0 − V) / V0 · 100, in %."""
    return (reference - volume) / reference * 100


def power_db(ie: float) -> float | None:
    """10 · log10(V0 / V), which has no value from an IE of 100 on."""
    return 10 * log10(100 / (100 - ie)) if ie < 100 else None


@dataclass(frozen=True)
class Sample:
    mean: float
    sd: float | None
    n: int

    @classmethod
    def of(cls, values: Sequence[float]) -> "Sample":
        mean, n = fmean(values), len(values)
        return cls(mean, sqrt(sum((value - mean) ** 2 for value in values) / (n - 1)) if n > 1 else None, n)


@dataclass(frozen=True)
class Replicate:
    ie: float
    experiment: Hashable
    references: Sample


@dataclass(frozen=True)
class Average:
    ie: Sample
    standard_error: float | None
    power_db: float | None


def average(replicates: Sequence[Replicate]) -> Average:
    """SE² = s²/n + Σ over experiments (Σ(100 − IE) / n)² · (s0 / V0)² / n0.

    An error in an experiment's V0 moves all of its replicates together, so more replicates do not shrink it.
    """
    ie = Sample.of([replicate.ie for replicate in replicates])
    powers = [power for replicate in replicates if (power := power_db(replicate.ie)) is not None]
    shifts: defaultdict[Hashable, float] = defaultdict(float)
    for replicate in replicates:
        references = replicate.references
        relative_error = (references.sd or 0) / references.mean / sqrt(references.n)
        shifts[replicate.experiment] += (100 - replicate.ie) / ie.n * relative_error
    error = None if ie.sd is None else sqrt(ie.sd**2 / ie.n + sum(shift**2 for shift in shifts.values()))
    return Average(ie, error, fmean(powers) if len(powers) == ie.n else None)
