from typing import Any

import numpy as np
from django.contrib import admin
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.csrf import get_token
from django.template.loader import render_to_string
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.safestring import SafeString

from core.admin import extensions, panels
from core.admin.base import ReadOnlyAdmin
from core.admin.figures import ACCELERATOR, INHIBITOR, NEUTRAL, figure, label, packed
from core.admin.operations import link, never, operation
from core.admin.panels import Panel, number
from core.downloads import csv_download
from core.errors import Refusal
from experiments.models import Assay
from modelling.admin.assays import of_compounds
from modelling.blind_forms import BasketForm, LandscapeForm
from modelling.models import BlindTest, Landscape
from modelling.services.blind_tests import sealing
from modelling.services.discovery import landscapes
from modelling.services.discovery.landscapes import NearbyCompound
from registry.admin.pictures import picture
from registry.models import Compound

DRAW, PROPOSE = "modelling.add_landscape", "modelling.add_blindtest"
# Up to this many points are drawn as SVG, which exports as vectors and needs no WebGL.
MOST_AS_SVG = 2000
MARKS = {
    "parent": ("Parents", "circle-cross-open", 17, "#e08a00"),
    "child": ("Children", "diamond-open", 11, "#2f7de1"),
    "outlier": ("Outliers", "triangle-up-open", 22, "#e0413a"),
}


