"""The admin's home page: where the loop stands."""

from typing import Any

from django.db import connection
from django.db.models import Count, Model, Q
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join

from core import disk, health, rights
from core.admin import panels
from core.admin.figures import ACCELERATOR, INHIBITOR, figure, label
from core.admin.jobs import status
from core.admin.panels import Panel
from core.models import Job
from eudio.admin import backups, first_steps
from experiments.admin import charts
from experiments.models import Assay, Experiment, ReactionResult, Result
from modelling.models import BlindTest, Candidate, TrainedModel
from modelling.science.validation import scores
from modelling.services.training import promotion
from registry.models import Compound, Reaction

# Each step, with what it counts. Reactions show once the lab has any.
STEPS: dict[str, dict[type[Model], str]] = {
    "1. Register": {Compound: "compounds", Reaction: "reactions"},
    "2. Measure": {Result: "results", ReactionResult: "reaction results"},
    "3. Train": {TrainedModel: "models"},
    "4. Test blind": {BlindTest: "blind tests"},
}
COUNTED_UP_TO = 20_000
SHOWN, RANKED = 10, 15
MORE_COLOURS = ("#e08a00", "#2f7de1", "#e0413a", "#8b93a1")


def add_loop(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    def may_view(model: type[Model]) -> bool:
        return request.user.has_perm(f"{model._meta.app_label}.view_{model._meta.model_name}")

    tiles = [
        (panels.list_of(model), step, count := _count(model), noun.removesuffix("s") if count == "1" else noun)
        for step, counted in STEPS.items()
        for at, (model, noun) in enumerate(counted.items())
        if may_view(model) and (at == 0 or model._default_manager.exists())
    ]
    steps = format_html_join("", '<a href="{}">{}<strong>{}</strong>{}</a>', tiles)
    shown = [Panel("The loop", format_html('<div class="eu-steps">{}</div>', steps))]
    for model, panel in (
        (Job, lambda: _jobs(request.user)),
        (BlindTest, _waiting),
        (TrainedModel, _models),
        (BlindTest, _blind_errors),
        (Result, _ranking),
        (ReactionResult, _reactions),
    ):
        if may_view(model) and (made := panel()):
            shown.append(made)
    warnings = [Panel("The disk is filling", panels.notices([text]))] if (text := disk.warning()) else []
    return context | {"panels": [*warnings, *backups.alarm(request), *first_steps.guide(request), *shown]}


def _count(model: type[Model]) -> str:
    count = model._default_manager.order_by()[:COUNTED_UP_TO].count()
    if count < COUNTED_UP_TO:
        return f"{count:,}"
    with connection.cursor() as cursor:
        cursor.execute("SELECT reltuples FROM pg_class WHERE oid = %s::regclass", [model._meta.db_table])
        return f"≈ {round(max(count, cursor.fetchone()[0]), -3):,.0f}"


def _jobs(user: Any) -> Panel | None:
    unfinished = rights.visible_jobs(user).filter(state__in=Job.UNFINISHED, parent=None).order_by("id")[:SHOWN]
    lines = [(panels.link(job), status(job, follow=False)) for job in unfinished]
    note = "" if "worker" in health.alive() else "No worker has reported lately; the jobs wait for one."
    return Panel("Jobs under way", panels.table(["Job", "Progress"], lines), note) if lines else None


def _models() -> Panel:
    lines = [
        (panels.link(model), model.recipe, *map(scores.shown, model.errors))
        for model in promotion.current_models()[:SHOWN]
    ]
    empty = "None yet. Open an assay that has results, and choose “Train a model”."
    return Panel("Current models", panels.table(["Model", "Recipe", "RMSE", "Of the mean"], lines, empty), wide=False)


def _waiting() -> Panel:
    awaited = Count("candidates", filter=Q(candidates__in=Candidate.objects.remaining().filter(measured=None)))
    tests = BlindTest.objects.annotate(awaited=awaited).filter(awaited__gt=0, cancelled_at=None).select_related("assay")
    lines = [
        (panels.link(test), f"{test.get_state_display()}: {test.awaited} awaiting a signed-off result")
        for test in tests.order_by("-id")[:SHOWN]
    ]
    unsigned = Experiment.objects.filter(signed_off_at=None)[:SHOWN]
    lines += [(panels.link(experiment, f"Experiment {experiment}"), "Not signed off") for experiment in unsigned]
    empty = "Nothing. Open an assay that has a model, and choose “Select candidates”."
    return Panel("Awaiting measuring", panels.table(["What", "State"], lines, empty), wide=False)


def _blind_errors() -> Panel | None:
    by_assay: dict[Assay, list[BlindTest]] = {}
    for test in BlindTest.objects.filter(state=BlindTest.State.SCORED).select_related("assay"):
        by_assay.setdefault(test.assay, []).insert(0, test)
    if not by_assay:
        return None
    lines = [
        {
            "name": label(assay.name),
            "x": [test.round for test in tests],
            "y": [test.scores and test.scores["rmse"] for test in tests],
            "mode": "lines+markers",
        }
        for assay, tests in list(by_assay.items())[:SHOWN]
    ]
    axes = {
        "xaxis": {"dtick": 1},
        "yaxis": {"rangemode": "tozero"},
        "colorway": [INHIBITOR, ACCELERATOR, *MORE_COLOURS],
    }
    chart = figure(lines, x="Round", y="RMSE", height=260, showlegend=True, **axes)
    return Panel("Blind error, round by round", chart)


def _ranking() -> Panel | None:
    assay = Assay.objects.filter(id__in=Result.objects.order_by("-id").values("assay")[:1]).first()
    if assay is None:
        return None
    ranked = list(assay.results.select_related("compound").order_by(assay.best_first, "id")[:RANKED])
    return Panel(
        f"Best results on {assay}", panels.join(charts.ranking(assay, ranked), panels.link(assay, "Open the assay"))
    )


def _reactions() -> Panel | None:
    counts = {"size": Count("reaction_results"), "solvents": Count("reaction_results__solvent", distinct=True)}
    assays: Any = Assay.objects.filter(kind=Assay.Kind.REACTIONS).annotate(**counts).order_by("-id")[:SHOWN]
    lines = [(panels.link(one), one.quantity, f"{one.size:,}", one.solvents) for one in assays]
    return (
        Panel("Assays of reactions", panels.table(["Assay", "Quantity", "Results", "Solvents"], lines))
        if lines
        else None
    )
