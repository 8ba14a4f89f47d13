from experiments.models.assays import Assay, Material, Protocol
from experiments.models.bench import (
    Attachment,
    Experiment,
    ReferenceLevel,
    Run,
    RunComponent,
    RunEvaluation,
    SignedSheet,
)
from experiments.models.reactions import ReactionResult
from experiments.models.results import Result, ResultComponent

__all__ = [
    "Assay", "Attachment", "Experiment", "Material", "Protocol", "ReactionResult", "ReferenceLevel", "Result",
    "ResultComponent", "Run", "RunComponent", "RunEvaluation", "SignedSheet",
]  # fmt: skip
