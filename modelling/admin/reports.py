"""The panels that show how a model validates, alone or beside another version."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.utils.safestring import SafeString

from core.admin import panels
from core.admin.panels import Panel, number
from modelling.admin import charts, reaction_reports
from modelling.models import Dataset, DatasetRow, TrainedModel
from modelling.services import comparing
from modelling.services.validating import SPLITS
from modelling.validation.report import Point, Report
from modelling.validation.scores import Estimate, shown
from registry.admin.pictures import picture

# By the score's name: its heading and its decimals.
SCORES = {
    "rmse": ("RMSE", 1),
    "mae": ("Mean absolute error", 1),
    "q2": ("Q²", 2),
    "spearman": ("Rank correlation", 2),
    "signs_right": ("Share of signs right", 2),
}
REACTION_SCORES = {name: (label, 2) for name, (label, _) in SCORES.items() if name != "signs_right"}
MOST_BOXES = 150
OUTLIERS_SHOWN = 6


def score_facts(found: Mapping[str, Any]) -> dict[str, Any]:
    return {"Compounds": found["n"]} | {label: number(found[name], digits) for name, (label, digits) in SCORES.items()}


def _estimates(columns: Mapping[str, Estimate], scores: Mapping[str, tuple[str, int]] = SCORES) -> SafeString:
    def cell(estimate: Estimate, name: str, digits: int) -> str:
        value, bounds = getattr(estimate, name), estimate.bounds.get(name)
        return number(value, digits) + (f" ({' to '.join(number(end, digits) for end in bounds)})" if bounds else "")

    lines = [
        (label, *(cell(one, name, digits) for one in columns.values())) for name, (label, digits) in scores.items()
    ]
    return panels.table(["", *columns], lines)


def _learning_curve(report: Report) -> list[Panel]:
    chart = charts.learning_curve(report.curve, report.mean.rmse)
    note = "The same folds, trained on fewer rows. The dashed line is the mean."
    return [Panel("Learning curve", chart, note, wide=False)] if len(report.curve) > 1 else []


def validation(report: Report, dataset: Dataset, unusual_rows: Sequence[int] | None = None) -> list[Panel]:
    if dataset.assay.of_reactions:
        return [*reaction_reports.validation(report, dataset), *_learning_curve(report)]
    rows = dataset.scored_rows.in_bulk()
    held_out = sorted(((rows[point.row], point) for point in report.held_out), key=lambda pair: -pair[0].value)
    names, measured = [row.name for row, _ in held_out], [row.value for row, _ in held_out]
    scores = _estimates({"This model": report, "The mean": report.mean, "Shuffled results": report.shuffled})
    facts = {"Split": SPLITS[report.split], "80 % intervals": f"{number(report.width, 0)} points wide on average"}
    warning = [] if report.rmse < report.mean.rmse else ["It predicts no better than the mean of its training results."]
    step = -(-len(held_out) // MOST_BOXES)
    boxes = charts.boxes(names[::step], measured[::step], [point.box for _, point in held_out[::step]])
    missed = sorted(held_out, key=lambda pair: -abs(pair[0].value - pair[1].predicted))
    return [
        Panel(
            "Validation",
            panels.join(panels.notices(warning), panels.facts(facts), scores),
            f"Each of {report.n:,} compounds is predicted by a fold whose features, scaling and weights never saw it, "
            "in any assay. The brackets hold 95 % bootstrap intervals.",
        ),
        Panel(
            "Held-out predictions",
            charts.parity(names, measured, [point.predicted for _, point in held_out]),
            "Each compound against its result.",
            wide=False,
        ),
        *_learning_curve(report),
        Panel(
            "Predictions by compound",
            boxes,
            "A box spans the held-out predictions of the ensemble's members, and a diamond marks the result."
            + f" One compound in {step} is drawn." * (step > 1),
        ),
        Panel("Outliers", _drawn(missed), "The largest held-out errors.", wide=False),
        *([] if unusual_rows is None else [_unusual([pair for pair in missed if pair[0].id in unusual_rows])]),
    ]


def _unusual(pairs: list[tuple[DatasetRow, Point]]) -> Panel:
    note = "An autoencoder cannot rebuild their descriptors from what it learnt of the others."
    return Panel(f"Unusual compounds ({len(pairs)})", _drawn(pairs), note, wide=False)


def _drawn(pairs: list[tuple[DatasetRow, Point]]) -> SafeString:
    lines = [
        (picture(row.structure), panels.link(row.compound, row.name), number(row.value, 0), number(point.predicted, 0))
        for row, point in pairs[:OUTLIERS_SHOWN]
    ]
    return panels.table(["Structure", "Compound", "Measured", "Predicted"], lines, "None.")


def comparison(model: TrainedModel, other: TrainedModel) -> list[Panel]:
    found, both = comparing.compare(model, other), (model, other)
    ours, theirs = (f"v{one.version}" for one in both)
    records = [
        ("Model", *map(panels.link, both)),
        ("Recipe", *(one.recipe for one in both)),
        ("Dataset", *(panels.link(one.dataset) for one in both)),
        ("Feature set", *(panels.link(one.feature_set) for one in both)),
        ("Split", *(one.report.split for one in both)),
        ("Held-out rows", *(one.report.n for one in both)),
        ("Width of the 80 % intervals", *(shown(one.report.width) for one in both)),
    ]
    scores = _estimates(
        {ours: model.report, theirs: other.report}, REACTION_SCORES if model.assay.of_reactions else SCORES
    )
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
        model.assay.quantity or "IE (%)",
    )
    return [*apart, Panel("Result by result", chart, note)]
