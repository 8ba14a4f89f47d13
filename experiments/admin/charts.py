from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from core.admin.figures import ACCELERATOR, INHIBITOR, NEUTRAL, colour, figure, label
from experiments.efficiency.volumes import per_gram
from experiments.models import Assay, ReferenceLevel, Result, Run
from experiments.services.relations import Series

COLOURS = (INHIBITOR, ACCELERATOR, "#e08a1e", "#3b82f6", "#e0527a", "#84a51b", "#a16240", "#22b8cf")
MOST_NAMED_BARS = 150
MOST_CURVES = 12


def solution(run: Run) -> str:
    bottles = [part.batch for part in (run, *run.further) if part.batch]
    names = " + ".join(batch.description or batch.compound.code for batch in bottles)
    return f"{names}, {run.amounts}" if bottles else "Reference"


def _axis(assay: Assay) -> str:
    return "Inhibition efficiency (%)" if assay.measures_efficiency else label(assay.quantity_label)


def curves(runs: Sequence[Run], duration_h: float | None) -> SafeString:
    colours, shown, traces = {"Reference": NEUTRAL}, set(), []
    palette = cycle(COLOURS)
    for run in runs:
        name = solution(run)
        if name not in colours:
            colours[name] = next(palette)
        traces.append(
            {
                "x": run.times_h,
                "y": [per_gram(one, run.chip_mass_g, run.temperature_c, run.pressure_hpa) for one in run.volumes_ml],
                "mode": "lines+markers" if len(run.times_h) <= 40 else "lines",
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
    shapes = [mark | {"line": {"color": NEUTRAL, "width": 1, "dash": "dash"}}] if duration_h else []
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


def ranking(assay: Assay, results: Sequence[Result]) -> SafeString:
    """A named bar on each line, as long as the lines fit a few screens. More are drawn side by side, by rank."""
    names = [label(result.solute) for result in results]
    values = [result.value for result in results]
    bars: dict[str, Any] = {
        "type": "bar",
        "marker": {
            "color": list(map(colour, values)) if assay.measures_efficiency else INHIBITOR,
            "opacity": [1 if result.origin == Result.Origin.MEASURED else 0.6 for result in results],
        },
        "hovertext": [
            ", ".join(filter(None, [name, one.amounts, str(one.conditions), f"{one.status}: {one.value:.4g}"]))
            for name, one in zip(names, results, strict=True)
        ],
        "hoverinfo": "text",
    }
    if len(results) > MOST_NAMED_BARS:
        return figure([bars | {"y": values, "error_y": _error_bars(results)}], x="Rank", y=_axis(assay), height=480)
    ticks = [label(Truncator(result.solute).chars(48)) for result in results]
    axis = {
        "tickvals": list(range(len(ticks))),
        "ticktext": ticks,
        "range": [len(ticks) - 0.5, -0.5],
        "zeroline": False,
        "showgrid": True,
    }
    lying = bars | {"x": values, "error_x": _error_bars(results), "orientation": "h"}
    return figure(
        [lying],
        x=_axis(assay),
        y="",
        height=90 + 17 * len(ticks),
        yaxis=axis,
        xaxis={"side": "top"},
        margin={"t": 55, "b": 10},
    )


def dose_response(series: Sequence[Series]) -> SafeString:
    """Of one quantity. Efficiencies start from zero, since no dose has no effect."""
    traces: list[dict[str, Any]] = []
    first = series[0].results[0]
    for one, own in zip(series[:MOST_CURVES], cycle(COLOURS)):
        shared = {"name": label(one.label), "legendgroup": label(one.label), "line": {"color": own, "width": 1.5}}
        symbols = ["circle" if result.origin == Result.Origin.MEASURED else "circle-open" for result in one.results]
        points = {"x": one.doses, "y": [result.value for result in one.results], "error_y": _error_bars(one.results)}
        traces.append(shared | points | {"mode": "markers", "marker": {"size": 9, "symbol": symbols, "color": own}})
        line = shared | {"mode": "lines", "showlegend": False, "hoverinfo": "skip"}
        if one.fit:
            doses = np.linspace(0, 1, 120) ** 2 * max(one.doses)
            traces.append(line | {"x": doses.tolist(), "y": one.fit.at(doses).tolist()})
        elif first.assay.measures_efficiency:
            joined = {"x": [0, *points["x"]], "y": [0, *points["y"]]}
            traces.append(line | joined | {"line": {"color": own, "width": 1, "dash": "dot"}})
    x = f"Concentration ({series[0].unit})"
    return figure(traces, x=x, y=_axis(first.assay), height=360, showlegend=True, xaxis={"rangemode": "tozero"})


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
