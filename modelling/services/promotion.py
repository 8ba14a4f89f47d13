"""Which version of an assay's model is current."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from core import audit, locks
from core.errors import Refusal
from experiments.models import Assay
from modelling.models import Promotion, TrainedModel
from modelling.validation.report import Report
from modelling.validation.scores import shown


def all_models() -> QuerySet[TrainedModel]:
    return TrainedModel.objects.defer("weights").select_related("assay")


def current_models() -> QuerySet[TrainedModel]:
    latest = Promotion.objects.order_by("assay_id", "-id").distinct("assay_id")
    return all_models().filter(id__in=latest.values("model"))


def marked_models() -> QuerySet[TrainedModel]:
    """Each with `current`."""
    return all_models().annotate(current=Exists(current_models().filter(id=OuterRef("id"))))


def current_model(assay: Assay) -> TrainedModel | None:
    return current_models().filter(assay=assay).first()


def model_of(assay: Assay, version: int | None = None) -> TrainedModel:
    model = current_model(assay) if version is None else all_models().filter(assay=assay, version=version).first()
    if model is None:
        raise Refusal(
            f"{assay} has no model yet: train one." if version is None else f"{assay} has no model {version}."
        )
    return model


def counterpart(model: TrainedModel, version: int | None) -> TrainedModel:
    """The version to compare it with: by default the current one, or else the newest other."""
    if version:
        return model_of(model.assay, version)
    current = current_model(model.assay)
    other = current if current != model else all_models().filter(assay=model.assay).exclude(id=model.id).first()
    if other is None:
        raise Refusal(f"{model.assay} has no other model.")
    return other


def make_current(*, model: TrainedModel, reason: str = "chosen by hand.") -> None:
    Promotion.objects.create(assay=model.assay, model=model, reason=reason, by_id=audit.current_user_id())


def predecessor(model: TrainedModel) -> TrainedModel | None:
    """The version that it first replaced, so that rolling back twice goes two steps back."""
    first = model.promotions.last()
    before = first and model.assay.promotions.filter(id__lt=first.id).first()
    return all_models().get(id=before.model_id) if before else None


@transaction.atomic
def roll_back(*, model: TrainedModel) -> TrainedModel:
    locks.hold_until_commit(locks.Lock.VERSIONING)
    if current_model(model.assay) != model:
        raise Refusal(f"{model} is not the current model, so there is nothing to roll back.")
    if (earlier := predecessor(model)) is None:
        raise Refusal(f"No model was current before {model}.")
    make_current(model=earlier, reason=f"rolled back from v{model.version}.")
    return earlier


@dataclass(frozen=True)
class Contest:
    """The RMSE of a new recipe and of the current model's, on the same folds and rows."""

    rival: TrainedModel
    rmse: float
    rival_rmse: float


@dataclass(frozen=True)
class Decision:
    promoted: bool
    reason: str

    def __str__(self) -> str:
        return f"{'Made current' if self.promoted else 'Not made current'}: {self.reason}"


def decide(report: Report, current: TrainedModel | None, contest: Contest | None, promote: bool) -> Decision:
    """There is a contest where the recipe differs from the current model's, and that one can take the dataset."""
    if current is None:
        return Decision(True, "it is the assay's first model.")
    if promote:
        return Decision(True, "promotion was asked for.")
    if contest is None:
        wins = report.rmse < report.mean.rmse
        verdict = "beats" if wins else "does not beat"
        return Decision(wins, f"its RMSE of {shown(report.rmse)} {verdict} the mean's {shown(report.mean.rmse)}.")
    wins = contest.rmse <= contest.rival_rmse
    return Decision(
        wins,
        f"its RMSE of {shown(contest.rmse)} is {'no worse' if wins else 'worse'} than the "
        f"{shown(contest.rival_rmse)} of v{contest.rival.version}'s recipe on the same folds.",
    )
