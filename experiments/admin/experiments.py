import json
from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from unfold.decorators import display

from core import audit, files
from core.admin import panels
from core.admin.base import Admin
from core.admin.imports import import_button
from core.admin.operations import link, operation
from core.admin.panels import Panel, number
from core.editing import Conflict
from core.errors import Refusal
from experiments.admin import charts
from experiments.admin.result_panels import result_table
from experiments.admin.runs import run_table
from experiments.forms import AttachmentForm, ReopenForm
from experiments.models import Attachment, Experiment, Run, RunComponent
from experiments.models.bench import has_measurements
from experiments.services import bench, bench_sheet, evaluation, grid, pasting, results

SIGN_OFF = "experiments.sign_off_experiment"


class GridField(forms.CharField):
    """The grid's lines, which `grid.js` keeps as JSON."""

    widget = forms.HiddenInput
    merges_itself = True

    def clean(self, value: Any) -> list[grid.Line]:
        try:
            lines = [grid.Line(**line) for line in json.loads(value or "[]")]
            cells = [cell for line in lines for cell in (*line.cells.items(), *line.shown.items())]
            if all(name in grid.HEADINGS and "\0" not in cell for name, cell in cells):
                return lines
        except (ValueError, TypeError, AttributeError):
            pass
        raise forms.ValidationError("The grid could not be read: reload the page.")


class ExperimentForm(forms.ModelForm):
    flasks = GridField(required=False)
    wide = True
    template_below = "experiments/grid.html"
    grid = {"headings": grid.HEADINGS, "deviations": Run.Deviation.labels, "firstRare": grid.FIRST_RARE}

    class Meta:
        model = Experiment
        fields = ["assay", "name", "date", "notes"]
        widgets = {"notes": forms.Textarea({"rows": 2})}

    class Media:
        js = ["experiments/grid.js"]
        css = {"all": ["experiments/grid.css"]}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["flasks"] = lambda: grid.as_json(grid.lines(self.instance))


class SignOffForm(forms.Form):
    as_shown = forms.CharField(widget=forms.HiddenInput, required=False)


def _is_open(experiment: Experiment) -> bool:
    return experiment.signed_off_at is None


def _has_readings(experiment: Experiment) -> bool:
    return experiment.runs.filter(has_measurements()).exists()


def _measurements(request: HttpRequest, experiment: Experiment) -> list[Panel]:
    """What sign-off locks."""
    runs = list(
        experiment.runs.outlined()
        .select_related("evaluation", "batch__compound")
        .prefetch_related("components__batch__compound")
    )
    flasks = Panel("Each flask", run_table(runs))
    if not any(run.has_readings for run in runs):
        return [flasks]
    warnings = evaluation.warnings(experiment)
    if unread := [run.flask for run in runs if not run.has_readings and run.deviation not in Run.NOT_RUN]:
        warnings.append(f"These flasks have no reading: {', '.join(unread)}.")
    averages = result_table(results.of_experiment(experiment), "compound")
    return [Panel("Results", panels.join(panels.notices(warnings), averages)), flasks]


