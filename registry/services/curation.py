"""Puts the registry right: names, structures, merges and keys."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet

from core import files, jobs, locks
from core.errors import Refusal
from core.events import Event
from core.models import Job
from core.parallel import batched, parallel_map
from core.progress import Progress
from core.tables.writing import csv_lines
from registry.chemistry import identifiers, identity, submissions, substances
from registry.chemistry.substances import Parent
from registry.models import Batch, Compound, Structure
from registry.services import registration


@dataclass(frozen=True)
class Merge:
    alias: Compound
    kept: Compound


compounds_merged: Event[Merge] = Event()
structure_corrected: Event[Compound] = Event()


def _lock(*compounds: Compound) -> None:
    locks.hold_until_commit(locks.Lock.REGISTRATION)
    for compound in compounds:
        compound.refresh_from_db()
        if compound.merged_into:
            raise Refusal(f"{compound.code} was merged into {compound.merged_into.code}.")


@transaction.atomic
def rename(*, compound: Compound, name: str | None = None, synonyms: Sequence[str] | None = None) -> None:
    """What is not given stays as it is."""
    _lock(compound)
    if synonyms is None:
        synonyms = list(compound.synonyms.values_list("name", flat=True))
    names = submissions.tidy_names([compound.name if name is None else name, *synonyms])
    compound.synonyms.exclude(name__in=names).delete()
    compound.name = "".join(names[:1])
    compound.save(update_fields=["name"])
    registration.add_names([(compound.id, names)], [compound.id])


def save_batch(batch: Batch) -> None:
    batch.cas = batch.cas and identifiers.cas_number(batch.cas)
    submissions.check_purity(batch.purity_percent)
    batch.save()


@transaction.atomic
def correct_structure(*, compound: Compound, structure: str) -> None:
    """The batches keep their salt forms and what was submitted. Datasets and models keep the old structure."""
    _lock(compound)
    parent = substances.analyse(structure).parent
    for other in _holders(parent).exclude(id=compound.id):
        if other.merged_into != compound:
            raise Refusal(f"That structure is {other.merged_into or other}: merge the two instead.")
        _forget_keys(other)
    _store(compound, parent)
    _redraw_batches(compound, parent.smiles)
    compound.refresh_from_db()
    structure_corrected.send(compound)


@transaction.atomic
def merge(*, compound: Compound, into: Compound, structure_was_wrong: bool = False) -> None:
    """`compound` becomes an alias of `into`, and so does its structure unless that was a mistake."""
    _lock(compound, into)
    if compound == into:
        raise Refusal("A compound cannot be merged into itself.")
    if structure_was_wrong:
        _forget_keys(compound)
        _redraw_batches(compound, into.smiles)
    registration.add_names([(into.id, list(compound.synonyms.values_list("name", flat=True)))], [into.id])
    compound.synonyms.all().delete()
    compound.batches.update(compound=into)
    compound.catalogue_entries.update(compound=into)
    Structure.objects.filter(compound=compound).delete()
    Compound.objects.filter(Q(id=compound.id) | Q(merged_into=compound)).update(merged_into=into)
    compounds_merged.send(Merge(compound, into))


def _holders(parent: Parent) -> QuerySet[Compound]:
    return Compound.objects.filter(Q(inchi_key=parent.keys.inchi) | Q(tautomer_key=parent.keys.tautomer))


def _forget_keys(compound: Compound) -> None:
    Compound.objects.filter(id=compound.id).update(inchi_key=None, tautomer_key=None)


def _store(compound: Compound, parent: Parent) -> None:
    Compound.objects.filter(id=compound.id).update(**registration.compound_fields(parent))
    if compound.merged_into_id is None:
        Structure.objects.filter(compound=compound).delete()
        registration.index_structures({compound.id: parent})


def _redraw_batches(compound: Compound, parent_smiles: str) -> None:
    for batch in compound.batches.all():
        redrawn = substances.redrawn(batch.smiles, parent_smiles)
        batch.smiles, batch.formula_weight = redrawn.smiles, redrawn.formula_weight
        batch.save()


def request_new_keys() -> Job:
    return jobs.enqueue(recompute_keys)


@jobs.kind("recompute_keys", "Recompute identity keys", jobs.Rights.of("registry.compound", "change"))
def recompute_keys(progress: Progress) -> jobs.Finish:
    """Renews the keys that other rules or another RDKit made. Colliding compounds keep theirs and are reported."""
    stale = Compound.objects.exclude(rules=identity.RULES).exclude(inchi_key=None).order_by("id")
    total = stale.count()
    renewing = progress.part(0, 1, f"Recomputing the keys of {total:,} compounds")
    problems: list[tuple[str, str, str]] = []
    done = 0
    for batch in parallel_map(substances.reanalyse, batched(stale.values_list("id", "smiles").iterator(), 1000)):
        with transaction.atomic():
            locks.hold_until_commit(locks.Lock.REGISTRATION)
            compounds = stale.in_bulk([compound_id for compound_id, _ in batch])
            for compound_id, parent in batch:
                if compound_id in compounds and (problem := _renew(compounds[compound_id], parent)):
                    problems.append((identifiers.code(compound_id), *problem))
        done += len(batch)
        renewing(done / max(total, done))

    def finish() -> jobs.Outcome:
        text = "".join(csv_lines(["compound", "collides_with", "message"], problems))
        report = files.store("key-collisions.csv", io.BytesIO(text.encode()))
        return jobs.Outcome(
            f"Renewed the keys of {done - len(problems):,} compounds; {len(problems)} need you.", report
        )

    return finish


def _renew(compound: Compound, parent: Parent | str) -> tuple[str, str] | None:
    if isinstance(parent, str):
        return "", parent
    other = _holders(parent).exclude(id=compound.id).first()
    if other is None:
        _store(compound, parent)
    elif (other.merged_into_id or other.id) == (compound.merged_into_id or compound.id):
        # They are merged already, and the one that lives takes the keys.
        _forget_keys(compound if compound.merged_into_id else other)
        return None if compound.merged_into_id else _renew(compound, parent)
    else:
        return other.code, "These are now one compound: merge them."
    return None
