"""What a lab deposits before it measures, so that anybody can later see that the predictions came first."""

import hashlib
import json

from django.utils import timezone

from core.tables.writing import csv_lines
from modelling.models import BlindTest, Manifest, SealedPrediction

HEADER = (
    *("prediction_id", "candidate", "smiles", "concentration_M", "predictor"),
    *("prediction", "low", "high", "sealed_at"),
)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _written_now(test: BlindTest, previous: Manifest | None) -> Manifest:
    sealed = list(SealedPrediction.objects.filter(candidate__blind_test=test).select_related("candidate"))
    lines = (
        (
            *(one.id, one.candidate_id, one.structure, one.candidate.concentration_M, one.predictor),
            *(one.value, one.low, one.high, one.sealed_at.isoformat()),
        )
        for one in sealed
    )
    predictions = "".join(csv_lines(HEADER, lines))
    record = {
        "blind_test": str(test),
        "written_at": timezone.now().isoformat(timespec="seconds"),
        "quantity": test.assay.quantity_label,
        "conditions": str(test.sealed_conditions.under(test.asked_conditions)),
        "model": str(test.model),
        "dataset_sha256": test.model.dataset.hash,
        "candidates": len(test.chosen),
        "reserve": len(test.in_reserve),
        "predictors": list(dict.fromkeys(one.predictor for one in sealed)),
        "predictions_sha256": _digest(predictions),
        "previous_manifest_sha256": previous and previous.digest,
    }
    content = json.dumps(record, indent=2, ensure_ascii=False) + "\n"
    return Manifest(blind_test=test, content=content, predictions=predictions, digest=_digest(content))


def record(test: BlindTest) -> Manifest:
    """Call it at the end of each sealing, under the assay's lock."""
    previous = test.manifests.last()
    manifest = _written_now(test, previous)
    if previous and previous.predictions == manifest.predictions:
        return previous
    manifest.save()
    return manifest


def of(test: BlindTest) -> list[Manifest]:
    """The earliest first. A test from before there were manifests gets one that is not stored, and is dated today."""
    return list(test.manifests.all()) or [_written_now(test, None)]
