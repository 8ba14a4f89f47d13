"""Puts names, batches and structures right."""

from collections.abc import Collection, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from core import editing, locks
from core.errors import Refusal
from core.events import Event
from registry.chemistry import identifiers, submissions, substances
from registry.chemistry.substances import Parent, Substance
from registry.models import Batch, Compound, Reaction, Solvent, Structure
from registry.services import registration
from registry.services.registration import Names

structure_corrected: Event[Compound] = Event()
form_corrected: Event[Batch] = Event()


@editing.locks_for(Compound, Batch, Reaction, Solvent)
def _lock_registry(row: Any, changed: Collection[str]) -> None:
    locks.registration()


def read_afresh(*compounds: Compound) -> None:
    """For a caller that holds the registry's lock."""
    for compound in compounds:
        compound.refresh_from_db()
        if compound.merged_into:
            raise Refusal(f"{compound.code} was merged into {compound.merged_into.code}.")


def require_structure(compound: Compound) -> None:
    if not compound.smiles:
        raise Refusal(f"{compound} is a substance without a structure.")


@transaction.atomic
def rename(*, compound: Compound, name: str | None = None, synonyms: Sequence[str] | None = None) -> None:
    """What is not given stays as it is. A name that is replaced stays as a synonym."""
    locks.registration()
    read_afresh(compound)
    if synonyms is None:
        synonyms = list(compound.synonyms.values_list("name", flat=True))
    names = submissions.tidy_names([compound.name if name is None else name, *synonyms, compound.name])
    # Names that differ only in case are one, so a change of case is a change of that row.
    for stored in compound.synonyms.exclude(name__in=names[:1]).filter(name__iexact="".join(names[:1])):
        stored.name = names[0]
        stored.save()
    compound.synonyms.exclude(name__in=names).delete()
    compound.name = "".join(names[:1])
    compound.save(update_fields=["name"])
    registration.add_names([Names(compound.id, names)], [compound.id])


@transaction.atomic
def save_batch(batch: Batch) -> None:
    locks.registration()
    batch.cas = batch.cas and identifiers.cas_number(batch.cas)
    batch.label = "".join(submissions.tidy_names([batch.label]))
    submissions.check_purity(batch.purity_percent)
    batch.save()
    registration.add_names(
        [Names(batch.compound_id, submissions.tidy_names([batch.label]), batch.form)], [batch.compound_id]
    )


@transaction.atomic
def correct_structure(*, compound: Compound, structure: str) -> None:
    """The batches keep their forms, but a salt that is drawn for a compound's only batch becomes that batch's form.

    Datasets and models keep the old structure.
    """
    locks.alone()
    locks.registration()
    read_afresh(compound)
    require_structure(compound)
    drawn, batches = substances.analyse(structure), list(compound.batches.all())
    for other in holders(drawn.parent).exclude(id=compound.id):
        if other.merged_into != compound:
            raise Refusal(f"That structure is {other.merged_into or other}: merge the two instead.")
        forget_keys(other)
    store_structure(compound, drawn.parent)
    if drawn.form and len(batches) == 1:
        _set_form(batches[0], drawn)
    elif drawn.form and drawn.form not in {batch.form for batch in batches}:
        raise Refusal(
            f"{compound} has {len(batches)} batches, and none has the form {drawn.form}. "
            "Draw only the parent here, and correct a batch's form on that batch's page."
        )
    else:
        redraw_batches(compound, drawn.parent.smiles)
    compound.refresh_from_db()
    structure_corrected.announce(compound)


@transaction.atomic
def correct_form(*, batch: Batch, structure: str) -> None:
    """Says which salt or hydrate of its compound is in the bottle."""
    locks.alone()
    locks.registration()
    batch.refresh_from_db()
    drawn = substances.analyse(structure)
    if registration.find([drawn.parent]) != [batch.compound_id]:
        raise Refusal(f"That is no salt or hydrate of {batch.compound}. To change the parent, correct the compound.")
    _set_form(batch, drawn)


def _set_form(batch: Batch, drawn: Substance) -> None:
    is_other_form = batch.form != drawn.form
    batch.compound.synonyms.filter(form=batch.form, name=batch.label).update(form=drawn.form)
    batch.smiles, batch.formula_weight = drawn.smiles, drawn.formula_weight
    batch.form, batch.parents_per_formula = drawn.form, drawn.parents_per_formula
    batch.save()
    if is_other_form:
        form_corrected.announce(batch)


def redraw_batches(compound: Compound, parent_smiles: str) -> None:
    for batch in compound.batches.all():
        if (redrawn := substances.redrawn(batch.smiles, parent_smiles)) is None:
            raise Refusal(
                f"The batch {batch} is a salt that the new structure cannot form: correct that batch's form first."
            )
        batch.smiles, batch.formula_weight = redrawn.smiles, redrawn.formula_weight
        batch.save()


def holders(parent: Parent) -> QuerySet[Compound]:
    same = Q(inchi_key=parent.keys.inchi) | Q(tautomer_key=parent.keys.tautomer)
    return Compound.objects.filter(same | Q(proton_key=parent.keys.proton) if parent.keys.proton else same)


def forget_keys(compound: Compound) -> None:
    Compound.objects.filter(id=compound.id).update(inchi_key=None, tautomer_key=None, proton_key=None)


def store_structure(compound: Compound, parent: Parent) -> None:
    Compound.objects.filter(id=compound.id).update(**registration.compound_fields(parent))
    if compound.merged_into_id is None:
        Structure.objects.filter(compound=compound).delete()
        registration.index_structures({compound.id: parent})
