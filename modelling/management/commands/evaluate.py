from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.commands import add_form, form_values
from core.names import named
from experiments.models import Assay
from modelling.forms import EvaluationForm
from modelling.science.validation.report import Report, Validation
from modelling.services.datasets import freezing
from modelling.services.training import validating

COLUMNS = ("split", "n", "rmse", "mae", "q2", "spearman")
BOUNDED = COLUMNS[2:]


class Command(Base):
    help = "Score a recipe on an assay's results, with its selection inside the folds. No model is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--assay", required=True)
        add_form(parser, EvaluationForm)

    def handle(self, *, assay: str, **options: Any) -> None:
        given = form_values(EvaluationForm, options)
        given["dataset"] = freezing.freeze(assay=named(Assay, assay))
        lines = list(map(_line, self.run_job(lambda: validating.request_evaluation(**given)).report.validations))
        self.table(list(lines[0]), [list(line.values()) for line in lines])


def _line(found: Validation) -> dict[str, Any]:
    line = {name: getattr(found, name) for name in COLUMNS}
    shuffled = found.shuffled.rmse if isinstance(found, Report) else None
    line |= {"rmse_of_mean": found.mean.rmse, "rmse_shuffled": shuffled, "interval_width": found.width}
    for name in BOUNDED:
        line |= zip((f"{name}_low", f"{name}_high"), found.bounds.get(name, (None, None)), strict=True)
    return line | {"coverage": found.coverage, "rmse_of_related_median": found.related and found.related.rmse}
