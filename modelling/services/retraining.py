"""Retrains an assay's model on its schedule, once its data has changed."""

from django.db.models import QuerySet

from core import jobs
from core.models import Job
from core.progress import Progress
from experiments.models import Assay
from modelling.services import datasets, promotion, training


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
    dataset = datasets.freeze(assay=assay)
    # The newest version counts as well as the current one, or a rejection or a roll-back would be undone.
    models = (promotion.current_model(assay), promotion.all_models().filter(assay=assay).first())
    pending = Job.objects.filter(kind=training.train.name, state__in=Job.UNFINISHED, parameters__dataset_id=dataset.id)
    if pending.exists() or any(model and model.dataset_id == dataset.id for model in models):
        return "unchanged."
    training.request_training(assay=assay, dataset=dataset)
    return f"retraining on {dataset}."
