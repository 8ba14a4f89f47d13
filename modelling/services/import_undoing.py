"""What datasets, models and blind tests have built on an import."""

from collections.abc import Iterator

import pgtrigger
from django.db.models import Exists, Model, OuterRef, Q

from core.imports.undoing import MOST_NAMED, RULES
from core.made import Made
from core.models import Import
from experiments.models import ReactionResult, Result
from modelling.models import (
    BlindTest,
    Candidate,
    CatalogueColumn,
    Dataset,
    DatasetRow,
    DescriptorTable,
    FeatureSet,
    ImportedValues,
    Landscape,
    RankedCompound,
    Ranking,
    TrainedModel,
)
from modelling.services.features.matrices import SEPARATOR


def _learnt_from(upload: Import) -> Iterator[Model]:
    """Runs count only once they are signed off, which is an obstacle by itself."""
    its, since = Made(upload.made), upload.job.started_at if upload.job else None
    same_compound = its.rows(Result).filter(
        assay=OuterRef("assay"), compound=OuterRef("compound"), value=OuterRef("value")
    )
    same_reaction = its.rows(ReactionResult).filter(assay=OuterRef("assay"), reaction=OuterRef("reaction"))
    later = DatasetRow.objects.filter(dataset__created_at__gt=since or upload.created_at)
    holding = later.filter(Exists(same_compound) | Exists(same_reaction))
    datasets = Dataset.objects.filter(id__in=holding.values("dataset"))
    yield from TrainedModel.objects.filter(dataset__in=datasets).defer("weights")[:MOST_NAMED]
    yield from datasets[:MOST_NAMED]
    scored = its.rows(Result).filter(assay=OuterRef("blind_test__assay"), compound=OuterRef("compound"))
    candidates = Candidate.objects.filter(Exists(scored), measured__isnull=False)
    yield from BlindTest.objects.filter(id__in=candidates.values("blind_test"))[:MOST_NAMED]


def _use_its_descriptors(upload: Import) -> Iterator[Model]:
    tables = DescriptorTable.objects.filter(id__in=Made(upload.made).rows(ImportedValues).values("table"))
    for table in tables:
        names = [f"{table.name}{SEPARATOR}{column}" for column in table.columns]
        for model in (TrainedModel, FeatureSet):
            yield from model.objects.filter(descriptors__overlap=names, created_at__gt=upload.created_at)[:MOST_NAMED]


RULES.own += [ImportedValues]
RULES.shared += [DescriptorTable]
RULES.derived |= {Landscape: Q(), CatalogueColumn: Q(), Ranking: Q(), RankedCompound: Q()}
RULES.dependants += [_learnt_from, _use_its_descriptors]
RULES.around += [lambda upload: pgtrigger.ignore("modelling.ImportedValues:frozen", "modelling.DescriptorTable:frozen")]
RULES.named_by |= {DatasetRow: "dataset", Candidate: "blind_test", ImportedValues: "table"}