@admin.register(Landscape)
class LandscapeAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "drawn_at"]
    list_filter = ["assay"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return landscapes.all_landscapes()

    def get_urls(self) -> list[URLPattern]:
        parts = (self.card, self.nearest)
        own = [path(f"<int:object_id>/{part.__name__}/", self.admin_site.admin_view(part)) for part in parts]
        return [*own, *super().get_urls()]

    def panels(self, request: HttpRequest, landscape: Landscape) -> list[Panel]:
        hint = "Click a point for the nearest compounds in the catalogue."
        context = {
            "landscape": landscape,
            "figure": _figure(landscape),
            "address": f"{panels.list_of(Landscape)}{landscape.id}/",
            "hint": hint if landscape.catalogue else "Draw it with a catalogue to see what can be bought nearby.",
            "may_add": request.user.has_perm(PROPOSE),
            "token": get_token(request),
            "tests": landscape.assay.blind_tests.filter(state__in=BlindTest.OPEN)
            .select_related("model__assay")
            .defer("model__weights", "model__validation"),
        }
        outdated = (
            ["The tested compounds or the catalogue have changed since."] if landscapes.is_outdated(landscape) else []
        )
        content = panels.join(panels.notices(outdated), render_to_string("modelling/landscape.html", context))
        note = (
            "Kernel PCA of the SOAP similarities. Parents and children are those of the latest blind test, and "
            "outliers the current model's largest held-out errors. Drag to move, scroll to zoom, and "
            "double-click to reset."
        )
        return [Panel("Map", content, note)]

    def _point(self, request: HttpRequest, object_id: int) -> tuple[Landscape, Compound]:
        landscape, text = self.found(request, str(object_id)), request.GET.get("compound", "")
        if not text:
            return landscape, landscapes.best_tested(landscape)
        if not text.isdecimal() or len(text) > 18 or not (compound := Compound.objects.filter(id=int(text)).first()):
            raise Http404
        return landscape, compound

    def card(self, request: HttpRequest, object_id: int) -> HttpResponse:
        landscape, compound = self._point(request, object_id)
        value = landscapes.efficiencies(landscape.assay, compound).get(compound.id)
        result = "Untested" if value is None else f"{landscape.assay.quantity or 'IE'} {landscape.assay.shown(value)}"
        return HttpResponse(format_html("{}<div>{}</div><b>{}</b>", picture(compound.smiles), compound, result))

    def nearest(self, request: HttpRequest, object_id: int) -> HttpResponse:
        landscape, compound = self._point(request, object_id)
        asked = request.GET.get("test", "")
        test = landscape.assay.blind_tests.filter(id=asked).first() if asked.isdecimal() and len(asked) < 18 else None
        try:
            found = landscapes.nearest(landscape, compound, test)
        except Refusal as refusal:
            return HttpResponse(panels.notices([str(refusal)]))
        lines = (_line(one, found.concentration_m, request.user.has_perm(PROPOSE)) for one in found.neighbours)
        header = ["Structure", "Compound", landscape.assay.quantity_label, ""]
        # The basket posts these two, so that what is sealed is what this shows.
        predictor = found.model and format_html(
            '<p class="eu-note" data-version="{}" data-molar="{}">Predicted by {} at {} M.</p>',
            *(found.model.version, repr(found.concentration_m), panels.link(found.model), f"{found.concentration_m:g}"),
        )
        table = panels.table(header, lines, "None in a catalogue.")
        return HttpResponse(format_html("<h2>Nearest to {}</h2>{}{}", panels.link(compound), predictor or "", table))

    @link("Download", icon="download")
    def download(self, request: HttpRequest, landscape: Landscape) -> HttpResponseBase:
        return csv_download(str(landscape), landscapes.HEADER, landscapes.table(landscape))

    @operation(
        "Draw again", permission=DRAW, icon="refresh", explanation="With today's results and catalogue, as a job."
    )
    def draw_again(self, request: HttpRequest, landscape: Landscape) -> Model:
        return landscapes.request_landscape(assay=landscape.assay, catalogue=landscape.catalogue)

    @operation("Add to a blind test", permission=PROPOSE, icon="add", form=BasketForm, offered=never)
    def add_compounds(self, request: HttpRequest, landscape: Landscape, **choices: Any) -> Model:
        return sealing.request_by_hand(assay=landscape.assay, catalogue=landscape.catalogue, **choices)


def _line(neighbour: NearbyCompound, molar: float, may_add: bool) -> tuple[str, ...]:
    compound, found = neighbour.compound, neighbour.prediction
    doubt = ["May not dissolve"] if neighbour.solubility_m < molar else []
    predicted, choice = found.message or "No model yet", ""
    if found.prediction is not None:
        interval = f"{panels.figure(found.low)} to {panels.figure(found.high)}"
        domain = panels.notices([] if found.in_domain else ["Out of domain"])
        predicted = format_html(
            '<b>{}</b><div class="eu-interval">{}</div>{}', panels.figure(found.prediction), interval, domain
        )
        if may_add:
            choice = format_html('<button class="eu-button eu-quiet" data-compound="{}">Pick</button>', compound.code)
    similarity = format_html('<div class="eu-interval">Similarity {}</div>', number(neighbour.similarity, 3))
    name = panels.join(panels.link(compound), similarity, panels.notices(doubt))
    return (
        picture(compound.smiles),
        name,
        predicted,
        neighbour.obstacle.capitalize() or choice,
    )


def _figure(landscape: Landscape) -> SafeString:
    found, measured = landscapes.map_of(landscape), landscapes.efficiencies(landscape.assay)
    common = {
        "type": "scatter" if len(found.ids) <= MOST_AS_SVG else "scattergl",
        "mode": "markers",
        "hoverinfo": "none",
    }

    def trace(name: str, points: np.ndarray, marker: dict[str, Any]) -> dict[str, Any]:
        x, y = found.coordinates[points, :2].astype(float).round(5).T.tolist()
        return common | {
            "name": name,
            "x": x,
            "y": y,
            "customdata": found.ids[points].tolist(),
            "marker": marker,
            "meta": "snap",
        }

    traces = []
    if len(others := found.coordinates[found.tested :]):
        dots = {"size": 3 if len(others) > 20_000 else 5, "color": NEUTRAL, "opacity": 0.35}
        arrays = {"x": packed(others[:, 0]), "y": packed(others[:, 1]), "customdata": packed(found.ids[found.tested :])}
        traces.append(common | arrays | {"name": label(str(landscape.catalogue)), "marker": dots})
    tested = np.flatnonzero(np.isin(found.ids, list(measured)))
    values = [measured[one] for one in found.ids[tested].tolist()]
    # Inhibitors end at 100 % and accelerators do not, so each side has its own stretch of the scale.
    lowest, highest = min(-1, float(np.quantile([*values, 0], 0.05))), max([1, *values])
    scale = [[0, ACCELERATOR], [lowest / (lowest - highest), "#f3f4f6"], [1, INHIBITOR]]
    if landscape.assay.quantity and values:
        lowest, highest, scale = min(values), max(values), [[0, ACCELERATOR], [0.5, "#f3f4f6"], [1, INHIBITOR]]
    marker = {
        "size": 11,
        "reversescale": landscape.assay.sign < 0,
        "color": values,
        "cmin": lowest,
        "cmax": highest,
        "colorscale": scale,
        "colorbar": {"title": {"text": label(landscape.assay.quantity_label)}, "thickness": 12, "outlinewidth": 0},
        "line": {"color": "#4b5563", "width": 1},
    }
    traces.append(trace("Tested", tested, marker))
    for mark, ids in landscapes.marks(landscape.assay).items():
        name, symbol, size, hue = MARKS[mark]
        if len(points := np.flatnonzero(np.isin(found.ids, list(ids)))):
            traces.append(trace(name, points, {"symbol": symbol, "size": size, "color": hue, "line": {"width": 1.5}}))
    x, y = (f"PC {axis} ({share:.0%})" for axis, share in enumerate(landscape.explained, 1))
    legend = {"orientation": "h", "y": 0, "yref": "container", "yanchor": "bottom"}
    return figure(traces, x=x, y=y, height=620, showlegend=True, legend=legend, dragmode="pan", hovermode="closest")


@operation(
    "Draw the landscape",
    permission=DRAW,
    icon="scatter_plot",
    form=LandscapeForm,
    offered=of_compounds,
    explanation="A map of the tested compounds by structure, which follows the assay's results from then on. "
    "A catalogue's first map takes longer, as its geometries are built.",
)
def draw_landscape(self: Any, request: HttpRequest, assay: Assay, **choices: Any) -> Model:
    return landscapes.request_landscape(assay=assay, **choices)


extensions.add_operations(Assay, draw_landscape)
