from modelling.models.blind_tests import BlindTest, Candidate, Manifest, SealedPrediction
from modelling.models.descriptors import Computed, DescriptorTable, ImportedValues, SuppliedGeometry
from modelling.models.landscapes import CatalogueColumn, Landscape
from modelling.models.rankings import RankedCompound, Ranking
from modelling.models.relations import Relation
from modelling.models.schedules import Schedule
from modelling.models.versions import Dataset, DatasetRow, FeatureSet, Promotion, TrainedModel

__all__ = [
    "BlindTest", "Candidate", "CatalogueColumn", "Computed", "Dataset", "DatasetRow", "DescriptorTable", "FeatureSet",
    "ImportedValues", "Landscape", "Manifest", "Promotion", "RankedCompound", "Ranking", "Relation", "Schedule",
    "SealedPrediction", "SuppliedGeometry", "TrainedModel",
]  # fmt: skip
