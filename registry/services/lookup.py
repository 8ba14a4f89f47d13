"""Finds the one compound or batch that a piece of text names."""

from django.db.models import QuerySet

from core.errors import Refusal
from registry.chemistry import identifiers, substances
from registry.models import Batch, Compound, Synonym
from registry.services import registration


def living() -> QuerySet[Compound]:
    """All compounds but the aliases that merges leave behind."""
    return Compound.objects.filter(merged_into=None)


def by_identifier(text: str) -> list[int] | None:
    """The compounds with this id, CAS number or InChIKey; None if the text looks like none of them."""
    if found := identifiers.CODE.fullmatch(text):
        matches = Compound.objects.filter(id=int(found[1]))
    elif identifiers.CAS.fullmatch(text):
        matches = Compound.objects.filter(batches__cas=identifiers.cas_number(text))
    elif identifiers.INCHIKEY.fullmatch(key := text.removeprefix("InChIKey=")):
        matches = Compound.objects.filter(inchikey__startswith=key, inchi_key__isnull=False)
    else:
        return None
    # Fourteen capitals may as well be a name or a SMILES.
    ids = sorted({target or own for own, target in matches.values_list("id", "merged_into")})
    return ids if ids or not text.isalpha() else None


def by_name(text: str) -> list[int]:
    found = list(Synonym.objects.filter(key=identifiers.name_key(text) or "?").values_list("compound_id", "name"))
    as_written = [compound_id for compound_id, name in found if name.casefold() == text.casefold()]
    return sorted(set(as_written or (compound_id for compound_id, _ in found)))


def by_structure(text: str) -> list[int]:
    return list(filter(None, registration.find([substances.analyse(text).parent])))


def compound(text: str) -> Compound:
    """By id, CAS number, InChIKey, name or structure. Never by a near miss."""
    text = text.strip()
    ids = by_identifier(text)
    if ids is None and not (ids := by_name(text)):
        try:
            ids = by_structure(text)
        except Refusal:
            ids = []
    if not ids:
        raise Refusal(f"No compound is known as '{text[:100]}': register it, or give its structure.")
    if len(ids) > 1:
        raise Refusal(f"'{text}' could be {' or '.join(map(identifiers.code, ids[:5]))}: use the id.")
    return Compound.objects.get(id=ids[0])


def batch(text: str, *, lot: str = "") -> Batch:
    """The bottle that the text names. Where it could be several salt forms, it has to say which."""
    found = compound(text)
    batches = list(found.batches.order_by("id"))
    if lot and not (batches := [one for one in batches if one.lot.casefold() == lot.casefold()]):
        raise Refusal(f"{found} has no batch with the lot '{lot}'.")
    if identifiers.CAS.fullmatch(text.strip()):
        batches = [one for one in batches if one.cas == identifiers.cas_number(text)] or batches
    elif not by_name(text) and by_identifier(text.strip()) is None:
        form = substances.analyse(text).form
        if not (batches := [one for one in batches if one.form == form]):
            raise Refusal(f"{found} has no batch in the form '{form or 'parent'}': register one.")
    elif named := [one for one in batches if identifiers.name_key(one.label) == identifiers.name_key(text)]:
        batches = named
    forms = {one.form for one in batches}
    if len(forms) > 1 and "" not in forms:
        raise Refusal(f"{found} is held in several forms ({'; '.join(sorted(forms))}): give the lot or CAS number.")
    return min(batches, key=lambda one: one.form)