@admin.register(Experiment)
class ExperimentAdmin(Admin):
    form = ExperimentForm
    fields = ["assay", "name", "date", "notes"]
    list_display = ["name", "assay", "date", "reference", "state"]
    list_filter = ["assay", ("signed_off_at", admin.EmptyFieldListFilter)]
    list_select_related = ["assay", "references"]
    search_fields = ["name"]

    import_runs = import_button(
        "runs", "A CSV or XLSX file with a row for each reading, or with a time column and a column for each flask."
    )

    @display(description="References (mL/g)")
    def reference(self, experiment: Experiment) -> str:
        return number(experiment.references.mean if hasattr(experiment, "references") else None)

    @display(label={"signed off": "success", "open": "warning"})
    def state(self, experiment: Experiment) -> str:
        return "signed off" if experiment.signed_off_at else "open"

    def locked_because(self, experiment: Experiment) -> str:
        return "" if _is_open(experiment) else bench.locked_message(experiment)

    def edit_is_main(self, experiment: Experiment) -> bool:
        return not _has_readings(experiment)

    def save_model(self, request: HttpRequest, experiment: Experiment, form: Any, change: bool) -> None:
        grid.save(experiment, form.cleaned_data["flasks"])

    def delete_model(self, request: HttpRequest, experiment: Experiment) -> None:
        bench.delete_experiment(experiment)

    def changes(self, experiment: Experiment) -> list[audit.Change]:
        parts = audit.history(Run, experiment=experiment) + audit.history(Attachment, experiment=experiment)
        parts += audit.history(RunComponent, run__in=audit.events(Run).filter(experiment=experiment).values("id"))
        return audit.history(Experiment, id=experiment.id) + parts

    def panels(self, request: HttpRequest, experiment: Experiment) -> list[Panel]:
        state = "Not signed off, so datasets and blind tests do not use it yet."
        if experiment.signed_off_at:
            who = experiment.signed_off_by or "a command"
            state = f"Signed off by {who} on {timezone.localdate(experiment.signed_off_at)}, and locked."
        shown = [self.facts(experiment, State=state), *_measurements(request, experiment)]
        if measured := list(experiment.runs.outlined().filter(times_h__len__gt=0).select_related("batch__compound")):
            shown.append(Panel("Curves", charts.curves(measured, experiment.assay.protocol.duration_h)))
        if attachments := list(experiment.attachments.select_related("file", "run")):
            lines = [
                (panels.anchor(reverse("admin:experiments_attachment", args=[one.id]), one), one.run)
                for one in attachments
            ]
            shown.append(Panel("Attachments", panels.table(["File", "Flask"], lines)))
        return shown

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("attachments/<int:attachment_id>/", view(self.download), name="experiments_attachment"),
            path("paste/", view(self.read_paste), name="experiments_paste"),
            *super().get_urls(),
        ]

    def read_paste(self, request: HttpRequest) -> JsonResponse:
        """Reads a block that was pasted into the grid as an import would read it. Nothing is stored."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        try:
            return JsonResponse(asdict(pasting.read(request.POST.get("text", ""))))
        except Refusal as refusal:
            return JsonResponse({"refusal": str(refusal)})

    def download(self, request: HttpRequest, attachment_id: int) -> HttpResponseBase:
        attachment = get_object_or_404(Attachment, id=attachment_id)
        self.found(request, str(attachment.experiment_id))
        return files.download(attachment.file)

    @operation(
        "Sign off",
        permission=SIGN_OFF,
        icon="verified",
        form=SignOffForm,
        offered=_is_open,
        main=True,
        initial=lambda experiment: {"as_shown": bench.fingerprint(experiment)},
        preview=_measurements,
        explanation="This locks the values above, and lets datasets and blind tests use their results.",
    )
    def sign_off(self, request: HttpRequest, experiment: Experiment, *, as_shown: str) -> Any:
        try:
            bench.sign_off(experiment=experiment, as_shown=as_shown)
        except Conflict as conflict:
            messages.warning(request, str(conflict))
            return redirect(request.path)
        return experiment

    @link("Bench sheet", icon="print", new_tab=True)
    def bench_sheet(self, request: HttpRequest, experiment: Experiment) -> HttpResponse:
        context = {"experiment": experiment, "sheet": bench_sheet.of(experiment)}
        return render(request, "experiments/bench_sheet.html", context)

    @operation(
        "Attach a file",
        permission="experiments.change_experiment",
        icon="attach_file",
        form=AttachmentForm,
        offered=_is_open,
    )
    def attach(self, request: HttpRequest, experiment: Experiment, *, file: File, flask: str) -> Experiment:
        bench.attach(experiment=experiment, file=file, flask=flask)
        return experiment

    @operation("Reopen", permission=SIGN_OFF, icon="lock_open", form=ReopenForm, offered=lambda one: not _is_open(one))
    def reopen(self, request: HttpRequest, experiment: Experiment, *, reason: str) -> Experiment:
        bench.reopen(experiment=experiment, reason=reason)
        return experiment
