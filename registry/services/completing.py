"""Fills in what the registry or the dictionary knows: a structure for a name or CAS number, a name for a structure."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import OuterRef, Subquery

from core import bulk, locks
from core.errors import Refusal
from registry.chemistry import dictionary, identifiers, substances
from registry.chemistry.identifiers import SKELETON
from registry.chemistry.submissions import Submission
from registry.models import Batch, Compound, Synonym
from registry.services import lookup, registration

# Among a batch's other columns.
SOURCE = "structure from"


def _structure_of(text: str) -> tuple[str, dictionary.Entry | None] | None:
    """The SMILES of the bottle that a name or CAS number means, and its entry unless the registry knew it."""
    if lookup.by_identifier(text) or lookup.by_name(text):
        with suppress(lookup.NoSuchBottle):
            return lookup.batch(text).smiles, None
    entry = lookup.in_dictionary(text)
    return (entry.smiles, entry) if entry else None


def with_structure(one: Submission) -> Submission:
    """For a submission that has only names or a CAS number. What they lead to must agree."""
    texts = list(
        filter(None, [identifiers.code(one.compound_id) if one.compound_id and not one.names else "", one.cas])
    )
    found = {text: structure for text in (*texts, *one.names[:1]) if (structure := _structure_of(text))}
    if not found:
        named = " or ".join(f"'{text[:100]}'" for text in (*one.names[:1], *texts))
        unknown = f", and neither the registry nor the dictionary knows {named}" if named else ""
        raise Refusal(f"It has no structure{unknown}.")
    (text, (smiles, entry)), *others = found.items()
    if not smiles:
        return replace(one, has_no_structure=True)
    substance = substances.analyse(smiles)
    for other, (theirs, _) in others:
        drawn = substances.analyse(theirs) if theirs else None
        if not drawn or drawn.parent.keys.inchikey[:SKELETON] != substance.parent.keys.inchikey[:SKELETON]:
            raise Refusal(f"'{text}' is {smiles}, but '{other}' is {theirs or 'no structure'}: give the structure.")
    if entry is None:
        return replace(one, substance=substance, remarks=(*one.remarks, f"The registry knows '{text}' as {smiles}."))
    remark = f"Check the structure {smiles} ({entry.name}), which is the dictionary's for '{text}' ({entry.source})."
    return replace(
        one,
        substance=substance,
        names=one.names or (entry.name,),
        extra=one.extra | {SOURCE: entry.source},
        remarks=(*one.remarks, remark),
    )


def _name_for(inchikey: str, numbers: Iterable[str]) -> str:
    """By its structure, or else by a CAS number under which the dictionary has that skeleton, and no salt of it."""
    by_cas = (one for number in numbers if (one := dictionary.by_identifier(number)))
    alike = (one for one in by_cas if one.inchikey[:SKELETON] == inchikey[:SKELETON])
    entry = dictionary.by_identifier(inchikey) or next(alike, None)
    return entry.name if entry else ""


@transaction.atomic
def add_missing_names(compound_ids: Iterable[int]) -> None:
    """A name that another compound has is passed over. One that a person gives later takes the place of these."""
    nameless = Compound.objects.filter(id__in=list(compound_ids), name="").exclude(smiles="")
    numbers: dict[int, list[str]] = {}
    for key, cas in Batch.objects.filter(compound__in=nameless).exclude(cas="").values_list("compound", "cas"):
        numbers.setdefault(key, []).append(cas)
    names = {key: _name_for(inchikey, numbers.get(key, ())) for key, inchikey in nameless.values_list("id", "inchikey")}
    by_key = {identifiers.name_key(name): (key, name) for key, name in reversed(names.items()) if name}
    if not by_key:
        return
    locks.registration()
    taken = set(Synonym.objects.filter(key__in=by_key).values_list("key", flat=True))
    still = set(nameless.values_list("id", flat=True))
    rows = [(key, name, name_key) for name_key, (key, name) in by_key.items() if name_key not in taken and key in still]
    ids = bulk.reserve_ids(Synonym, len(rows))
    columns = "compound_id, name, key, from_dictionary, id"
    bulk.copy_rows(Synonym, columns, [(*row, True, new) for row, new in zip(rows, ids, strict=True)])
    first_name = Synonym.objects.filter(compound=OuterRef("id")).values("name")[:1]
    Compound.objects.filter(id__in=[key for key, *_ in rows]).update(name=Subquery(first_name))


def submission_of(*, structure: str = "", without_structure: bool = False, **details: Any) -> Submission:
    """As `registration.submission_of`, but a name or a CAS number may stand for the structure."""
    if structure.strip() or without_structure or not (details.get("name") or details.get("cas")):
        return registration.submission_of(structure=structure, without_structure=without_structure, **details)
    return with_structure(registration.described(substances.without_structure(), **details))
