from collections.abc import Mapping, Sequence
from typing import Any

from django.utils.safestring import SafeString
from django.utils.text import Truncator

from core.admin.figures import ACCELERATOR, INHIBITOR, NEUTRAL, colour, figure, label

DASHED = {"color": NEUTRAL, "dash": "dash", "width": 1}
LONGEST_TICK = 26


def _diagonal(*values: float) -> dict[str, Any]:
    ends = [min(values), max(values)]
    return {"x": ends, "y": ends, "mode": "lines", "line": DASHED, "showlegend": False}


def parity(
    names: Sequence[str], measured: list[float], predicted: list[float], *, quantity: str, band: float = 0, **more: Any
) -> SafeString:
    """A `band` draws a line at that distance on either side of the diagonal."""
    diagonal = _diagonal(*measured, *predicted)
    beside = [diagonal | {"y": [end + shift for end in diagonal["y"]]} for shift in (band, -band) if band]
    marker = {"size": 8 if len(names) < 200 else 5, "color": list(map(colour, measured))}
    points = {"x": measured, "y": predicted, "mode": "markers", "text": list(map(label, names)), "marker": marker}
    x, y = (f"{side} {label(quantity)}" for side in ("Measured", "Predicted"))
    return figure([diagonal | {"line": DASHED | {"dash": "solid"}}, *beside, points | more], x=x, y=y)


def two_parities(
    names: Sequence[str], measured: list[float], predicted: Mapping[str, list[float]], quantity: str
) -> SafeString:
    text = [label(name) for name in names]
    traces = [
        {"x": measured, "y": values, "name": name, "text": text, "mode": "markers", "marker": {"size": 8, "color": hue}}
        for (name, values), hue in zip(predicted.items(), (INHIBITOR, NEUTRAL), strict=True)
    ]
    legend = {"orientation": "h", "entrywidth": 40, "y": 1.1}
    x, y = (f"{side} {label(quantity)}" for side in ("Measured", "Predicted"))
    return figure([_diagonal(*measured), *traces], x=x, y=y, showlegend=True, legend=legend)


def boxes(
    names: Sequence[str], measured: Sequence[float], quartiles: Sequence[Sequence[float]], quantity: str
) -> SafeString:
    places = list(range(len(names)))
    traces: list[dict[str, Any]] = []
    for hue in (INHIBITOR, ACCELERATOR):
        own = [at for at in places if colour(quartiles[at][2]) == hue]
        parts = enumerate(("lowerfence", "q1", "median", "q3", "upperfence"))
        box = {part: [quartiles[at][index] for at in own] for index, part in parts}
        traces.append({"type": "box", "x": own, "name": "", "width": 0.6, "line": {"color": hue, "width": 1}, **box})
    marker = {"symbol": "diamond", "size": 7, "color": [colour(value) for value in measured]}
    text = [label(name) for name in names]
    traces.append({"x": places, "y": list(measured), "name": "", "text": text, "mode": "markers", "marker": marker})
    ticks = [label(Truncator(name).chars(LONGEST_TICK)) for name in names]
    axis = {"tickvals": places, "ticktext": ticks, "tickangle": -60, "tickfont": {"size": 9}, "zeroline": False}
    return figure(
        traces, x="", y=label(quantity), height=500, xaxis=axis | {"range": [-1, len(names)], "showgrid": False}
    )


def learning_curve(points: Sequence[Sequence[float]], rmse_of_mean: float) -> SafeString:
    sizes, errors = map(list, zip(*points, strict=True))
    level = {"x": [0, sizes[-1]], "y": [rmse_of_mean] * 2, "mode": "lines", "line": DASHED}
    curve = {"x": sizes, "y": errors, "mode": "lines+markers", "line": {"color": INHIBITOR}}
    return figure([level, curve], x="Training rows", y="Held-out RMSE", yaxis={"rangemode": "tozero"})


def frequencies(shares: Sequence[tuple[str, float]], chosen: Sequence[str]) -> SafeString:
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": [label(name) for name, _ in shares],
        "x": [100 * share for _, share in shares],
        "marker": {"color": [INHIBITOR if name in chosen else NEUTRAL for name, _ in shares]},
    }
    height = max(380, 18 * len(shares))
    return figure([bars], x="Runs that chose it (%)", y="", height=height, yaxis={"autorange": "reversed", "dtick": 1})


def correlations(names: Sequence[str], matrix: Sequence[Sequence[float]]) -> SafeString:
    labels = [label(name) for name in names]
    scale = [[0, ACCELERATOR], [0.5, "#f3f4f6"], [1, INHIBITOR]]
    cells = {"type": "heatmap", "x": labels, "y": labels, "z": matrix, "zmin": -1, "zmax": 1, "colorscale": scale}
    numbers = {"texttemplate": "%{z:.2f}"} if len(names) <= 12 else {}
    return figure([cells | numbers], x="", y="", yaxis={"autorange": "reversed"})


def trade_off(
    names: Sequence[str], values: Sequence[Sequence[float]], unbeaten: Sequence[bool], axes: Sequence[str]
) -> SafeString:
    marker = {"size": 10, "color": [INHIBITOR if one else NEUTRAL for one in unbeaten]}
    x, y, *_ = map(list, zip(*values, strict=True))
    points = {"x": x, "y": y, "mode": "markers", "text": list(map(label, names)), "marker": marker}
    return figure([points], x=label(Truncator(axes[0]).chars(60)), y=label(Truncator(axes[1]).chars(45)))
