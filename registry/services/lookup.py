"""Finds the one compound or batch that a piece of text names."""

import re
from contextlib import suppress

from django.db.models import QuerySet

from core.errors import Refusal
from registry.chemistry import form_names, identifiers, parents, structures, substances
from registry.models import Batch, Compound, Synonym
from registry.services import registration


def living() -> QuerySet[Compound]:
    """All compounds but the aliases that merges leave behind."""
    return Compound.objects.filter(merged_into=None)


def by_identifier(text: str) -> list[int] | None:
    """The compounds with this id, CAS number or InChIKey; None if the text looks like none of them."""
    text = identifiers.without_cas_prefix(text)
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


def looks_like_structure(text: str) -> bool:
    """A name has a run of letters that no SMILES has."""
    return structures.is_molfile(text) or not re.search(r"[a-z]{2}", re.sub(r"\[[^]]*]|Cl|Br|[cnospb]", "", text))


def compound(text: str) -> Compound:
    """By id, CAS number, InChIKey, name or structure. Never by a near miss."""
    text = text.strip()
    ids, reason = by_identifier(text), ""
    if ids is None and not (ids := by_name(text)):
        try:
            ids = by_structure(text)
        except Refusal as refusal:
            ids, reason = [], f" {refusal}" if looks_like_structure(text) else ""
    if not ids:
        raise Refusal(f"No compound is known as '{text[:100]}': register it, or give its structure.{reason}")
    if len(ids) > 1:
        raise Refusal(f"'{text}' could be {' or '.join(map(identifiers.code, ids[:5]))}: use the id.")
    return Compound.objects.get(id=ids[0])


class NoSuchBottle(Refusal):
    """The name is that of a salt or hydrate which is not registered."""

    def __init__(self, found: Compound, name: str) -> None:
        super().__init__(
            f"'{name}' is a name of {found}, but no batch of it has that form, so its mass would be wrong: "
            "register the salt's or hydrate's structure."
        )
        self.compound, self.salt = found, form_names.salt_named(name)


def batch(text: str, *, lot: str = "") -> Batch:
    """The bottle that the text names. Where it could be several salt forms, it has to say which."""
    found, text = compound(text), text.strip()
    batches = list(found.batches.order_by("id"))
    if lot and not (batches := [one for one in batches if one.lot.casefold() == lot.casefold()]):
        raise Refusal(f"{found} has no batch with the lot '{lot}'.")
    if not found.smiles:
        key = identifiers.name_key(text)
        return next((one for one in batches if identifiers.name_key(one.label) == key), batches[0])
    if by_identifier(text) is not None:
        number = identifiers.CAS.search(text)
        batches = [one for one in batches if number and one.cas == identifiers.cas_number(number[0])] or batches
    elif by_name(text):
        batches = _named(found, batches, text)
    else:
        form = substances.analyse(text).form
        if not (batches := [one for one in batches if one.form == form]):
            raise Refusal(f"{found} has no batch in the form '{form or 'parent'}': register one.")
    forms = {one.form for one in batches}
    if len(forms) > 1 and "" not in forms:
        raise Refusal(f"{found} is held in several forms ({'; '.join(sorted(forms))}): give the lot or CAS number.")
    return min(batches, key=lambda one: one.form)


def _named(found: Compound, batches: list[Batch], name: str) -> list[Batch]:
    """By what the name's words say, then by the bottles' own names, then by the form that the name came with."""
    key = identifiers.name_key(name)
    labelled = [one for one in batches if identifiers.name_key(one.label) == key]
    fitting = [
        one for one in batches if not form_names.contradicts(name, one.form, one.parents_per_formula, found.formula)
    ]
    if not fitting and not labelled:
        raise NoSuchBottle(found, name)
    came_with = set(found.synonyms.filter(key=key).values_list("form", flat=True))
    choices = ([one for one in fitting if one in labelled], [one for one in fitting if one.form in came_with], fitting)
    return next(filter(None, choices), labelled)


def solute(text: str, salt: str | None = None) -> tuple[Compound, str]:
    """The compound and its salt, for a result, which needs no bottle. A given `salt` must not contradict the text."""
    found = compound(text)
    if not found.smiles:
        return found, salt or ""
    if by_identifier(text) is None and not by_name(text):
        named = parents.salt_of(substances.analyse(text).form)
    elif salt is not None:
        named = form_names.salt_named(text)
    else:
        try:
            named = parents.salt_of(batch(text).form)
        except NoSuchBottle as missing:
            named = missing.salt
    if named and salt is not None and parents.parts_of(named).keys() != parents.parts_of(salt).keys():
        raise Refusal(f"'{text}' is the salt {named}, not {salt or 'the parent'}.")
    return found, named if salt is None else salt


def as_named(text: str) -> Compound | Batch:
    """The batch, if the text is its CAS number or names a salt or hydrate. Otherwise any bottle will do."""
    found = compound(text)
    with suppress(Refusal):
        bottle = batch(text)
        if identifiers.CAS.search(text) or (bottle.form and by_identifier(text.strip()) is None):
            return bottle
    return found
