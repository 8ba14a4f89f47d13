"""The panels that show how a model validates, alone or beside another version."""

from collections.abc import Mapping, Sequence

from django.utils.safestring import SafeString

from core.admin import panels
from core.admin.panels import Panel, figure, number
from modelling import kinds
from modelling.admin import charts
from modelling.models import Dataset, DatasetRow, TrainedModel
from modelling.science.validation.report import Point, Report, Validation
from modelling.science.validation.scores import Estimate, shown
from modelling.services.training import comparing
from registry.admin.pictures import picture
from registry.admin.reactions import reaction_picture

SCORES = {
    "rmse": "RMSE",
    "mae": "Mean absolute error",
    "q2": "Q²",
    "spearman": "Rank correlation",
    "signs_right": "Share of signs right",
}
MOST_BOXES = 150
OUTLIERS_SHOWN = 6


def subject(row: DatasetRow) -> tuple[str, str]:
    """A row's drawing, and its name as a link."""
    drawing = picture(row.structure) if row.compound_id else reaction_picture(row.reaction_id or row.structure)
    return drawing, panels.link(row.compound or row.reaction, row.label)


def _estimates(columns: Mapping[str, Estimate]) -> SafeString:
    def cell(estimate: Estimate, name: str) -> str:
        value, bounds = figure(getattr(estimate, name)), estimate.bounds.get(name)
        return f"{value} ({' to '.join(map(figure, bounds))})" if bounds else value

    return panels.table(
        ["", *columns], [(label, *(cell(one, name) for one in columns.values())) for name, label in SCORES.items()]
    )


def validation(report: Report, dataset: Dataset, unusual_rows: Sequence[int] = ()) -> list[Panel]:
    rows = dataset.scored_rows.select_related("compound", "reaction").in_bulk()
    held_out = sorted(((rows[point.row], point) for point in report.held_out), key=lambda pair: -pair[0].value)
    missed = sorted(held_out, key=lambda pair: -abs(pair[0].value - pair[1].predicted))
    shown_panels = [panel for one in report.validations for panel in _on_a_split(one, dataset, rows)]
    if len(report.curve) > 1:
        note = "The same folds, trained on fewer rows. The dashed line is the mean."
        shown_panels.append(Panel("Learning curve", charts.learning_curve(report.curve, report.mean.rmse), note, False))
    shown_panels.append(Panel("Outliers", _drawn(missed), "The largest held-out errors.", wide=False))
    drawn = held_out[:: (step := -(-len(held_out) // MOST_BOXES))]
    chart = charts.boxes(
        [row.name for row, _ in drawn],
        [row.value for row, _ in drawn],
        [point.box for _, point in drawn],
        dataset.assay.quantity_label,
    )
    note = "A box shows the spread of a held-out prediction, and a diamond marks the result."
    shown_panels.append(Panel("Predictions by row", chart, f"{note} One row in {step} is drawn." if step > 1 else note))
    if unusual := [pair for pair in missed if pair[0].id in unusual_rows]:
        note = "An autoencoder cannot rebuild their descriptors from what it learnt of the others."
        shown_panels.append(Panel(f"Unusual compounds ({len(unusual)})", _drawn(unusual), note, wide=False))
    return shown_panels


def _on_a_split(found: Validation, dataset: Dataset, rows: Mapping[int, DatasetRow]) -> list[Panel]:
    split, columns, notices = (
        kinds.of(dataset.assay).splits[found.split],
        {"This model": found, "The mean": found.mean},
        [],
    )
    if found.related:
        columns["Median of related assays"] = found.related
    if isinstance(found, Report):
        columns, notices = columns | {"Shuffled results": found.shuffled}, list(found.notes)
        if found.rmse >= found.mean.rmse:
            notices.append("It predicts no better than the mean of its training results.")
    held = "" if found.coverage is None else f"; they hold {100 * found.coverage:.0f} % of the results"
    facts = {
        "Rows scored": f"{found.n:,} of {len(rows):,}",
        "80 % intervals": f"{figure(found.width)} wide on average{held}",
    }
    scored = [rows[point.row] for point in found.held_out]
    values = [row.value for row in scored], [point.predicted for point in found.held_out]
    chart = charts.parity(
        [row.label for row in scored], *values, quantity=dataset.assay.quantity_label, band=3 * found.rmse
    )
    figures = panels.join(panels.notices(notices), panels.facts(facts), _estimates(columns))
    return [
        Panel(
            f"Validation: {split.title}", figures, f"{split.explanation} Brackets hold 95 % bootstrap intervals.", False
        ),
        Panel("Held-out predictions", chart, "The dashed lines lie 3 RMSE from the diagonal.", wide=False),
    ]


def _drawn(pairs: list[tuple[DatasetRow, Point]]) -> SafeString:
    lines = [(*subject(row), figure(row.value), figure(point.predicted)) for row, point in pairs[:OUTLIERS_SHOWN]]
    return panels.table(["Structure", "Name", "Measured", "Predicted"], lines, "None.")


def comparison(model: TrainedModel, other: TrainedModel) -> list[Panel]:
    found, both = comparing.compare(model, other), (model, other)
    ours, theirs = (f"v{one.version}" for one in both)
    records = [
        ("Model", *map(panels.link, both)),
        ("Recipe", *(one.recipe for one in both)),
        ("Dataset", *(panels.link(one.dataset) for one in both)),
        ("Feature set", *(panels.link(one.feature_set) for one in both)),
        ("Split", *(one.split for one in both)),
        ("Held-out rows", *(one.validation.get("n", 0) for one in both)),
        ("Width of the 80 % intervals", *(shown(one.validation.get("width")) for one in both)),
    ]
    scores = _estimates({f"v{one.version}": one.report for one in both if one.report})
    apart = [
        Panel("Records", panels.table(["", ours, theirs], records), wide=False),
        Panel("Validation", scores, "Each on its own folds.", False),
    ]
    if found.gap_bounds is None:
        return apart
    low, high = found.gap_bounds
    verdict = "The data cannot tell them apart." if low <= 0 <= high else f"{ours if high < 0 else theirs} is better."
    note = (
        f"Over the {len(found.first):,} results that both held out, the RMSE of {ours} minus that of {theirs} is "
        f"{number(found.rmse_gap, 2)} (95 % interval: {number(low, 2)} to {number(high, 2)}). {verdict}"
    )
    chart = charts.two_parities(
        [one.name for one in found.first],
        [one.measured for one in found.first],
        {ours: [one.predicted for one in found.first], theirs: [one.predicted for one in found.second]},
        model.assay.quantity_label,
    )
    return [*apart, Panel("Result by result", chart, note)]
