"""Retrains an assay's model on its schedule, once its data has changed."""

from django.db.models import QuerySet

from core import jobs
from core.models import Job
from core.progress import Progress
from experiments.models import Assay
from modelling.models import Dataset
from modelling.services.datasets import freezing
from modelling.services.training import fitting, promotion


def request_check(*, assay: Assay) -> Job:
    return jobs.enqueue(retrain_changed, assay_id=assay.id)


def checks_of(assay: Assay) -> QuerySet[Job]:
    return Job.objects.filter(kind=retrain_changed.name, parameters__assay_id=assay.id).order_by("-id")


@jobs.kind(
    "retrain_changed", "Retrain if the data has changed", jobs.Rights.of("modelling.trainedmodel"), jobs.Queue.SHORT
)
def retrain_changed(progress: Progress, *, assay_id: int) -> jobs.Finish:
    def finish() -> jobs.Outcome:
        assay = Assay.objects.get(id=assay_id)
        return jobs.Outcome(f"{assay}: {_retrain_if_changed(assay)}")

    return finish


def _retrain_if_changed(assay: Assay) -> str:
    dataset = freezing.freeze(assay=assay)
    if _is_settled(dataset):
        return "unchanged."
    fitting.request_training(assay=assay, dataset=dataset, scheduled=True)
    return f"retraining on {dataset}."


def _is_settled(dataset: Dataset) -> bool:
    """Whether the current model was chosen on this very data, or its recipe has been tried on it since."""
    pending = Job.objects.filter(kind=fitting.train.name, state__in=Job.UNFINISHED, parameters__dataset_id=dataset.id)
    standing = promotion.standing_choice(dataset.assay)
    if standing is None:
        return pending.exists()
    current = promotion.all_models().get(id=standing.model_id)
    if dataset.hash in (standing.data_hash, current.dataset.hash):
        return True
    tried = promotion.all_models().filter(dataset=dataset, created_at__gt=standing.created_at)
    attempts = [(model.recipe, model.vote) for model in tried]
    attempts += [(job.parameters["recipe"], job.parameters["vote"]) for job in pending]
    return any(current.follows(*attempt) for attempt in attempts)
