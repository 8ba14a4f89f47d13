"""Signs that something went wrong at the bench. They only flag: a person decides what to exclude."""

from collections.abc import Sequence
from itertools import accumulate
from math import sqrt
from statistics import median

from experiments.efficiency.volumes import volume_at

WHOLE_YIELD_ML_PER_G = 990
READING_ERROR_ML = 1.0


def falls(volumes_ml: Sequence[float]) -> bool:
    """Drops below an earlier reading by more than 1 mL and 2 %."""
    highest = accumulate(volumes_ml, max)
    return any(top - now > max(READING_ERROR_ML, 0.02 * top) for top, now in zip(highest, volumes_ml, strict=True))


def stalls(times_h: Sequence[float], volumes_ml: Sequence[float], duration_h: float) -> bool:
    """Gave 10 mL or more, but under 1 % of it in the last third of the protocol's time."""
    end = min(duration_h, times_h[-1]) if times_h else 0
    before, last = volume_at(times_h, volumes_ml, end * 2 / 3), volume_at(times_h, volumes_ml, end)
    return before is not None and last is not None and last >= 10 * READING_ERROR_ML and last - before < 0.01 * last


def near_whole_yield(volume_ml_per_g: float) -> bool:
    return volume_ml_per_g >= 0.9 * WHOLE_YIELD_ML_PER_G


def outliers(volumes: Sequence[float], reference: float | None) -> list[bool]:
    """Further from the median than 5 median absolute deviations and than 15 % of it, or of V0 if that is larger."""
    if len(volumes) < 3:
        return [False] * len(volumes)
    middle = median(volumes)
    limit = max(5 * median(abs(volume - middle) for volume in volumes), 0.15 * max(middle, reference or 0))
    return [abs(volume - middle) > limit for volume in volumes]


def control_limits(levels: Sequence[float]) -> list[tuple[float, float] | None]:
    """For each reference level, the mean ± 3 SD (at least ± 10 %) of the earlier ones that kept within theirs."""
    limits: list[tuple[float, float] | None] = []
    count, mean, squares = 0, 0.0, 0.0
    for level in levels:
        width = max(3 * sqrt(squares / (count - 1)), 0.1 * mean) if count >= 3 else None
        limits.append(None if width is None else (mean - width, mean + width))
        if width is None or abs(level - mean) <= width:
            count += 1
            step = level - mean
            mean += step / count
            squares += step * (level - mean)
    return limits
