from typing import Any

from django import forms
from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Model
from django.http import HttpRequest, HttpResponseBase
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.text import Truncator

from core.admin import extensions, panels, submitting
from core.admin.base import ReadOnlyAdmin
from core.admin.operations import link, never, operation
from core.admin.panels import Panel, figure
from core.admin.widgets import styled
from core.downloads import csv_download
from core.errors import Refusal
from core.forms import cleaned
from experiments.models import Assay
from modelling.admin.assays import of_compounds
from modelling.admin.blind_tests import PROPOSE
from modelling.blind_forms import RankingForm
from modelling.models import BlindTest, RankedCompound, Ranking
from modelling.services.discovery import rankings
from modelling.services.discovery.rankings import RankingFilters
from registry.admin.pictures import picture

ON_A_PAGE, LONGEST_CELL = 50, 80


def _picking_form(ranking: Ranking) -> type[forms.Form]:
    class PickingForm(forms.Form):
        picked = forms.ModelMultipleChoiceField(
            ranking.rows.select_related("compound").order_by("rank"),
            widget=forms.MultipleHiddenInput,
            error_messages={"required": "Go back, and tick the compounds to test."},
        )
        test = forms.ModelChoiceField(
            BlindTest.objects.filter(state__in=BlindTest.OPEN, model=ranking.model_id),
            label="Blind test",
            required=False,
            empty_label="A new one",
        )

    return PickingForm


def _cells(row: RankedCompound, ranking: Ranking) -> list[Any]:
    doubts = ["Tested or awaited"] if row.tested else []
    doubts += [] if row.dissolves else ["Unlikely to dissolve"]
    domain = [] if row.in_domain else [row.message if row.prediction is None else "Out of domain"]
    return [
        row.rank,
        picture(row.compound.smiles),
        panels.join(panels.link(row.compound), panels.notices(doubts)),
        panels.join(figure(row.prediction), panels.notices(domain)),
        panels.unbroken(f"{figure(row.low)} to {figure(row.high)}"),
        format_html('<div class="eu-line">{}</div>', Truncator(row.known_results).chars(3 * LONGEST_CELL)),
        panels.notices([row.hazards]) if row.dangerous else row.hazards,
        panels.number(row.cost, 2),
        *(Truncator(row.cells.get(heading, "")).chars(LONGEST_CELL) for heading in ranking.headings),
    ]


@admin.register(Ranking)
class RankingAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "concentration_M", "size", "created_at"]
    list_select_related = ["catalogue", "model__assay"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return Ranking.objects.select_related(*self.list_select_related).defer("model__weights", "model__validation")

    def panels(self, request: HttpRequest, ranking: Ranking) -> list[Panel]:
        form, sort, fault = RankingFilters(request.GET), request.GET.get("sort", "rank"), ""
        try:
            rows = rankings.rows_of(ranking, **cleaned(form))
        except Refusal as refusal:
            rows, fault = ranking.rows.none().order_by("rank"), str(refusal)
        page = Paginator(rows, ON_A_PAGE).get_page(request.GET.get("p"))
        own = {"Rank": "rank", "Structure": "", "Compound": "name", ranking.model.assay.quantity_label: "prediction"}
        own |= {"80 % interval": "low", "Known results": "", "Hazards": "", "Cost": "cost"}
        columns = [*own.items(), *zip(ranking.headings, ranking.headings, strict=True)]
        context = {
            "form": styled(form),
            "fault": fault,
            "page": page,
            "columns": [
                (title, key and (f"-{key}" if sort == key else key), key and {key: "▲", f"-{key}": "▼"}.get(sort, ""))
                for title, key in columns
            ],
            "rows": [(row, _cells(row, ranking)) for row in page],
            "download": self.address("download", ranking),
            "picking": request.user.has_perm(PROPOSE) and styled(_picking_form(ranking)()),
            "pick": self.address("pick", ranking),
            "ticket": submitting.ticket(),
        }
        note = f"At {ranking.concentration_M:g} M. A compound without data on hazards is not thereby safe."
        return [
            Panel(
                f"{page.paginator.count:,} of {ranking.size:,} compounds",
                render_to_string("modelling/ranking.html", context, request),
                note,
            )
        ]

    @link("Download", icon="download", offered=never)
    def download(self, request: HttpRequest, ranking: Ranking) -> HttpResponseBase:
        try:
            rows = rankings.rows_of(ranking, **cleaned(RankingFilters(request.GET)))
        except Refusal:
            return self.change_view(request, str(ranking.id))
        return csv_download(str(ranking), *rankings.table(ranking, rows))

    @operation("Seal as a blind test", permission=PROPOSE, icon="lock", form=_picking_form, offered=never)
    def pick(self, request: HttpRequest, ranking: Ranking, **choices: Any) -> Model:
        return rankings.request_blind_test(ranking=ranking, **choices)


@operation(
    "Rank a catalogue",
    permission="modelling.add_ranking",
    icon="sort",
    form=RankingForm,
    offered=of_compounds,
    explanation="This predicts every compound of a catalogue, as a job. You can then sort them and pick some to test.",
)
def rank_catalogue(self: Any, request: HttpRequest, assay: Assay, **choices: Any) -> Model:
    return rankings.request_ranking(assay=assay, **choices)


extensions.add_operations(Assay, rank_catalogue)
