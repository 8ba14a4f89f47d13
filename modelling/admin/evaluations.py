from django.contrib import admin
from django.http import HttpRequest

from core.admin import panels
from core.admin.base import ReadOnlyAdmin
from core.admin.panels import Panel, number
from modelling.admin import reports
from modelling.models.versions import Dataset, Evaluation
from modelling.science.validation.scores import shown

MOST_LISTED = 10


@admin.register(Evaluation)
class EvaluationAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "seed", "created_at"]
    list_select_related = ["dataset__assay"]

    def panels(self, request: HttpRequest, evaluation: Evaluation) -> list[Panel]:
        details = {"Dataset": panels.link(evaluation.dataset), "Recipe": evaluation.recipe, "Seed": evaluation.seed}
        return [Panel("Evaluation", panels.facts(details)), *reports.validation(evaluation.report, evaluation.dataset)]


def panel(dataset: Dataset) -> Panel:
    lines = [
        (panels.link(one, one.recipe), one.seed, found.split, found.n, number(found.q2, 3), shown(found.rmse))
        for one in dataset.evaluations.all()[:MOST_LISTED]
        for found in one.report.validations
    ]
    return Panel("Evaluations", panels.table(["Recipe", "Seed", "Split", "Rows scored", "Q²", "RMSE"], lines))
