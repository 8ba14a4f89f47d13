"""The panels of a blind test's page."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from core.admin import panels
from core.admin.figures import INHIBITOR, NEUTRAL, figure, label
from core.admin.panels import Panel, number
from experiments.models import Run
from modelling.admin import charts
from modelling.models import BlindTest, Candidate, SealedPrediction
from modelling.services import blind_tests, retraining
from modelling.services.candidates import Choices
from registry.admin.pictures import picture

SCORES = {"n": ("Compounds", 0), "rmse": ("RMSE", 1), "mae": ("MAE", 1), "spearman": ("Rank correlation", 2)}
SHARES = {"signs_right": "Signs right", "coverage": "Inside the 80 % interval"}
MOST_BOXES = 100


def page(test: BlindTest, user: Any) -> list[Panel]:
    candidates = list(blind_tests.candidates_of(test).select_related("experiment"))
    remaining = [one for one in candidates if one.remains]
    is_open = test.state in BlindTest.OPEN

    def offer(permission: str, name: str, text: str, *row: int, **query: Any) -> str:
        address = f"{reverse(f'admin:modelling_blindtest_{name}', args=row)}?{urlencode(query)}"
        allowed = is_open and user.has_perm(f"modelling.{permission}")
        return format_html('<a class="eu-button eu-quiet" href="{}">{}</a> ', address, text) if allowed else ""

    sealing = panels.join(
        offer("add_sealedprediction", "import_predictions", "Seal your own", assay=test.assay.name, round=test.round),
        offer("add_sealedprediction", "seal_model", "Seal another model's", test.id),
    )
    shown = [Panel("Blind test", panels.join(_steps(test), panels.facts(_details(test, remaining, sealing))))]
    if test.scores:
        shown += _score(test, remaining)
    not_run = dict(
        Run.objects.filter(experiment__assay=test.assay, deviation__in=Run.NOT_RUN).values_list(
            "batch__compound", "deviation"
        )
    )

    def outcome(one: Candidate) -> str:
        if one.dropped_because:
            return f"Dropped: {one.dropped_because}"
        if one.measured is not None:
            return number(one.measured)
        if one.reserve:
            return offer("add_blindtest", "add_compounds", "Add", test.id, compounds=one.compound.code)
        query = {"compound": one.compound.code}
        if deviation := not_run.get(one.compound_id):
            query["reason"] = Run.Deviation(deviation).label
        return panels.join(
            format_html("<div>{}</div>", panels.link(one.experiment) if one.experiment else "Awaited"),
            panels.notices([f"{query['reason']} at the bench"] if deviation else []),
            offer("change_blindtest", "drop", "Drop", test.id, **query),
        )

    def table(rows: Sequence[Candidate], last: str) -> SafeString:
        header = ["Structure", "Candidate", "Why", "Parent", "Predicted IE (%)", "80 % interval", last]
        return panels.table(header, ((*_line(one), outcome(one)) for one in rows))

    chosen = table([one for one in candidates if not one.reserve], "Measured")
    shown.append(Panel("Candidates", panels.join(chosen, offer("add_blindtest", "add_compounds", "Add more", test.id))))
    if is_open and (reserve := [one for one in candidates if one.reserve]):
        shown.append(Panel("Reserve", table(reserve, ""), "The first that is still free replaces a dropped candidate."))
    return shown


def _steps(test: BlindTest) -> SafeString:
    reached = BlindTest.State.values.index(test.state)
    steps = (("eu-reached" * (at <= reached), name) for at, name in enumerate(BlindTest.State.labels))
    return format_html(
        '<link rel="stylesheet" href="{}"><ol class="eu-life">{}</ol>',
        static("modelling/blind_tests.css"),
        format_html_join("", '<li class="{}">{}</li>', steps),
    )


def _details(test: BlindTest, remaining: Sequence[Candidate], sealing: SafeString) -> dict[str, Any]:
    done = sum(one.measured is not None for one in remaining)
    state = f"{done} of {len(remaining)} candidates have a result that counts."
    how = "By hand."
    if test.strategy:
        choices = Choices.of(**test.choices)
        aim = f" for {choices.aim}" * (test.strategy in ("bayesian", "exploit"))
        how = f"From {test.catalogue or 'a deleted catalogue'}, by {test.strategy}{aim}, with seed {test.seed}."
    predictors = [
        panels.link(several[0].model) if several[0].model else f"{several[0].predictor} (your own)"
        for several in blind_tests.by_predictor(remaining)
    ]
    check = test.scores and retraining.checks_of(test.assay).filter(created_at__gte=test.created_at).first()
    return {
        "Results": state + " The others await sign-off." * (test.state == BlindTest.State.MEASURED),
        "Assay": panels.link(test.assay),
        "Chosen": f"{how}\n{test.notes}".strip(),
        "Predicted by": panels.join(format_html_join("", "<div>{}</div>", ((one,) for one in predictors)), sealing),
        "Retraining": check and panels.link(check, check.message or check.get_state_display()),
    }


def _score(test: BlindTest, remaining: Sequence[Candidate]) -> list[Panel]:
    scores = [test.scores or {}, *test.other_scores]
    lines = [(name, *(number(one[key], digits) for one in scores)) for key, (name, digits) in SCORES.items()]
    for key, name in SHARES.items():
        lines.append((name, *(panels.NOTHING if one[key] is None else f"{one[key]:.0%}" for one in scores)))
    ranked = sorted(remaining, key=lambda one: -(one.measured or 0))
    names, measured = [one.compound.name or one.compound.code for one in ranked], [one.measured or 0 for one in ranked]
    sealed = [one.prediction for one in ranked]
    above, below = [(one.high or 0) - one.value for one in sealed], [one.value - (one.low or 0) for one in sealed]
    bars = {"array": above, "arrayminus": below, "color": NEUTRAL, "thickness": 0.6, "width": 0}
    step = -(-len(ranked) // MOST_BOXES)
    return [
        Panel("Score", panels.table(["", *(one["predictor"] for one in scores)], lines), wide=False),
        Panel("Errors", _errors(blind_tests.by_predictor(remaining)), "Each predictor's, by compound.", wide=False),
        Panel(
            "Sealed predictions",
            charts.parity(names, measured, [one.value for one in sealed], error_y=bars),
            "The bars are the 80 % intervals.",
            wide=False,
        ),
        Panel(
            "Predictions by compound",
            charts.boxes(names[::step], measured[::step], [one.box for one in sealed[::step]]),
            "A box spans the predictions of the ensemble's members, and a diamond marks the result.",
            wide=False,
        ),
    ]


def _errors(predictors: Sequence[Sequence[SealedPrediction]]) -> SafeString:
    boxes = [
        {
            "type": "box",
            "x": [one.value - (one.candidate.measured or 0) for one in several],
            "text": [label(str(one.candidate)) for one in several],
            "name": label(several[0].predictor),
            "boxpoints": "all",
            "pointpos": 0,
            "line": {"color": INHIBITOR if several[0].model_id else NEUTRAL, "width": 1},
        }
        for several in predictors
    ]
    axis = {"autorange": "reversed", "type": "category"}
    return figure(boxes, x="Predicted − measured IE (%)", y="", height=140 + 60 * len(boxes), yaxis=axis)


def _line(candidate: Candidate) -> tuple[str, ...]:
    sealed = candidate.prediction
    doubt = [f"May not dissolve: about {candidate.solubility_M:.1g} M"] * candidate.doubtful
    return (
        picture(sealed.structure),
        panels.join(panels.link(candidate.compound), panels.notices(doubt)),
        candidate.reason,
        panels.join(panels.link(candidate.parent), f" ({number(candidate.similarity, 3)})" if candidate.parent else ""),
        panels.join(number(sealed.value), panels.notices([] if sealed.in_domain else ["Out of domain"])),
        f"{number(sealed.low, 0)} to {number(sealed.high, 0)}",
    )
