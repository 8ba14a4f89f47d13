"""The three archives. Each is gathered at one moment, whatever is entered meanwhile."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
from django.db import transaction

from core.errors import Refusal
from experiments.models import Assay, Result
from experiments.models.setup import Setup
from experiments.services import evaluation
from modelling.models import BlindTest, TrainedModel
from modelling.services.archives import figures, measurements
from modelling.services.archives.crate import Crate
from modelling.services.archives.figures import Scored
from modelling.services.archives.methods import Methods
from modelling.services.blind_tests import lifecycle, manifests, scoring
from modelling.services.training import downloads

SCORES = ("n", "rmse", "mae", "spearman", "coverage")
SCORED = ("score", "name", "measured", "prediction", "low", "high")
RECORD = ("recipe", "definition", "learner", "parameters", "descriptors", "methods", "libraries", "created_at")


def _add_model(crate: Crate, model: TrainedModel, methods: Methods) -> None:
    record = {"model": str(model), "dataset_sha256": model.dataset.hash} | {
        name: getattr(model, name) for name in RECORD
    }
    crate.add_json("model.json", "The recipe, its constants, and the versions of methods and libraries.", record)
    header, lines = downloads.rows(model.dataset)
    values = model.dataset.rows.values_list("value", flat=True)
    if "value" not in header:
        header, lines = [*header, "value"], ((*line, value) for line, value in zip(lines, values, strict=True))
    crate.add_table("training_data.csv", "The dataset that the model was trained on.", header, lines)
    crate.add_table("folds.csv", "Each row's fold in the model's validation.", *downloads.folds(model))
    methods.of_training(model)


def _add_scores(
    crate: Crate, quantity: str, sources: Sequence[str], groups: dict[str, tuple[dict[str, Any], list[Any]]]
) -> None:
    """Each group has its scores, and pairs of a `Scored` and the values of `sources`, which say where it is from."""
    scores = ((name, *map(found.get, SCORES)) for name, (found, _) in groups.items())
    crate.add_table("scores.csv", "The scores.", ["score", *SCORES], scores)
    rows = ((name, *astuple(one), *more) for name, (_, own) in groups.items() for one, more in own)
    crate.add_table("scored.csv", "The predictions and results that each score is of.", [*SCORED, *sources], rows)
    for number, (name, (_, own)) in enumerate(groups.items(), 1):
        drawn = figures.parity(name, quantity, [one for one, _ in own])
        crate.add_text(f"figures/parity-{number}.svg", f"Predictions against results: {name}.", drawn)


def _finished(crate: Crate, methods: Methods) -> Crate:
    crate.add_text("methods.md", "A methods paragraph, written from the record.", str(methods))
    return crate


@transaction.atomic
def of_blind_test(test: BlindTest) -> Crate:
    lifecycle.lock(test)
    if not test.scores:
        raise Refusal(f"{test} is {test.state}, and has no score yet. Until it has, deposit its manifest.")
    crate, methods = Crate(str(test), f"The sealed predictions, measurements and score of {test}."), Methods()
    *earlier, latest = sealed = manifests.of(test)
    for name, one in (*((f"manifests/{at:04}", one) for at, one in enumerate(earlier, 1)), ("manifest", latest)):
        crate.add_text(f"{name}.json", "What was sealed, and when.", one.content)
        crate.add_text(
            "predictions.csv" if one is latest else f"{name}.csv", "The sealed predictions.", one.predictions
        )
    candidates = list(scoring.candidates_of(test))
    header, lines = lifecycle.table(test)
    lines = [[one.id, *line] for one, line in zip(candidates, lines, strict=True)]
    crate.add_table(
        "candidates.csv", "Every candidate, with why it was chosen or dropped.", ["candidate", *header], lines
    )
    results = test.assay.results.filter(compound__in=[one.compound_id for one in candidates])
    measurements.add_protocol(crate, test.assay)
    measurements.add_results(crate, test.assay, results)

    taken = {one.id: listed["id"] for one in candidates for listed in one.results if not listed["fault"]}
    groups = {}
    for group, found in zip(scoring.scored_groups(test, candidates), [test.scores, *test.other_scores], strict=True):
        own = [
            (
                Scored(str(one.candidate), one.candidate.measured or 0, one.value, one.low, one.high),
                (one.id, taken[one.candidate_id]),
            )
            for one in group.predictions
        ]
        whose = "" if group.predictions[0].model_id else " (the lab's own)"
        groups[f"{group.predictor}{whose}: {group.compounds}"] = found, own
    _add_scores(crate, test.assay.quantity_label, ("prediction_id", "result"), groups)
    _add_model(crate, test.model, methods)
    scored = list(results.filter(id__in=[taken[one.id] for one in candidates if one.remains]))
    methods.of_blind_test(test, sealed)
    methods.of_measuring(test.sealed_conditions.under(test.asked_conditions), test.assay, scored)
    return _finished(crate, methods)


def of_model(model: TrainedModel) -> Crate:
    crate, methods = Crate(str(model), f"The training data, validation and record of {model}."), Methods()
    _add_model(crate, model, methods)
    rows, groups = {row.id: (number, row) for number, row in enumerate(model.dataset.rows.all(), 1)}, {}
    for one in model.validations:
        own = []
        for point in one.held_out:
            number, row = rows[point.row]
            interval = point.interval or model.resolved_recipe.scale.around(np.array(point.predicted), one.spread)
            own.append((Scored(row.label, row.value, point.predicted, *map(float, interval)), (number,)))
        groups[f"{model}: {one.split} split"] = vars(one), own
    _add_scores(crate, model.assay.quantity_label, ("training_row",), groups)
    return _finished(crate, methods)


@transaction.atomic
def of_assay(assay: Assay) -> Crate:
    """Its reported and signed-off results."""
    assay.require(Assay.Kind.COMPOUNDS)
    evaluation.lock(assay)
    chosen = assay.results.exclude(origin=Result.Origin.MEASURED, signed_off=False)
    if not (results := list(chosen.select_related("compound").prefetch_related("compound__batches").order_by("id"))):
        raise Refusal(f"{assay} has no reported or signed-off results.")
    crate, methods = Crate(f"Results of {assay}", f"The results of {assay}, with their raw readings."), Methods()
    measurements.add_protocol(crate, assay)
    measurements.add_results(crate, assay, chosen)
    if assay.measures_efficiency:
        measurements.add_excorr(crate, assay, results)
    drawn = figures.ranking(assay.name, assay.quantity_label, [(one.value, one.sd) for one in results])
    crate.add_text("figures/results.svg", "The results, with their standard deviations.", drawn)
    methods.of_measuring(Setup.of(assay), assay, results)
    return _finished(crate, methods)
