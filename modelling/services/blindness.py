"""Which compounds can no longer be tested blind, by their keys without stereo."""

from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Coalesce, Left, Lower, NullIf

from experiments.models import Assay, Material, Result, Run
from modelling.models import Candidate, TrainedModel
from registry.chemistry.identifiers import SKELETON


def _skeletons(rows: QuerySet, compound: str = "compound") -> set[str]:
    return set(rows.order_by().values_list(Left(f"{compound}__inchikey", SKELETON), flat=True).distinct()) - {None}


def _on_same_material(assay: Assay) -> QuerySet[Assay]:
    """The literature's ZE41 counts as the lab's, since it may well report the same measurements."""
    alloys = Material.objects.annotate(known_as=Lower(Coalesce(NullIf("alloy", Value("")), "name")))
    own = alloys.get(assay=assay)
    return Assay.objects.filter(material__in=alloys.filter(metal__iexact=own.metal, known_as=own.known_as))


def seen_by(model: TrainedModel) -> set[str]:
    """Those whose result on its material it was trained on, in whichever assay."""
    rows = model.dataset.rows.filter(assay__in=_on_same_material(model.assay))
    # A compound may have been corrected or merged since.
    return {*rows.values_list("group", flat=True), *_skeletons(rows), *_skeletons(rows, "compound__merged_into")}


def revealed(assay: Assay) -> set[str]:
    """Those with a result or a reading in the assay, signed off or not."""
    read = Run.objects.filter(experiment__assay=assay, times_h__len__gt=0)
    return _skeletons(Result.objects.filter(assay=assay)) | _skeletons(read, "batch__compound")


def pending(assay: Assay) -> QuerySet[Candidate]:
    return Candidate.objects.remaining().filter(blind_test__assay=assay, measured=None)


def obstacles(model: TrainedModel) -> dict[str, str]:
    """Why a compound cannot become a candidate that this model predicts."""
    insoluble = _skeletons(Run.objects.filter(deviation=Run.Deviation.INSOLUBLE), "batch__compound")
    insoluble |= _skeletons(Candidate.objects.filter(insoluble=True))
    return {
        **dict.fromkeys(insoluble, "known to be insoluble"),
        **dict.fromkeys(_skeletons(pending(model.assay)), "in a blind test already"),
        **dict.fromkeys(seen_by(model), "known to the model"),
        **dict.fromkeys(revealed(model.assay), "tested already"),
    }


def not_to_propose(model: TrainedModel) -> set[str]:
    """The obstacles, and what only a person should choose: compounds on the bench, and those once dropped."""
    on_bench = Run.objects.filter(experiment__assay=model.assay)
    dropped = Candidate.objects.filter(~Q(dropped_because=""), blind_test__assay=model.assay)
    return {*obstacles(model), *_skeletons(on_bench, "batch__compound"), *_skeletons(dropped)}
