from experiments.models.assays import Assay, Material, Protocol
from experiments.models.bench import Attachment, Experiment, ReferenceLevel, Run, RunEvaluation, SignedSheet
from experiments.models.reactions import ReactionResult
from experiments.models.results import Result

__all__ = [
    "Assay", "Attachment", "Experiment", "Material", "Protocol", "ReactionResult", "ReferenceLevel", "Result", "Run",
    "RunEvaluation", "SignedSheet",
]  # fmt: skip
