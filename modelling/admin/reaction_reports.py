"""The three validations of a model of reactions, side by side."""

from django.utils.html import format_html, format_html_join

from core.admin import panels
from core.admin.panels import Panel, number
from modelling.admin import charts
from modelling.models import Dataset, DatasetRow
from modelling.validation.report import Report, Validation
from modelling.validation.scores import shown
from registry.admin.reactions import reaction_picture

# By the split: its title, and what it scores.
SPLITS = {
    "random": ("Shuffled", "Five folds of rows. A reaction may train under other conditions, which flatters."),
    "transformation": ("Transformation-out", "Five folds of transformations, scored where the solvent is known."),
    "solvent": ("Solvent-out", "A fold for each solvent, scored where the transformation is known."),
}
OUTLIERS_SHOWN = 6


def _facts(found: Validation, total: int) -> dict[str, str]:
    def bounded(name: str) -> str:
        ends = " to ".join(number(end, 2) for end in found.bounds.get(name, ()))
        return number(getattr(found, name), 3) + f" ({ends})" * bool(ends)

    return {
        "Rows scored": f"{found.n:,} of {total:,}",
        "Q²": bounded("q2"),
        "RMSE": bounded("rmse"),
        "Mean absolute error": bounded("mae"),
        "RMSE of the mean": shown(found.mean.rmse),
        "80 % of errors within": f"± {number(found.spread, 2)}",
    }


def _outlier(row: DatasetRow, predicted: float) -> tuple[str, ...]:
    drawing = reaction_picture(row.reaction_id or row.structure)
    return drawing, panels.link(row.reaction, row.label), number(row.value, 2), number(predicted, 2)


def validation(report: Report, dataset: Dataset) -> list[Panel]:
    rows, quantity = dataset.rows.in_bulk(), dataset.assay.quantity
    values = [row.value for row in rows.values()]
    values += [point.predicted for one in report.validations for point in one.held_out]

    def column(found: Validation) -> tuple[str, ...]:
        scored = [rows[point.row] for point in found.held_out]
        chart = charts.banded_parity(
            [row.label for row in scored],
            [row.value for row in scored],
            [point.predicted for point in found.held_out],
            quantity=quantity,
            band=3 * found.rmse,
            span=(min(values), max(values)),
        )
        return *SPLITS[found.split], panels.facts(_facts(found, len(rows))), chart

    columns = format_html_join(
        "", '<div><h2>{}</h2><p class="eu-note">{}</p>{}{}</div>', map(column, report.validations)
    )
    grid = "display: grid; gap: 1.5rem; grid-template-columns: repeat(auto-fit, minmax(19rem, 1fr))"
    missed = sorted(report.held_out, key=lambda point: -abs(rows[point.row].value - point.predicted))
    outliers = [_outlier(rows[point.row], point.predicted) for point in missed[:OUTLIERS_SHOWN]]
    leading = SPLITS[report.split][0]
    warning = ["It predicts no better than the mean of its training results."] * (report.rmse >= report.mean.rmse)
    return [
        Panel(
            "Validation",
            panels.join(
                panels.notices([*warning, *report.notes]), format_html('<div style="{}">{}</div>', grid, columns)
            ),
            f"It is judged by “{leading}”, where shuffled values give an RMSE of {shown(report.shuffled.rmse)}. "
            "The brackets hold 95 % bootstrap intervals, and the dashed lines lie 3 RMSE from the diagonal.",
        ),
        Panel(
            "Outliers",
            panels.table(["Reaction", "Row", "Measured", "Predicted"], outliers),
            f"The largest errors of “{leading}”.",
        ),
    ]
