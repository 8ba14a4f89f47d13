"""Which compounds can no longer be tested blind, by their keys without stereo, and what a model knows of them."""

from collections import defaultdict
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Left

from experiments.models import Assay, Run
from experiments.services import ever_measured
from modelling.models import BlindTest, Candidate, TrainedModel
from registry.chemistry.identifiers import SKELETON


def _skeletons(rows: QuerySet, compound: str = "compound") -> set[str]:
    return set(rows.order_by().values_list(Left(f"{compound}__inchikey", SKELETON), flat=True).distinct()) - {None}


def knowledge(model: TrainedModel) -> dict[str, list[dict[str, Any]]]:
    """By compound: each row of its dataset that the model learnt, in whichever assay."""
    rows = model.dataset.rows.all() if model.resolved_recipe.pooled else model.dataset.scored_rows
    # A compound may have been corrected or merged since.
    keys = ("group", "compound__inchikey", "compound__merged_into__inchikey")
    known = defaultdict(list)
    for assay_id, assay, conditions, value, *names in rows.values_list(
        "assay", "assay__name", "conditions", "value", *keys
    ):
        for skeleton in {name[:SKELETON] for name in names if name}:
            known[skeleton].append({"assay_id": assay_id, "assay": assay, **conditions, "value": value})
    return dict(known)


def seen_by(model: TrainedModel) -> set[str]:
    """Those whose result in its own assay it was trained on."""
    return {key for key, rows in knowledge(model).items() if any(row["assay_id"] == model.assay_id for row in rows)}


def revealed(assay: Assay) -> set[str]:
    """Those that have, or once had, a result or a reading in the assay."""
    return ever_measured.skeletons(assay)


def _standing_candidates() -> Any:
    return Candidate.objects.exclude(blind_test__state=BlindTest.State.CANCELLED)


def pending(assay: Assay) -> QuerySet[Candidate]:
    return _standing_candidates().remaining().filter(blind_test__assay=assay, measured=None)


def obstacles(model: TrainedModel) -> dict[str, str]:
    """Why a compound cannot become a candidate that this model predicts."""
    insoluble_flasks = Run.objects.filter(deviation=Run.Deviation.INSOLUBLE).select_related(
        "batch__compound", "experiment"
    )
    insoluble_candidates = Candidate.objects.filter(insoluble=True).select_related("compound", "blind_test__assay")
    return {
        **{
            run.batch.compound.skeleton: f"marked insoluble in the experiment {run.experiment}"
            for run in insoluble_flasks
            if run.batch and not run.further
        },
        **{one.compound.skeleton: f"marked insoluble in {one.blind_test}" for one in insoluble_candidates},
        **dict.fromkeys(_skeletons(pending(model.assay)), "in a blind test already"),
        **dict.fromkeys(seen_by(model), "known to the model"),
        **dict.fromkeys(revealed(model.assay), "tested already"),
    }


def not_to_propose(model: TrainedModel) -> set[str]:
    """The obstacles, and what only a person should choose: compounds on the bench, and those once dropped."""
    on_bench = Run.objects.filter(experiment__assay=model.assay)
    dropped = _standing_candidates().filter(~Q(dropped_because=""), blind_test__assay=model.assay)
    return {*obstacles(model), *_skeletons(on_bench, "batch__compound"), *_skeletons(dropped)}
