"""Which version of an assay's model is current, and how it came to be. `deciding` has the rule for new versions."""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from core import audit, locks
from core.errors import Refusal
from experiments.models import Assay
from modelling.models import Promotion, TrainedModel
from modelling.services.datasets import freezing
from modelling.services.training import methods

# How a model's `decision` starts.
PROMOTED, NOT_PROMOTED = "Made current: ", "Not made current: "


def all_models() -> QuerySet[TrainedModel]:
    return TrainedModel.objects.defer("weights").select_related("assay")


def current_models() -> QuerySet[TrainedModel]:
    latest = Promotion.objects.order_by("assay_id", "-id").distinct("assay_id")
    return all_models().filter(id__in=latest.values("model"))


def marked_models() -> QuerySet[TrainedModel]:
    """All models, each with an attribute `current` that says whether it is."""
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
    if version == model.version:
        raise Refusal(f"That is {model} itself: name another version.")
    if version:
        return model_of(model.assay, version)
    current = current_model(model.assay)
    other = current if current != model else all_models().filter(assay=model.assay).exclude(id=model.id).first()
    if other is None:
        raise Refusal(f"{model.assay} has no other model.")
    return other


def standing_choice(assay: Assay) -> Promotion | None:
    return assay.promotions.first()


def record(model: TrainedModel, reason: str, *, data_hash: str, previous: Promotion | None) -> None:
    Promotion.objects.create(
        assay=model.assay,
        model=model,
        reason=reason,
        data_hash=data_hash,
        previous=previous,
        by_id=audit.current_user_id(),
    )


@transaction.atomic
def make_current(*, model: TrainedModel) -> None:
    locks.hold_until_commit(locks.Lock.VERSIONING)
    methods.require_unchanged(model)
    standing = standing_choice(model.assay)
    if standing is None or standing.model_id != model.id:
        record(model, "it was chosen by hand.", data_hash=freezing.todays_hash(model.assay), previous=standing)


def predecessor(model: TrainedModel) -> TrainedModel | None:
    """For the current model: the one that was current just before it, or that one's refit."""
    standing = standing_choice(model.assay)
    if standing is None or standing.model_id != model.id or standing.previous is None:
        return None
    earlier = all_models().get(id=standing.previous.model_id)
    while methods.changed(earlier) and (refit := all_models().filter(refit_of=earlier).first()):
        earlier = refit
    return earlier


@transaction.atomic
def roll_back(*, model: TrainedModel) -> TrainedModel:
    """Takes back the latest choice, so that rolling back twice goes two steps back."""
    locks.hold_until_commit(locks.Lock.VERSIONING)
    standing = standing_choice(model.assay)
    if standing is None or standing.model_id != model.id:
        raise Refusal(f"{model} is not the current model, so there is nothing to roll back.")
    if standing.previous is None or (earlier := predecessor(model)) is None:
        raise Refusal(f"No model was current before {model}.")
    methods.require_unchanged(earlier)
    data_hash = freezing.todays_hash(model.assay)
    record(earlier, f"v{model.version} was rolled back.", data_hash=data_hash, previous=standing.previous.previous)
    return earlier


@dataclass(frozen=True)
class HistoryEntry:
    when: datetime
    model: TrainedModel
    by: str
    became_current: bool
    reason: str

    def __str__(self) -> str:
        return f"{'Became' if self.became_current else 'Did not become'} current: {self.reason}"


def history(assay: Assay) -> list[HistoryEntry]:
    """Each change of the current model and each version that was passed over, the latest first."""
    models = all_models().filter(assay=assay).defer("validation", "solvents", "descriptors").in_bulk()
    entries = [
        HistoryEntry(one.created_at, models[one.model_id], str(one.by or "Eudio"), True, one.reason)
        for one in assay.promotions.select_related("by")
    ]
    entries += [
        HistoryEntry(model.created_at, model, "Eudio", False, model.decision.removeprefix(NOT_PROMOTED))
        for model in models.values()
        if model.decision.startswith(NOT_PROMOTED)
    ]
    return sorted(entries, key=lambda entry: entry.when, reverse=True)
