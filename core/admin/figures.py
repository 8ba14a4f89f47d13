"""Charts, described in plotly's JSON and drawn by `figures.js`."""

from base64 import b64encode
from html import escape
from typing import Any

import numpy as np
from django.utils.html import format_html, json_script
from django.utils.safestring import SafeString

INHIBITOR = "#0f9d8f"
ACCELERATOR = "#9257d6"
NEUTRAL = "#8b93a1"


def label(text: str) -> str:
    """Plotly reads tags in labels, so users' text goes through this."""
    return escape(text, quote=False)


def colour(efficiency: float) -> str:
    return INHIBITOR if efficiency >= 0 else ACCELERATOR


def packed(numbers: np.ndarray) -> dict[str, str]:
    """Plotly's binary form of an array, for one that is too long to spell out."""
    kind = "i4" if np.issubdtype(numbers.dtype, np.integer) else "f4"
    return {"dtype": kind, "bdata": b64encode(numbers.astype(f"<{kind}").tobytes()).decode()}


def figure(traces: list[dict[str, Any]], *, x: str, y: str, height: int = 380, **layout: Any) -> SafeString:
    for axis, title in (("xaxis", x), ("yaxis", y)):
        layout[axis] = {"title": {"text": title}, "automargin": True} | layout.get(axis, {})
    description = json_script({"data": traces, "layout": {"height": height, "showlegend": False} | layout})
    return format_html('<div class="eu-figure" style="min-height: {}px">{}</div>', height, description)
