import json
from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import admin
from django.core.files import File
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from unfold.decorators import action, display

from core import audit, files
from core.admin import panels
from core.admin.base import Admin, operation
from core.admin.imports import import_button
from core.admin.panels import Panel, number
from experiments.admin import charts
from experiments.admin.results import result_table
from experiments.admin.runs import run_table
from experiments.forms import AttachmentForm, ReopenForm
from experiments.models import Attachment, Experiment, Run
from experiments.services import bench, bench_sheet, evaluation, grid, results

SIGN_OFF = "experiments.sign_off_experiment"


class ExperimentForm(forms.ModelForm):
    """With the grid, which `grid.js` keeps in one hidden field."""

    flasks = forms.CharField(widget=forms.HiddenInput, required=False)

    class Meta:
        model = Experiment
        fields = ["assay", "name", "date", "notes"]

    class Media:
        js = ["experiments/grid.js"]
        css = {"all": ["experiments/grid.css"]}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["flasks"] = json.dumps([asdict(line) for line in grid.lines(self.instance)])
        self.grid = {"headings": grid.HEADINGS, "deviations": Run.Deviation.labels}
        if "notes" in self.fields:
            self.fields["notes"].widget.attrs["rows"] = 2

    def clean_flasks(self) -> list[grid.Line]:
        try:
            lines = [grid.Line(**line) for line in json.loads(self.cleaned_data["flasks"] or "[]")]
            if all(name in grid.HEADINGS and "\0" not in cell for line in lines for name, cell in line.cells.items()):
                return lines
        except (ValueError, TypeError, AttributeError):
            pass
        raise forms.ValidationError("The grid could not be read: reload the page.")


@admin.register(Experiment)
class ExperimentAdmin(Admin):
    form = ExperimentForm
    fields = [("assay", "name", "date"), "notes"]
    compressed_fields = False
    list_display = ["name", "assay", "date", "reference", "state"]
    list_filter = ["assay", ("signed_off_at", admin.EmptyFieldListFilter)]
    list_select_related = ["assay", "references"]
    search_fields = ["name"]
    change_form_after_template = "experiments/grid.html"
    actions_list = ["import_runs"]
    actions_detail = ["print_bench_sheet", "attach", "sign_off", "reopen"]

    import_runs = import_button(
        "runs", "A CSV or XLSX file with a row for each reading, or with a time column and a column for each flask."
    )

    @display(description="References (mL/g)")
    def reference(self, experiment: Experiment) -> str:
        return number(experiment.references.mean if hasattr(experiment, "references") else None)

    @display(label={"signed off": "success", "open": "warning"})
    def state(self, experiment: Experiment) -> str:
        return "signed off" if experiment.signed_off_at else "open"

    def has_change_permission(self, request: HttpRequest, experiment: Any = None) -> bool:
        return not (experiment and experiment.signed_off_at) and super().has_change_permission(request, experiment)

    def has_delete_permission(self, request: HttpRequest, experiment: Any = None) -> bool:
        return not (experiment and experiment.signed_off_at) and super().has_delete_permission(request, experiment)

    def offers(self, name: str, experiment: Experiment) -> bool:
        return name == "print_bench_sheet" or (name == "reopen") == bool(experiment.signed_off_at)

    def save_model(self, request: HttpRequest, experiment: Experiment, form: Any, change: bool) -> None:
        grid.save(experiment, form.cleaned_data["flasks"])

    def response_post_save_add(self, request: HttpRequest, experiment: Experiment) -> HttpResponse:
        return redirect(panels.page_of(experiment))

    response_post_save_change = response_post_save_add

    def delete_model(self, request: HttpRequest, experiment: Experiment) -> None:
        bench.delete_experiment(experiment)

    def changes(self, experiment: Experiment) -> list[audit.Change]:
        parts = audit.history(Run, experiment=experiment) + audit.history(Attachment, experiment=experiment)
        return audit.history(Experiment, id=experiment.id) + parts

    def panels(self, request: HttpRequest, experiment: Experiment) -> list[Panel]:
        runs = list(experiment.runs.select_related("evaluation", "batch__compound"))
        measured = [run for run in runs if run.times_h]
        shown = []
        if measured:
            note = "Not signed off, so datasets and blind tests do not use these yet."
            if experiment.signed_off_at:
                who = experiment.signed_off_by or "a command"
                note = f"Signed off by {who} on {timezone.localdate(experiment.signed_off_at)}, and locked."
            averages = result_table(results.of_experiment(experiment), "compound")
            shown += [
                Panel("Results", panels.join(panels.notices(evaluation.warnings(experiment)), averages), note),
                Panel("Curves", charts.curves(measured, experiment.assay.protocol.duration_h)),
            ]
        if measured or experiment.signed_off_at:
            shown.append(Panel("Each flask", run_table(runs)))
        if attachments := list(experiment.attachments.select_related("file", "run")):
            lines = [
                (panels.anchor(reverse("admin:experiments_attachment", args=[one.id]), one), one.run)
                for one in attachments
            ]
            shown.append(Panel("Attachments", panels.table(["File", "Flask"], lines)))
        return shown

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.download)
        return [path("attachments/<int:attachment_id>/", view, name="experiments_attachment"), *super().get_urls()]

    def download(self, request: HttpRequest, attachment_id: int) -> HttpResponseBase:
        attachment = get_object_or_404(Attachment, id=attachment_id)
        self.found(request, str(attachment.experiment_id))
        return files.download(attachment.file)

    @action(description="Bench sheet", icon="print", url_path="bench-sheet", attrs={"target": "_blank"})
    def print_bench_sheet(self, request: HttpRequest, object_id: str) -> HttpResponse:
        experiment = self.found(request, object_id)
        context = {"experiment": experiment, "protocol": experiment.assay.protocol}
        return render(request, "experiments/bench_sheet.html", context | {"lines": bench_sheet.lines(experiment)})

    @operation("Attach a file", permission="experiments.change_experiment", icon="attach_file", form=AttachmentForm)
    def attach(self, request: HttpRequest, experiment: Experiment, *, file: File, flask: str) -> Experiment:
        bench.attach(experiment=experiment, file=file, flask=flask)
        return experiment

    @operation(
        "Sign off",
        permission=SIGN_OFF,
        icon="verified",
        explanation="This locks the experiment, and lets datasets and blind tests use its results.",
    )
    def sign_off(self, request: HttpRequest, experiment: Experiment) -> Experiment:
        bench.sign_off(experiment=experiment)
        return experiment

    @operation("Reopen", permission=SIGN_OFF, icon="lock_open", form=ReopenForm)
    def reopen(self, request: HttpRequest, experiment: Experiment, *, reason: str) -> Experiment:
        bench.reopen(experiment=experiment, reason=reason)
        return experiment
