"""The one rule for whether a newly trained version becomes the current model."""

from dataclasses import dataclass

from modelling.models import Promotion, TrainedModel
from modelling.science.validation.scores import shown
from modelling.services.datasets import freezing
from modelling.services.training import comparing, promotion


@dataclass(frozen=True)
class Contest:
    """The RMSE of a new recipe and of the rival's, on the same folds and rows."""

    rival: TrainedModel
    rmse: float
    rival_rmse: float


@dataclass(frozen=True)
class Circumstances:
    """How a new version came about."""

    promote: bool
    scheduled: bool
    # Whether its dataset held the assay's results as they were when the training was asked for.
    on_todays_data: bool
    # The current model while it was trained, and the contest if that has another recipe which can take the dataset.
    rival: TrainedModel | None
    contest: Contest | None


@dataclass(frozen=True)
class Decision:
    promoted: bool
    reason: str


def store(model: TrainedModel, claim: Circumstances) -> None:
    """Saves the new version with its decision. The caller holds the lock that its number was drawn under."""
    standing = promotion.standing_choice(model.assay)
    decision = _decide(model, claim, standing)
    model.decision = (promotion.PROMOTED if decision.promoted else promotion.NOT_PROMOTED) + decision.reason
    model.save()
    if not decision.promoted:
        return
    if standing and model.refit_of_id:
        promotion.record(model, decision.reason, data_hash=standing.data_hash, previous=standing.previous)
    else:
        data_hash = freezing.todays_hash(model.assay) if claim.promote else model.dataset.hash
        promotion.record(model, decision.reason, data_hash=data_hash, previous=standing)


def _decide(model: TrainedModel, claim: Circumstances, standing: Promotion | None) -> Decision:
    if standing is None:
        return Decision(True, "it is the assay's first model.")
    if model.refit_of:
        reason = f"it is v{model.refit_of.version}, refitted because Eudio's method has changed."
        return Decision(model.refit_of_id == standing.model_id, reason)
    if claim.promote:
        return Decision(True, "promotion was asked for.")
    current = promotion.all_models().get(id=standing.model_id)
    if objection := _brings_nothing_new(model, claim, standing, current):
        return Decision(False, objection)
    if not current.report:
        return Decision(True, f"it has newer data than v{current.version}, which could not be validated.")
    decision = _on_its_own_folds(model, claim)
    if decision.promoted and (objection := _is_clearly_worse(model, current)):
        return Decision(False, objection)
    return decision


def _on_its_own_folds(model: TrainedModel, claim: Circumstances) -> Decision:
    if not model.report:
        return Decision(False, "it has too few results to be validated.")
    if claim.contest is None:
        wins = model.report.rmse < model.report.mean.rmse
        verdict = "beats" if wins else "does not beat"
        return Decision(
            wins, f"its RMSE of {shown(model.report.rmse)} {verdict} the mean's {shown(model.report.mean.rmse)}."
        )
    contest = claim.contest
    wins = contest.rmse <= contest.rival_rmse
    return Decision(
        wins,
        f"its RMSE of {shown(contest.rmse)} is {'no worse' if wins else 'worse'} than the "
        f"{shown(contest.rival_rmse)} of v{contest.rival.version}'s recipe on the same folds.",
    )


def _brings_nothing_new(model: TrainedModel, claim: Circumstances, standing: Promotion, current: TrainedModel) -> str:
    dataset = model.dataset
    overtaken = dataset.version < current.dataset.version and dataset.hash != freezing.todays_hash(model.assay)
    if overtaken or not claim.on_todays_data:
        return f"{dataset} does not hold today's results."
    if dataset.hash in (standing.data_hash, current.dataset.hash):
        tried = promotion.all_models().filter(dataset=dataset)
        if claim.scheduled or any(one.follows(model.recipe, model.vote) for one in (current, *tried)):
            return f"neither the data nor the recipe is new since v{current.version} became current."
    compared_with = claim.rival or model
    if not current.follows(compared_with.recipe, compared_with.vote):
        return f"v{current.version}, of another recipe, became current meanwhile."
    return ""


def _is_clearly_worse(model: TrainedModel, current: TrainedModel) -> str:
    found = comparing.against_results_of(current, model)
    if found is None or not found.is_clearly_worse:
        return ""
    return (
        f"on {found.n:,} results that v{current.version} was validated on too, its RMSE of {shown(found.rmse)} is "
        f"clearly worse than that one's {shown(found.earlier_rmse)}. Check the results that are new or changed."
    )
