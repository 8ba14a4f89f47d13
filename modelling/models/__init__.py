from modelling.models.blind_tests import BlindTest, Candidate, SealedPrediction
from modelling.models.descriptors import Computed, DescriptorTable, ImportedValues, SuppliedGeometry
from modelling.models.landscapes import CatalogueColumn, Landscape
from modelling.models.schedules import Schedule
from modelling.models.versions import Dataset, DatasetRow, FeatureSet, Promotion, TrainedModel

__all__ = [
    "BlindTest", "Candidate", "CatalogueColumn", "Computed", "Dataset", "DatasetRow", "DescriptorTable", "FeatureSet",
    "ImportedValues", "Landscape", "Promotion", "Schedule", "SealedPrediction", "SuppliedGeometry", "TrainedModel",
]  # fmt: skip
