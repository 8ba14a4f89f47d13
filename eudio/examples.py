"""The examples of a new home: the ZE41 study, a starter catalogue and a first model. One job removes them again."""

from importlib import resources
from typing import Any

import pgtrigger
from django.core.files.base import ContentFile
from django.db.models import PROTECT, Q, QuerySet

from core import imports, jobs, locks
from core.errors import Refusal
from core.models import Job
from core.progress import Progress
from core.wording import listed
from experiments.models import Assay, Material, Run
from experiments.services import study
from modelling.models import (
    Candidate,
    Dataset,
    DatasetRow,
    Landscape,
    Manifest,
    Ranking,
    Schedule,
    SealedPrediction,
    TrainedModel,
)
from modelling.models.versions import Evaluation, FeatureSet, Promotion
from modelling.services.training import fitting, schedules
from registry.models import Batch, Catalogue, CatalogueEntry, Compound

STUDY, CATALOGUE = "ze41", "NCI 5K"
# Only an administrator has both.
PERMISSIONS = ("experiments.delete_assay", "modelling.delete_trainedmodel")
NAMED = 5


def add() -> None:
    """Loads the study, and queues the starter catalogue and a first model. A home with data is left alone."""
    if Compound.objects.exists():
        return
    assay = study.load_study(STUDY)
    Assay.objects.filter(id=assay.id).update(is_example=True)
    fitting.request_training(assay=assay)
    Catalogue.objects.create(name=CATALOGUE, is_example=True)
    records = (resources.files("rdkit") / "Data/NCI/first_5K.smi").read_bytes()
    file = ContentFile(b"smiles\tcatalogue number\n" + records, name="nci-5k.tsv")
    imports.start(imports.upload(kind="compounds", file=file, options={"catalogue": CATALOGUE}))


def exist() -> bool:
    return Assay.objects.filter(is_example=True).exists() or Catalogue.objects.filter(is_example=True).exists()


def what_goes() -> list[str]:
    found = [f"The catalogue {one}." for one in Catalogue.objects.filter(is_example=True)]
    for assay in Assay.objects.filter(is_example=True):
        own = assay.results.exclude(source__in=study.PUBLISHED)
        found.append(
            f"The assay {assay}, with all that is in it: the published results, results of your own ({own.count()}), "
            f"experiments ({assay.experiments.count()}), models ({assay.trainedmodels.count()}) and blind tests "
            f"({assay.blind_tests.count()})."
        )
    return [*found, "Their compounds, unless you have used them elsewhere or given them a bottle."]


def request_removal() -> Job:
    if not exist():
        raise Refusal("There are no examples.")
    return jobs.enqueue_once(remove, title="Remove the examples")


@jobs.kind("remove_examples", "Remove the examples", jobs.Rights.of("eudio.backup"))
def remove(progress: Progress) -> jobs.Finish:
    def finish() -> jobs.Outcome:
        locks.alone()
        locks.registration()
        batches, notes = set(_example_batches().values_list("id", flat=True)), []
        with pgtrigger.ignore():
            for assay in Assay.objects.filter(is_example=True):
                notes += _remove_assay(assay)
            Catalogue.objects.filter(is_example=True).delete()
            removed = _remove_compounds(batches)
        return jobs.Outcome(" ".join([f"Removed the examples, with {removed:,} compounds.", *notes]))

    return finish


def _example_batches() -> QuerySet[Batch]:
    """Those that came with the examples, and that nobody has given a lot or listed in another catalogue."""
    entries = CatalogueEntry.objects.values("batch")
    of_study = Q(label__in=[one.name for one in study.published(STUDY)], supplier="", supplier_code="", cas="")
    came = Batch.objects.filter(of_study | Q(id__in=entries.filter(catalogue__is_example=True)), lot="", extra={})
    return came.exclude(id__in=entries.filter(catalogue__is_example=False))


def _remove_assay(assay: Assay) -> list[str]:
    for schedule in Schedule.objects.filter(assay=assay):
        schedules.delete_schedule(schedule)
    # Each goes before what it refers to.
    for rows in (
        SealedPrediction.objects.filter(candidate__blind_test__assay=assay),
        *(model.objects.filter(blind_test__assay=assay) for model in (Candidate, Manifest)),
        assay.blind_tests.all(),
        Ranking.objects.filter(model__assay=assay),
        Landscape.objects.filter(assay=assay),
        *Promotion.objects.filter(assay=assay).order_by("-id"),
        *TrainedModel.objects.filter(assay=assay).order_by("-id").only("id"),
        FeatureSet.objects.filter(assay=assay),
        *(model.objects.filter(dataset__assay=assay) for model in (Evaluation, DatasetRow)),
        assay.datasets.all(),
        assay.results.all(),
        Run.objects.filter(experiment__assay=assay),
        assay.experiments.all(),
    ):
        rows.delete()
    if learners := sorted({str(one.assay) for one in Dataset.objects.filter(rows__assay=assay).distinct()}):
        Assay.objects.filter(id=assay.id).update(is_example=False)
        return [
            f"{assay} stays as an empty assay, since datasets of {listed(learners, NAMED)} hold its published results."
        ]
    assay.delete()
    Material.objects.filter(id=assay.material.id, assay=None).delete()
    return []


def _protected(model: Any, rows: QuerySet[Any]) -> Q:
    """Those of the rows that something else rests on."""
    used = Q(pk__in=[])
    for relation in model._meta.get_fields(include_hidden=True):
        if getattr(relation, "on_delete", None) is PROTECT:
            referring = relation.related_model._base_manager.filter(**{f"{relation.field.name}__in": rows})
            used |= Q(pk__in=referring.values(relation.field.name))
    return used


def _remove_compounds(batch_ids: set[int]) -> int:
    batches = Batch.objects.filter(id__in=batch_ids)
    compounds = Compound.objects.filter(id__in=batches.values("compound"))
    others = Batch.objects.filter(~Q(id__in=batch_ids) | _protected(Batch, batches), compound__in=compounds)
    unused = compounds.exclude(id__in=others.values("compound")).exclude(_protected(Compound, compounds))
    return (
        Compound.objects.filter(id__in=list(unused.values_list("id", flat=True)))
        .delete()[1]
        .get("registry.Compound", 0)
    )
