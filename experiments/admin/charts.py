from collections.abc import Sequence
from itertools import cycle
from typing import Any

from django.utils.safestring import SafeString
from django.utils.text import Truncator

from core.admin.figures import ACCELERATOR, INHIBITOR, NEUTRAL, colour, figure, label
from experiments.efficiency.volumes import per_gram
from experiments.models import ReferenceLevel, Result, Run

COLOURS = (INHIBITOR, ACCELERATOR, "#e08a1e", "#3b82f6", "#e0527a", "#84a51b", "#a16240", "#22b8cf")
MOST_POINTS = 500
MOST_NAMED_BARS = 150
IE = "Inhibition efficiency (%)"


def solution(run: Run) -> str:
    if run.batch is None:
        return "Reference"
    return f"{run.batch.description or run.batch.compound.code}, {run.concentration_M:g} M" + (
        " (default)" if "concentration_M" in run.defaults else ""
    )


def curves(runs: Sequence[Run], duration_h: float) -> SafeString:
    colours, shown, traces = {"Reference": NEUTRAL}, set(), []
    palette = cycle(COLOURS)
    for run in runs:
        name = solution(run)
        if name not in colours:
            colours[name] = next(palette)
        last = len(run.times_h) - 1
        points = [*range(0, last, last // MOST_POINTS + 1), last]
        traces.append(
            {
                "x": [run.times_h[at] for at in points],
                "y": [
                    per_gram(run.volumes_ml[at], run.chip_mass_g, run.temperature_c, run.pressure_hpa) for at in points
                ],
                "mode": "lines+markers" if last < 40 else "lines",
                "name": label(name),
                "legendgroup": label(name),
                "showlegend": name not in shown,
                "text": label(str(run)),
                "line": {"color": colours[name], "dash": "dot" if run.excluded_because else "solid"},
                "opacity": 0.4 if run.excluded_because else 1,
            }
        )
        shown.add(name)
    mark = {"type": "line", "x0": duration_h, "x1": duration_h, "yref": "paper", "y0": 0, "y1": 1}
    from_zero = {"rangemode": "tozero"}
    shapes = [mark | {"line": {"color": NEUTRAL, "width": 1, "dash": "dash"}}]
    return figure(
        traces,
        x="Time (h)",
        y="H₂ (mL/g)",
        showlegend=True,
        legend={"orientation": "h", "y": -0.2},
        shapes=shapes,
        xaxis=from_zero,
        yaxis=from_zero,
    )


def _error_bars(results: Sequence[Result]) -> dict[str, Any]:
    return {"array": [result.standard_error for result in results], "color": "#4b5563", "thickness": 1.5, "width": 0}


def ranking(results: Sequence[Result]) -> SafeString:
    """A named bar on each line, as long as the lines fit a few screens. More are drawn side by side, by rank."""
    names = [label(result.solute) for result in results]
    values = [result.value for result in results]
    bars: dict[str, Any] = {
        "type": "bar",
        "marker": {
            "color": list(map(colour, values)),
            "opacity": [1 if result.origin == Result.Origin.MEASURED else 0.6 for result in results],
        },
        "hovertext": [
            f"{name}, {one.concentration_M:g} M, {one.status}: {one.value:.1f} %"
            for name, one in zip(names, results, strict=True)
        ],
        "hoverinfo": "text",
    }
    if len(results) > MOST_NAMED_BARS:
        return figure([bars | {"y": values, "error_y": _error_bars(results)}], x="Rank", y=IE, height=480)
    ticks = [label(Truncator(result.solute).chars(48)) for result in results]
    axis = {
        "tickvals": list(range(len(ticks))),
        "ticktext": ticks,
        "range": [len(ticks) - 0.5, -0.5],
        "zeroline": False,
        "showgrid": True,
    }
    lying = bars | {"x": values, "error_x": _error_bars(results), "orientation": "h"}
    return figure([lying], x=IE, y="", height=90 + 17 * len(ticks), yaxis=axis, xaxis={"side": "top"})


def across_assays(results: Sequence[Result]) -> SafeString:
    by_assay: dict[str, list[Result]] = {}
    for result in results:
        by_assay.setdefault(result.assay.name, []).append(result)
    traces = [
        {
            "x": [result.concentration_M for result in group],
            "y": [result.value for result in group],
            "error_y": _error_bars(group),
            "mode": "markers",
            "name": label(name),
            "marker": {
                "size": 10,
                "symbol": ["circle" if result.origin == Result.Origin.MEASURED else "circle-open" for result in group],
            },
        }
        for name, group in by_assay.items()
    ]
    return figure(
        traces,
        x="Concentration (mol/L)",
        y=IE,
        height=320,
        showlegend=True,
        xaxis={"type": "log", "dtick": "D2", "minorloglabels": "complete"},
    )


def control_chart(levels: Sequence[ReferenceLevel]) -> SafeString:
    days = [level.experiment.date.isoformat() for level in levels]
    limit = {"x": days, "mode": "lines", "line": {"color": NEUTRAL, "dash": "dash", "width": 1, "shape": "hvh"}}
    means = {
        "x": days,
        "y": [level.mean for level in levels],
        "error_y": {"array": [level.sd for level in levels], "color": NEUTRAL, "thickness": 1},
        "mode": "markers",
        "marker": {"size": 9, "color": ["#dc2626" if level.drifts else INHIBITOR for level in levels]},
        "text": [label(level.experiment.name) for level in levels],
    }
    lower = limit | {"y": [level.lower_limit for level in levels]}
    upper = limit | {"y": [level.upper_limit for level in levels]}
    few_days = (levels[-1].experiment.date - levels[0].experiment.date).days < 10
    axis = {"tickformat": "%Y-%m-%d", "tickvals": days if few_days else None}
    return figure([lower, upper, means], x="", y="References (mL/g)", height=300, xaxis=axis)
