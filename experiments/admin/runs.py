import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.safestring import SafeString
from unfold.widgets import UnfoldAdminTextareaWidget

from core.admin import panels
from core.admin.base import Admin
from core.admin.panels import Panel, number
from core.errors import Refusal
from core.tables import values
from experiments.admin import charts
from experiments.efficiency.averaging import power_db
from experiments.models import Run
from experiments.services import bench


def run_table(runs: Sequence[Run], *, with_experiment: bool = False) -> SafeString:
    def line(run: Run) -> tuple[Any, ...]:
        found = run.evaluation
        remarks = [f"Excluded: {run.excluded_because}"] * bool(run.excluded_because)
        remarks += [f"{run.get_deviation_display()}."] * bool(run.deviation)
        return (
            panels.link(run, f"{run.experiment}, {run.flask}" if with_experiment else run.flask),
            panels.link(run.batch.compound, charts.solution(run)) if run.batch else "Reference",
            *(number(found.volume_ml_per_g), number(found.ie)),
            number(None if found.ie is None else power_db(found.ie), 2),
            panels.notices(remarks + found.flags),
        )

    return panels.table(["Flask", "Solution", "H₂ (mL/g)", "IE (%)", "Power (dB)", "Flags"], map(line, runs))


class RunForm(forms.ModelForm):
    readings = forms.CharField(
        required=False,
        widget=UnfoldAdminTextareaWidget({"rows": 8}),
        help_text="A time in h and a volume in mL on each line. Two columns from a spreadsheet can be pasted.",
    )

    class Meta:
        model = Run
        fields = [
            "flask", "batch", "concentration_M", "chip_mass_g", "readings", "ph_before", "ph_after",
            "temperature_c", "pressure_hpa", "deviation", "operator", "notes", "excluded_because",
        ]  # fmt: skip

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        pairs = zip(self.instance.times_h, self.instance.volumes_ml, strict=True)
        self.initial["readings"] = "\n".join(f"{time_h!r}\t{volume_ml!r}" for time_h, volume_ml in pairs)

    def clean_readings(self) -> None:
        lines = [re.split(r"\s*[\t;]\s*|,? +", line.strip()) for line in self.cleaned_data["readings"].splitlines()]
        mark = values.decimal_mark(cell for line in lines for cell in line)
        self.instance.times_h, self.instance.volumes_ml = [], []
        for position, line in enumerate(lines, 1):
            try:
                numbers = [values.number(cell, mark) for cell in line if cell]
                if numbers and (len(numbers) != 2 or any(unit for _, unit in numbers)):
                    raise Refusal("it needs a time and a volume, as plain numbers")
            except Refusal as refusal:
                raise forms.ValidationError(f"Line {position}: {refusal}.") from None
            if numbers:
                self.instance.times_h.append(numbers[0][0])
                self.instance.volumes_ml.append(numbers[1][0])


@admin.register(Run)
class RunAdmin(Admin):
    form = RunForm
    list_display = ["flask", "experiment", "batch", "concentration_M", "volume", "ie"]
    list_filter = ["experiment__assay", "deviation"]
    list_select_related = ["experiment", "batch__compound", "evaluation"]
    ordering = ["-id"]
    autocomplete_fields = ["batch"]

    @admin.display(description="H₂ (mL/g)")
    def volume(self, run: Run) -> str:
        return number(run.evaluation.volume_ml_per_g)

    @admin.display(description="IE (%)")
    def ie(self, run: Run) -> str:
        return number(run.evaluation.ie)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False  # flasks are added in their experiment's grid

    def has_change_permission(self, request: HttpRequest, run: Any = None) -> bool:
        return not (run and run.experiment.signed_off_at) and super().has_change_permission(request, run)

    def has_delete_permission(self, request: HttpRequest, run: Any = None) -> bool:
        return not (run and run.experiment.signed_off_at) and super().has_delete_permission(request, run)

    def get_fields(self, request: HttpRequest, run: Any = None) -> list[str]:
        if self.has_change_permission(request, run):
            return RunForm.Meta.fields
        return [*(name for name in RunForm.Meta.fields if name != "readings"), "times_h", "volumes_ml"]

    def save_model(self, request: HttpRequest, run: Run, form: Any, change: bool) -> None:
        bench.save_run(run)

    def response_post_save_change(self, request: HttpRequest, run: Run) -> HttpResponse:
        return redirect(panels.page_of(run.experiment))

    def delete_model(self, request: HttpRequest, run: Run) -> None:
        bench.delete_run(run)

    def panels(self, request: HttpRequest, run: Run) -> list[Panel]:
        where = panels.facts({"Experiment": panels.link(run.experiment)})
        return [Panel("Evaluation", panels.join(where, run_table([run])))]
