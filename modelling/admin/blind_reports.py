"""The panels of a blind test's page."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from core.admin import panels
from core.admin.figures import INHIBITOR, NEUTRAL, figure, label
from core.admin.panels import Panel, number
from experiments.models import Run
from experiments.models.setup import Setup
from modelling.admin import charts
from modelling.models import BlindTest, Candidate
from modelling.services.blind_tests import lifecycle, ordering, scoring
from modelling.services.blind_tests.supply import Supply
from modelling.services.discovery.choices import SelectionChoices
from modelling.services.training import promotion
from registry.admin.pictures import picture
from registry.chemistry.hazards import Hazards
from registry.services import safety

SCORES = {"n": "Compounds", "rmse": "RMSE", "mae": "MAE", "spearman": "Rank correlation"}
SHARES = {"signs_right": "Signs right", "coverage": "Inside the 80 % interval"}
MOST_BOXES = 100


def page(test: BlindTest, user: Any) -> list[Panel]:
    candidates = list(scoring.candidates_of(test).select_related("experiment"))
    remaining = [one for one in candidates if one.remains]
    is_open = test.state in BlindTest.OPEN

    def offer(permission: str, name: str, text: str, *row: int, **query: Any) -> str:
        address = f"{reverse(f'admin:modelling_blindtest_{name}', args=row)}?{urlencode(query)}"
        allowed = (is_open or name == "unmark_insoluble") and user.has_perm(f"modelling.{permission}")
        return format_html('<a class="eu-button eu-quiet" href="{}">{}</a> ', address, text) if allowed else ""

    sealing = panels.join(
        offer("add_sealedprediction", "import_predictions", "Seal your own", assay=test.assay.name, round=test.round),
        offer("add_sealedprediction", "seal_model", "Seal another model's", test.id),
    )
    shown = [Panel("Blind test", panels.join(_steps(test), panels.facts(_details(test, remaining, sealing))))]
    if test.scores:
        shown += _score(test, candidates)
    not_run = dict(
        Run.objects.filter(experiment__assay=test.assay, deviation__in=Run.NOT_RUN).values_list(
            "batch__compound", "deviation"
        )
    )

    def outcome(one: Candidate) -> str:
        query: dict[str, Any] = {"compound": one.compound.code}
        others = panels.notices(f"Not scored: {text}" for text in lifecycle.not_scored(one))
        take_back = offer("add_blindtest", "add_compounds", "Add", test.id, compounds=one.compound.code)
        if one.dropped_because:
            unmark = offer("change_blindtest", "unmark_insoluble", "Not insoluble", test.id, **query)
            measured = [] if one.measured is None else [f"Its result is {test.assay.shown(one.measured)}."]
            return panels.join(
                format_html("<div>Dropped: {}</div>", one.dropped_because),
                panels.notices([*measured, *(["Marked insoluble, for every assay."] if one.insoluble else [])]),
                others,
                unmark if one.insoluble else "" if one.results else take_back,
            )
        if one.measured is not None:
            return panels.join(panels.figure(one.measured), others)
        if one.reserve:
            return take_back
        if deviation := not_run.get(one.compound_id):
            query["reason"] = Run.Deviation(deviation).label
        awaited = panels.link(one.experiment) if one.experiment else "Awaited"
        return panels.join(
            format_html("<div>{}</div>", panels.NOTHING if test.cancelled_at else awaited),
            panels.notices([f"{query['reason']} at the bench"] if deviation else []),
            others,
            offer("change_blindtest", "drop", "Drop", test.id, **query),
        )

    hazards = safety.of(one.compound for one in candidates)
    supplies = dict(zip(candidates, ordering.supplies(test, candidates), strict=True))

    def table(rows: Sequence[Candidate], last: str) -> SafeString:
        header = [
            "Structure",
            "Candidate",
            "Why",
            "Hazards",
            "Amount",
            f"Predicted {test.assay.quantity_label}",
            last,
        ]
        return panels.table(
            header, ((*_line(one, hazards[one.compound_id], supplies[one]), outcome(one)) for one in rows)
        )

    chosen = table([one for one in candidates if not one.reserve], "Measured")
    more, note = (
        offer("add_blindtest", "add_compounds", "Add more", test.id),
        _total([supplies[one] for one in remaining]),
    )
    shown += [Panel("Candidates", panels.join(chosen, more), note), *_trade_off(test, remaining)]
    if is_open and (reserve := [one for one in candidates if one.reserve]):
        shown.append(Panel("Reserve", table(reserve, ""), "The first that is still free replaces a dropped candidate."))
    return shown


def _steps(test: BlindTest) -> SafeString:
    stages: list[BlindTest.State] = [state for state in BlindTest.State if state != BlindTest.State.CANCELLED]
    reached = -1 if test.cancelled_at else stages.index(BlindTest.State(test.state))
    steps = (("eu-reached" if at <= reached else "", stage.label) for at, stage in enumerate(stages))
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
        choices = SelectionChoices.of(**test.choices)
        aim = f" for {choices.aim_in(test.assay)}" if test.strategy in ("bayesian", "exploit") else ""
        how = f"From {test.catalogue or 'a deleted catalogue'}, by {test.strategy}{aim}, with seed {test.seed}."
    predictors = [
        panels.link(several[0].model) if several[0].model else f"{several[0].predictor} (your own)"
        for several in scoring.by_predictor(remaining)
    ]
    awaiting = " The others await sign-off." if test.state == BlindTest.State.MEASURED else ""
    changes = test.sealed_conditions.changes_to(Setup.of(test.assay)) if test.state in BlindTest.OPEN else []
    warnings = (
        [f"The assay now has {' and '.join(changes)}, so a result entered now does not score."] if changes else []
    )
    cancelled = test.cancelled_at and (
        f"On {timezone.localdate(test.cancelled_at)} by {test.cancelled_by or 'a command'}: {test.cancelled_because}"
    )
    return {
        "Cancelled": cancelled and panels.notices([cancelled]),
        "Results": state + awaiting,
        "Assay": panels.link(test.assay),
        "Sealed for": panels.join(f"{test.sealed_conditions.under(test.asked_conditions)}.", panels.notices(warnings)),
        "Chosen": f"{how}\n{test.notes}".strip(),
        "Predicted by": panels.join(format_html_join("", "<div>{}</div>", ((one,) for one in predictors)), sealing),
        "Manifest": _manifest(test),
        "Retraining": test.scores and _retraining(test),
    }


def _manifest(test: BlindTest) -> str:
    if (latest := test.manifests.defer("predictions").last()) is None:
        return ""
    link = panels.anchor(reverse("admin:modelling_blindtest_manifest", args=[test.id]), "Download it")
    return format_html(
        "SHA-256 <code>{}</code><br>{} and deposit it before measuring. It does not reveal the predictions, and each "
        "further sealing makes a new one.",
        latest.digest,
        link,
    )


def _retraining(test: BlindTest) -> str:
    if model := scoring.model_that_followed(test):
        entry = next(one for one in reversed(promotion.history(test.assay)) if one.model == model)
        return panels.join(panels.link(model), f". {entry}")
    return "No model has been trained on these results yet."


def _score(test: BlindTest, candidates: Sequence[Candidate]) -> list[Panel]:
    scores, groups = [test.scores or {}, *test.other_scores], scoring.scored_groups(test, candidates)
    lines = [
        (name, *(one[key] if key == "n" else panels.figure(one[key]) for one in scores)) for key, name in SCORES.items()
    ]
    for key, name in SHARES.items():
        lines.append((name, *(panels.NOTHING if one[key] is None else f"{one[key]:.0%}" for one in scores)))
    table = panels.table(["", *(f"{one['predictor']}: {one['compounds']}" for one in scores)], lines)
    dropped = panels.notices(
        f"{one} has been measured, and is not in the score. It was dropped: {one.dropped_because}"
        for one in scoring.dropped_and_revealed(test, candidates)
    )
    note = "New compounds are scored apart from those whose results in other assays the model had learnt."
    ranked = sorted((one for one in candidates if one.remains), key=lambda one: -(one.measured or 0))
    names, measured = [one.compound.name or one.compound.code for one in ranked], [one.measured or 0 for one in ranked]
    sealed = [one.prediction for one in ranked]
    above, below = [(one.high or 0) - one.value for one in sealed], [one.value - (one.low or 0) for one in sealed]
    bars = {"array": above, "arrayminus": below, "color": NEUTRAL, "thickness": 0.6, "width": 0}
    step = -(-len(ranked) // MOST_BOXES)
    return [
        Panel("Score", panels.join(dropped, table), note, wide=False),
        Panel("Errors", _errors(groups, test.assay.quantity_label), "Each predictor's, by compound.", wide=False),
        Panel(
            "Sealed predictions",
            charts.parity(
                names, measured, [one.value for one in sealed], quantity=test.assay.quantity_label, error_y=bars
            ),
            "The bars are the 80 % intervals.",
            wide=False,
        ),
        Panel(
            "Predictions by compound",
            charts.boxes(
                names[::step], measured[::step], [one.box for one in sealed[::step]], test.assay.quantity_label
            ),
            "A box shows the spread of a prediction, and a diamond marks the result.",
            wide=False,
        ),
    ]


def _errors(groups: Sequence[scoring.ScoredGroup], quantity: str) -> SafeString:
    boxes = [
        {
            "type": "box",
            "x": [one.value - (one.candidate.measured or 0) for one in group.predictions],
            "text": [label(str(one.candidate)) for one in group.predictions],
            "name": f"{label(group.predictor)}<br>{group.compounds}",
            "boxpoints": "all",
            "pointpos": 0,
            "line": {"color": INHIBITOR if group.predictions[0].model_id else NEUTRAL, "width": 1},
        }
        for group in groups
    ]
    axis = {"autorange": "reversed", "type": "category"}
    return figure(boxes, x=f"Predicted − measured {label(quantity)}", y="", height=140 + 60 * len(boxes), yaxis=axis)


def _total(supplies: Sequence[Supply | None]) -> str:
    costs = [one.cost for one in supplies if one and one.cost is not None]
    note = "Below each prediction stands its 80 % interval. A compound without data on hazards is not thereby safe."
    if not any(costs):
        return note
    unknown = f", without {len(supplies) - len(costs)} whose cost is not known" if len(costs) < len(supplies) else ""
    return f"The order costs {sum(costs):,.2f}{unknown}. {note}"


def _trade_off(test: BlindTest, remaining: Sequence[Candidate]) -> list[Panel]:
    if not (chosen := [one for one in remaining if one.elsewhere]):
        return []
    axes = [
        f"{test.assay}: {test.assay.quantity_label}",
        *(f"{one['assay']}: {one['quantity']}" for one in chosen[0].elsewhere),
    ]
    values = [[one.prediction.value, *(other["prediction"] for other in one.elsewhere)] for one in chosen]
    chart = charts.trade_off(list(map(str, chosen)), values, [bool(one.unbeaten) for one in chosen], axes)
    lines = [
        (panels.link(one.compound), *map(panels.figure, own), "Yes" if one.unbeaten else "")
        for one, own in zip(chosen, values, strict=True)
    ]
    note = "A candidate is unbeaten if no other is expected to be better in every assay."
    return [
        Panel("Trade-off", chart, "The first two assays. The unbeaten candidates are coloured.", wide=False),
        Panel("Expected in each assay", panels.table(["Candidate", *axes, "Unbeaten"], lines), note, wide=False),
    ]


def _line(candidate: Candidate, hazards: Hazards, supply: Supply | None) -> tuple[str, ...]:
    sealed = candidate.prediction
    doubt = [f"May not dissolve: about {candidate.solubility_M:.1g} M"] if candidate.doubtful else []
    if sealed.known_from:
        doubt.append(f"Known to the model from {', '.join(dict.fromkeys(row['assay'] for row in sealed.known_from))}")
    parent = candidate.parent and panels.join(
        " It resembles the tested ", panels.link(candidate.parent), f" ({number(candidate.similarity, 3)})."
    )
    amounts = [f"{candidate.concentration_M:g} M", *([f"{supply.grams:.3g} g", supply.order] if supply else [])]
    amounts += [f"costs {supply.cost:,.2f}"] if supply and supply.cost else []
    return (
        picture(sealed.structure),
        panels.join(panels.link(candidate.compound, candidate.batch), panels.notices(doubt)),
        panels.join(candidate.reason, parent or ""),
        panels.notices([str(hazards)]) if hazards.codes or hazards.classes else str(hazards),
        _stacked(amounts),
        panels.join(
            _stacked([panels.figure(sealed.value), f"{panels.figure(sealed.low)} to {panels.figure(sealed.high)}"]),
            panels.notices([] if sealed.in_domain else ["Out of domain"]),
        ),
    )


def _stacked(texts: Sequence[str]) -> SafeString:
    return format_html_join("", "<div>{}</div>", ((panels.unbroken(text),) for text in texts if text))
