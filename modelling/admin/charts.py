from collections.abc import Sequence
from typing import Any

from django.utils.safestring import SafeString

from core.admin.figures import ACCELERATOR, INHIBITOR, NEUTRAL, colour, figure, label


def parity(names: Sequence[str], measured: Sequence[float], predicted: Sequence[float], **more: Any) -> SafeString:
    ends = [min(*measured, *predicted), max(*measured, *predicted)]
    diagonal = {"x": ends, "y": ends, "mode": "lines", "line": {"color": NEUTRAL, "dash": "dash", "width": 1}}
    points = {
        "x": list(measured),
        "y": list(predicted),
        "mode": "markers",
        "text": [label(name) for name in names],
        "marker": {"size": 8, "color": [colour(value) for value in measured]},
    }
    return figure([diagonal, points | more], x="Measured IE (%)", y="Predicted IE (%)")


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
