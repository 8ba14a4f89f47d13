import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.safestring import SafeString
from unfold.widgets import UnfoldAdminTextareaWidget

from core import audit
from core.admin import panels
from core.admin.base import Admin
from core.admin.panels import Panel, number
from core.admin.widgets import folded
from core.errors import Refusal
from core.tables import values
from experiments.admin import charts
from experiments.efficiency.averaging import power_db
from experiments.efficiency.flasks import Measure
from experiments.models import Run, RunComponent
from experiments.models.bench import MEASURES
from experiments.services import bench, run_columns


def run_table(runs: Sequence[Run], *, with_experiment: bool = False) -> SafeString:
    def cells(run: Run) -> dict[str, Any]:
        found = run.evaluation
        remarks = [f"Excluded: {run.excluded_because}"] if run.excluded_because else []
        remarks += [f"{run.get_deviation_display()}."] if run.deviation else []
        doubts = [doubt for part in (run, *run.further) if part.batch for doubt in part.batch.doubts]
        last = panels.unbroken(f"{run.volumes_ml[-1]:g} mL at {run.times_h[-1]:g} h") if run.times_h else None
        efficiencies = {measure: number(ie) for measure, (ie, _) in found.efficiencies.items()}
        others = {}
        for measure, field in MEASURES.items():
            others[run_columns.label_of(field)] = getattr(run, field) and f"{getattr(run, field):g}"
            others[f"IE by {measure} (%)"] = efficiencies.get(measure)
        rate, by_hydrogen = found.corrosion_rate_mm_per_y, found.efficiencies.get(Measure.HYDROGEN, [None])[0]
        return {
            "Flask": panels.link(run, f"{run.experiment}, {run.flask}" if with_experiment else run.flask),
            "Solution": panels.link(run.batch, charts.solution(run)) if run.batch else "Reference",
            "Conditions": str(found.own_conditions) or None,
            "Chips (g)": run.shown("chip_mass_g"),
            "Last reading": last,
            "H₂ (mL/g)": last and number(found.volume_ml_per_g),
            "IE (%)": last and number(by_hydrogen),
            "Power (dB)": last and number(None if by_hydrogen is None else power_db(by_hydrogen), 2),
            "Rate (mm/year)": None if rate is None else f"{rate:.3g}",
            **others,
            "Flags": panels.notices([*remarks, *found.flags, *doubts]),
        }

    return panels.filled_table(list(map(cells, runs)), "None yet. Choose “Edit” to enter them.")


RARE_FIELDS = ["grams_per_litre", "salt_M", "evaluated_at_h", "area_cm2", *MEASURES.values()]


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
            "temperature_c", "pressure_hpa", "deviation", "operator", "notes", "excluded_because", *RARE_FIELDS,
        ]  # fmt: skip

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        pairs = zip(self.instance.times_h, self.instance.volumes_ml, strict=True)
        self.initial["readings"] = "\n".join(f"{time_h!r}\t{volume_ml!r}" for time_h, volume_ml in pairs)

    @property
    def sections(self) -> list[tuple[str, list[Any], bool]]:
        title = (
            "Flask, whose further components are edited in the experiment's grid" if self.instance.further else "Flask"
        )
        return folded(self, title, "Other conditions and measures", RARE_FIELDS)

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
    list_display = ["flask", "experiment", "batch", "amount", "volume", "ie"]
    list_filter = ["experiment__assay", "deviation"]
    list_select_related = ["experiment", "batch__compound", "evaluation"]
    ordering = ["-id"]
    autocomplete_fields = ["batch"]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("components")

    @admin.display(description="Concentration")
    def amount(self, run: Run) -> str:
        return run.amounts if run.batch else panels.NOTHING

    def changes(self, run: Run) -> list[audit.Change]:
        return super().changes(run) + audit.history(RunComponent, run=run)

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
        run = Run.objects.outlined().get(id=run.id)
        defaults = {run_columns.label_of(name): run.shown(name) for name in run.defaults}
        shown = [
            Panel("Evaluation", run_table([run])),
            self.facts(run, **defaults, **{"Other columns": panels.pairs(run.extra)}),
        ]
        if len(run.times_h) > 1:
            shown.append(Panel("Curve", charts.curves([run], run.experiment.assay.protocol.duration_h)))
        return shown
