"""Which compounds an assay has ever had a result or a reading for. The audit trail remembers the deleted ones."""

from datetime import datetime
from typing import Any

from django.db.models import Model, Q
from django.db.models.functions import Coalesce, Left

from core import audit
from experiments.models import Assay, Experiment, Result, ResultComponent, Run
from experiments.models.bench import has_measurements
from registry.chemistry.identifiers import SKELETON
from registry.models import Batch, Compound


def skeletons(assay: Assay) -> set[str]:
    """Their keys without stereo."""
    experiments = _ever(Experiment, "id", assay=assay)
    batches = _ever(Run, "batch", has_measurements(), experiment__in=experiments, batch__isnull=False)
    compounds = _ever(Result, "compound", assay=assay) | _present_or_deleted(Batch, batches, "compound")
    # A mixture tells something about each of its components.
    compounds |= _ever(ResultComponent, "compound", result__in=_ever(Result, "id", assay=assay))
    # An alias's own structure may have been a mistake.
    return _present_or_deleted(Compound, compounds, Left(Coalesce("merged_into__inchikey", "inchikey"), SKELETON))


def had_result(assay: Assay, compound: Compound, before: datetime) -> bool:
    """Whether a result had been entered by then, for the compound or for one that is now merged into it."""
    ids = [compound.id, *compound.aliases.values_list("id", flat=True)]
    return audit.events(Result).filter(assay=assay, compound__in=ids, pgh_created_at__lt=before).exists()


def _ever(model: type[Model], column: str, *conditions: Q, **lookup: Any) -> set[int]:
    tables = (model._default_manager.order_by(), audit.events(model))
    return {
        value
        for rows in tables
        for value in rows.filter(*conditions, **lookup).values_list(column, flat=True).distinct()
    }


def _present_or_deleted(model: type[Model], ids: set[int], column: Any) -> set[Any]:
    tables = (model._default_manager.all(), audit.events(model).filter(pgh_label="delete"))
    return {value for rows in tables for value in rows.filter(id__in=ids).values_list(column, flat=True)}
