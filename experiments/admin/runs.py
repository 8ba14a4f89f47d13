import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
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
from experiments.services import bench, run_columns


def run_table(runs: Sequence[Run], *, with_experiment: bool = False) -> SafeString:
    def line(run: Run) -> tuple[Any, ...]:
        found = run.evaluation
        remarks = [f"Excluded: {run.excluded_because}"] if run.excluded_because else []
        remarks += [f"{run.get_deviation_display()}."] if run.deviation else []
        last = panels.unbroken(f"{run.volumes_ml[-1]:g} mL at {run.times_h[-1]:g} h") if run.times_h else None
        return (
            panels.link(run, f"{run.experiment}, {run.flask}" if with_experiment else run.flask),
            panels.link(run.batch, charts.solution(run)) if run.batch else "Reference",
            *(run.shown("chip_mass_g"), last),
            *(number(found.volume_ml_per_g), number(found.ie)),
            number(None if found.ie is None else power_db(found.ie), 2),
            panels.notices([*remarks, *found.flags, *(run.batch.doubts if run.batch else ())]),
        )

    header = ["Flask", "Solution", "Chips (g)", "Last reading", "H₂ (mL/g)", "IE (%)", "Power (dB)", "Flags"]
    return panels.table(header, map(line, runs), "None yet. Choose “Edit” to enter them.")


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
    fields = RunForm.Meta.fields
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

    def locked_because(self, run: Run) -> str:
        return bench.locked_message(run.experiment) if run.experiment.signed_off_at else ""

    def edit_is_main(self, run: Run) -> bool:
        return True

    def save_model(self, request: HttpRequest, run: Run, form: Any, change: bool) -> None:
        bench.save_run(run)

    def page_after_edit(self, run: Run) -> str:
        return panels.page_of(run.experiment)

    def delete_model(self, request: HttpRequest, run: Run) -> None:
        bench.delete_run(run)

    def panels(self, request: HttpRequest, run: Run) -> list[Panel]:
        defaults = {run_columns.label_of(name): run.shown(name) for name in run.defaults}
        shown = [
            Panel("Evaluation", run_table([run])),
            self.facts(run, **defaults, **{"Other columns": panels.pairs(run.extra)}),
        ]
        if len(run.times_h) > 1:
            shown.append(Panel("Curve", charts.curves([run], run.experiment.assay.protocol.duration_h)))
        return shown
