"""Makes one compound an alias of another, and takes that back."""

from django.db import transaction
from django.db.models import Q

from core import locks
from core.errors import Refusal
from core.events import Event
from registry.chemistry import substances
from registry.models import Batch, CatalogueEntry, Compound, Merge, Structure
from registry.services import curation, registration
from registry.services.registration import Names

# A handler notes in `Merge.moved` what it needs to undo its part.
compounds_merged: Event[Merge] = Event()
# Sent once the batches are back, and while the alias is still one.
merge_undone: Event[Merge] = Event()


@transaction.atomic
def merge(*, compound: Compound, into: Compound, structure_was_wrong: bool = False) -> None:
    """`compound` becomes an alias of `into`, and so does its structure unless that was a mistake."""
    locks.alone()
    locks.registration()
    curation.read_afresh(compound, into)
    if compound == into:
        raise Refusal("A compound cannot be merged into itself.")
    if bool(compound.smiles) != bool(into.smiles):
        raise Refusal("Only one of the two has a structure, so their amounts are in different units.")
    structure_was_wrong = structure_was_wrong and bool(compound.smiles)
    names = list(compound.synonyms.values_list("name", "form"))
    moved = {
        "names": names,
        "names_of_kept": list(into.synonyms.values_list("name", flat=True)),
        "name_of_kept": into.name,
        "batches": list(compound.batches.values_list("id", "smiles", "formula_weight")),
        "aliases": list(compound.aliases.values_list("id", flat=True)),
        "structure_was_wrong": structure_was_wrong,
    }
    if structure_was_wrong:
        curation.forget_keys(compound)
        curation.redraw_batches(compound, into.smiles)
    registration.add_names([Names(into.id, [name], form) for name, form in names], [into.id])
    compound.synonyms.all().delete()
    compound.batches.update(compound=into)
    compound.catalogue_entries.update(compound=into)
    Structure.objects.filter(compound=compound).delete()
    Compound.objects.filter(Q(id=compound.id) | Q(merged_into=compound)).update(merged_into=into)
    done = Merge(alias=compound, kept=into, moved=moved)
    compounds_merged.announce(done)
    done.save()


@transaction.atomic
def undo(*, alias: Compound) -> None:
    """What the alias brought goes back to it. What was added since the merge stays with the kept compound."""
    locks.alone()
    locks.registration()
    done = Merge.objects.filter(alias=alias).select_related("alias", "kept").first()
    if done is None:
        raise Refusal(f"{alias.code} has no merge on record that could be undone.")
    alias, kept, moved = done.alias, done.kept, done.moved
    if kept.merged_into:
        raise Refusal(f"{kept.code} has since been merged into {kept.merged_into.code}: undo that first.")
    parent = (substances.analyse(alias.smiles) if alias.smiles else substances.without_structure()).parent
    if alias.inchi_key is None and (holder := curation.holders(parent).first()):
        raise Refusal(f"The structure of {alias.code} now belongs to {holder.merged_into or holder}.")

    for batch_id, smiles, weight in moved["batches"]:
        as_drawn = {"smiles": smiles, "formula_weight": weight} if moved["structure_was_wrong"] else {}
        Batch.objects.filter(id=batch_id).update(compound=alias, **as_drawn)
    CatalogueEntry.objects.filter(compound=kept, batch__compound=alias).update(compound=alias)
    brought = kept.synonyms.filter(name__in=[name for name, _ in moved["names"]]).exclude(
        name__in=moved["names_of_kept"]
    )
    if brought.filter(name=kept.name).exists():
        Compound.objects.filter(id=kept.id).update(name=moved["name_of_kept"])
    brought.delete()
    registration.add_names([Names(alias.id, [name], form) for name, form in moved["names"]], [])
    merge_undone.announce(done)

    Compound.objects.filter(id__in=moved["aliases"]).update(merged_into=alias)
    Compound.objects.filter(id=alias.id).update(merged_into=None, name=alias.name)
    if alias.inchi_key is None:
        Compound.objects.filter(id=alias.id).update(**registration.compound_fields(parent))
    registration.index_structures({alias.id: parent})
    done.delete()
