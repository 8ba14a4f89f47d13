"""Finds the one compound or batch that a piece of text names."""

import re
from collections.abc import Iterable
from contextlib import suppress

from django.db.models import QuerySet
from rdkit import Chem

from core.errors import Refusal
from registry.chemistry import dictionary, form_names, identifiers, parents, structures, substances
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
    named = Synonym.objects.filter(key=identifiers.name_key(text) or "?")
    rows = list(named.values_list("compound_id", "name", "from_dictionary"))
    found = [row[:2] for row in rows if not row[2]] or [row[:2] for row in rows]
    as_written = [compound_id for compound_id, name in found if name.casefold() == text.casefold()]
    return sorted(set(as_written or (compound_id for compound_id, _ in found)))


def names_among(texts: Iterable[str]) -> set[str]:
    """Those that are a name of a registered compound."""
    keys = {text: identifiers.name_key(text) for text in set(texts)}
    known = set(Synonym.objects.filter(key__in=keys.values()).values_list("key", flat=True))
    return {text for text, key in keys.items() if key in known}


def by_structure(text: str) -> list[int]:
    return list(filter(None, registration.find([substances.analyse(text).parent])))


def looks_like_structure(text: str) -> bool:
    """A name has a run of letters that no SMILES has."""
    return structures.is_molfile(text) or not re.search(r"[a-z]{2}", re.sub(r"\[[^]]*]|Cl|Br|[cnospb]", "", text))


def in_dictionary(text: str) -> dictionary.Entry | None:
    """By its CAS number, or by its name unless that could be a SMILES."""
    if identifiers.CAS.fullmatch(number := identifiers.without_cas_prefix(text.strip())):
        return dictionary.by_identifier(identifiers.cas_number(number))
    is_smiles = looks_like_structure(text) and Chem.MolFromSmiles(text, sanitize=False) is not None
    return None if is_smiles or identifiers.CODE.fullmatch(text) or "\n" in text else dictionary.by_name(text)


def _known_form(text: str) -> str:
    """The text, or for a name or CAS number that only the dictionary has, the SMILES of a registered compound."""
    text = text.strip()
    if by_identifier(text) or by_name(text) or not (entry := in_dictionary(text)):
        return text
    if not by_structure(entry.smiles):
        raise Refusal(f"No compound is known as '{text[:100]}': register it. The dictionary has it as {entry.smiles}.")
    return entry.smiles


def compound(text: str) -> Compound:
    """By id, CAS number, InChIKey, name or structure. Never by a near miss."""
    text = _known_form(text)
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
    text = _known_form(text)
    found = compound(text)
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
    text = _known_form(text)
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
