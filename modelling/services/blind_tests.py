"""Scores blind tests as their results arrive."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from core.errors import Refusal
from experiments.models import Assay
from experiments.services import evaluation
from modelling.models import BlindTest, Candidate
from modelling.services import datasets
from modelling.validation import scores
from registry.models import Compound
from registry.services.curation import Merge

HEADER = (
    *("compound", "smiles", "parent", "similarity", "prediction", "low", "high", "in_domain"),
    *("name", "cas", "measured", "dropped_because"),
)


def candidates_of(test: BlindTest) -> QuerySet[Candidate]:
    return test.candidates.select_related("compound", "parent", "prediction")


def rescore(assay: Assay) -> None:
    """A test is scored while every candidate that was not dropped has a result that a dataset would take."""
    for test in assay.blind_tests.all():
        candidates = list(candidates_of(test))
        results = assay.results.filter(compound__in=[candidate.compound for candidate in candidates])
        taken, _ = datasets.one_per_compound(results, assay.protocol.concentration_M)
        for candidate in candidates:
            measured = taken[candidate.compound_id].value if candidate.compound_id in taken else None
            if measured != candidate.measured:
                candidate.measured = measured
                candidate.save(update_fields=["measured"])
        test.scores = _scores([candidate for candidate in candidates if not candidate.dropped_because])
        test.state = BlindTest.State.SCORED if test.scores else BlindTest.State.PROPOSED
        test.save(update_fields=["scores", "state"])


def _scores(candidates: list[Candidate]) -> dict[str, Any] | None:
    pairs = [(one.measured, one.prediction) for one in candidates if one.measured is not None]
    if not pairs or len(pairs) < len(candidates):
        return None
    found = scores.score([measured for measured, _ in pairs], [sealed.value for _, sealed in pairs])
    covered = sum(sealed.low <= measured <= sealed.high for measured, sealed in pairs)
    return asdict(found) | {"coverage": covered / len(pairs)}


@transaction.atomic
def drop(*, test: BlindTest, compound: Compound, reason: str) -> None:
    evaluation.lock(test.assay)
    candidate = test.candidates.filter(compound=compound).first()
    if candidate is None:
        raise Refusal(f"{compound} is no candidate of {test}.")
    if candidate.measured is not None:
        raise Refusal(f"{compound} has a result, and dropping it now would flatter the score.")
    candidate.dropped_because = reason
    candidate.save(update_fields=["dropped_because"])
    rescore(test.assay)


def follow_merge(merge: Merge) -> None:
    assays = list(Assay.objects.filter(blind_tests__candidates__compound=merge.alias).distinct())
    Candidate.objects.filter(compound=merge.alias).update(compound=merge.kept)
    Candidate.objects.filter(parent=merge.alias).update(parent=merge.kept)
    for assay in assays:
        rescore(assay)


def cas_of(compound: Compound) -> str:
    return " ".join(sorted({batch.cas for batch in compound.batches.all()} - {""}))


def table(test: BlindTest) -> Iterator[tuple[Any, ...]]:
    """The lines below HEADER."""
    for one in candidates_of(test).prefetch_related("compound__batches"):
        sealed = one.prediction
        yield (
            *(one.compound.code, sealed.structure, one.parent and one.parent.code, one.similarity),
            *(sealed.value, sealed.low, sealed.high, sealed.in_domain),
            *(one.compound.name, cas_of(one.compound), one.measured, one.dropped_because),
        )
