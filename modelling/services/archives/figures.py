"""An archive's figures, as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from django.template.loader import render_to_string

# Of the plotting area, in pixels.
LEFT, TOP, SIDE = 70, 40, 380


@dataclass(frozen=True)
class Scored:
    name: str
    measured: float
    prediction: float
    low: float | None = None
    high: float | None = None


def _ticks(values: Sequence[float]) -> list[float]:
    """Round numbers that span the values."""
    span = (max(values) - min(values)) or 1
    step = next(one for factor in (1, 2, 5, 10) if (one := factor * 10 ** floor(log10(span / 6))) >= span / 6)
    first = floor(min(values) / step)
    return [step * count for count in range(first, max(ceil(max(values) / step), first + 1) + 1)]


def _plot(
    title: str,
    labels: tuple[str, str],
    ticks: Sequence[float],
    points: Sequence[Sequence[float | None]],
    **more: object,
) -> str:
    """A point is its place across, from 0 to 1, its value, and the ends of its bar."""

    def y(value: float | None) -> str:
        return "" if value is None else f"{TOP + SIDE * (ticks[-1] - value) / (ticks[-1] - ticks[0]):.1f}"

    context = {
        "title": title,
        "labels": labels,
        "ticks": [
            (f"{one + 0.0:g}".replace("-", "−"), f"{LEFT + SIDE * at / (len(ticks) - 1):.1f}", y(one))
            for at, one in enumerate(ticks)
        ],
        "points": [(f"{LEFT + SIDE * (across or 0):.1f}", *map(y, values)) for across, *values in points],
    }
    return render_to_string("modelling/figure.svg", context | more)


def parity(title: str, quantity: str, rows: Sequence[Scored]) -> str:
    ticks = _ticks(
        [value for one in rows for value in (one.measured, one.prediction, one.low, one.high) if value is not None]
    )
    points = [((one.measured - ticks[0]) / (ticks[-1] - ticks[0]), one.prediction, one.low, one.high) for one in rows]
    return _plot(title, (f"Measured {quantity}", f"Predicted {quantity}"), ticks, points, diagonal=True)


def ranking(title: str, quantity: str, values: Sequence[tuple[float, float | None]]) -> str:
    """Each value comes with its standard deviation, if it has one."""
    bars = [(value, sd and value - sd, sd and value + sd) for value, sd in sorted(values, key=lambda one: -one[0])]
    ticks = _ticks([end for bar in bars for end in bar if end is not None])
    points = [((at + 0.5) / len(bars), value, low or None, high or None) for at, (value, low, high) in enumerate(bars)]
    return _plot(title, ("Results, the highest first", quantity), ticks, points)
