"""Registers compounds, one or a million, by the same code."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db import IntegrityError, connection, transaction
from django.db.models import F, OuterRef, Subquery

from core import bulk, locks, made
from core.errors import Refusal
from registry.chemistry import form_names, identifiers, identity, structures, submissions, substances
from registry.chemistry.submissions import Submission
from registry.chemistry.substances import Parent, Substance
from registry.models import Batch, Catalogue, CatalogueEntry, Compound, Structure, Synonym
from registry.services import recognising
from registry.services.recognising import DETAILS, EDITED, Bottle, details_of

MOST_COLLISIONS = 3


@dataclass(slots=True)
class Registration:
    compound_id: int
    is_new: bool
    batch_id: int = 0
    remark: str = ""


class Names(NamedTuple):
    compound_id: int
    names: Sequence[str]
    # That of the batch which they came with, if they did.
    form: str | None = None


def register(**given: Any) -> Registration:
    return register_all([submission_of(**given)])[0]


def submission_of(*, structure: str = "", without_structure: bool = False, **details: Any) -> Submission:
    if without_structure == bool(structure.strip()):
        raise Refusal("Give a structure, or else say that the substance has none, as a polymer or an extract has.")
    one = described(substances.without_structure() if without_structure else substances.analyse(structure), **details)
    if without_structure:
        recognising.check_name(one)
    return one


def described(
    substance: Substance,
    *,
    name: str = "",
    synonyms: Sequence[str] = (),
    cas: str = "",
    supplier: str = "",
    supplier_code: str = "",
    lot: str = "",
    purity_percent: float | None = None,
) -> Submission:
    return Submission(
        substance,
        submissions.tidy_names([name, *synonyms]),
        cas and identifiers.cas_number(cas),
        supplier,
        supplier_code,
        lot,
        submissions.check_purity(purity_percent),
        remarks=(substance.remark,) if substance.remark else (),
    )


@transaction.atomic(savepoint=False)
def register_all(handed_in: Sequence[Submission], catalogue: Catalogue | None = None) -> list[Registration]:
    if len(handed_in) > 1:
        locks.new_compounds()
    locks.registration()
    return _register(handed_in, catalogue)


@transaction.atomic(savepoint=False)
def register_for_measurements(handed_in: Sequence[Submission]) -> list[Registration]:
    """For a transaction that may stay open long. Meanwhile others can edit the registry, and add single compounds."""
    locks.new_compounds()
    return _register(handed_in, None)


def _register(handed_in: Sequence[Submission], catalogue: Catalogue | None) -> list[Registration]:
    by_row = recognising.batches_by_row(handed_in)
    handed_in = recognising.by_names(recognising.as_corrected(handed_in, by_row))
    done = _add_compounds(handed_in)
    new = {registration.compound_id for registration in done if registration.is_new}
    old = list({registration.compound_id for registration in done} - new)
    repeated = _add_batches(handed_in, done, old, by_row)
    # A row that comes again brings back no name that somebody has deleted.
    pairs = ((one, entry) for one, entry in zip(handed_in, done, strict=True) if entry.batch_id not in repeated)
    full = add_names([Names(entry.compound_id, one.names, one.substance.form) for one, entry in pairs], old)
    for entry in done:
        if entry.compound_id in full:
            entry.remark += f" It has {identifiers.MOST_NAMES:,} names, which is the limit: further ones are left out."
    if catalogue:
        with connection.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO {CatalogueEntry._meta.db_table} (catalogue_id, compound_id, batch_id) "
                "SELECT %s, * FROM unnest(%s::bigint[], %s::bigint[]) ON CONFLICT DO NOTHING RETURNING id",
                [catalogue.id, bulk.array(one.compound_id for one in done), bulk.array(one.batch_id for one in done)],
            )
            made.note(CatalogueEntry, [entry_id for (entry_id,) in cursor.fetchall()])
    return done


def find(parents: Sequence[Parent]) -> list[int | None]:
    """The id of the compound that each parent is, if it is registered."""
    known = _known_keys(parents)
    return [_holder(known, parent.keys) for parent in parents]


def _holder(known: dict[str, int], keys: identity.Keys) -> int | None:
    return next((known[key] for key in keys.all if key in known), None)


def _known_keys(parents: Sequence[Parent]) -> dict[str, int]:
    known: dict[str, int] = {}
    with connection.cursor() as cursor:
        for column, keys in (
            ("tautomer_key", [parent.keys.tautomer for parent in parents]),
            ("inchi_key", [parent.keys.inchi for parent in parents]),
            ("proton_key", [parent.keys.proton for parent in parents if parent.keys.proton]),
        ):
            # One probe of the index for each key, whatever the statistics say in the middle of an import.
            cursor.execute(
                "SELECT key, id FROM unnest(%s::text[]) AS key, LATERAL (SELECT coalesce(merged_into_id, id) AS id "
                f"FROM {Compound._meta.db_table} WHERE {column} = key::uuid LIMIT 1) AS found",
                [bulk.array(keys)],
            )
            known |= dict(cursor.fetchall())
    return known


def compound_fields(parent: Parent) -> dict[str, Any]:
    return {
        "smiles": parent.smiles,
        "formula": parent.formula,
        "weight": parent.weight,
        "elements": bulk.array(parent.elements),
        "inchikey": parent.keys.inchikey,
        "inchi_key": parent.keys.inchi,
        "tautomer_key": parent.keys.tautomer,
        "proton_key": parent.keys.proton,
        "rules": identity.RULES,
    }


def _add_compounds(handed_in: Sequence[Submission]) -> list[Registration]:
    """Each key is unique, so of two writers that bring one new compound, the later waits and then finds it."""
    for _ in range(MOST_COLLISIONS):
        with suppress(IntegrityError), transaction.atomic():
            return _add_unknown(handed_in)
    return _add_unknown(handed_in)


def _add_unknown(handed_in: Sequence[Submission]) -> list[Registration]:
    known = _known_keys([one.substance.parent for one in handed_in])
    fresh: list[Submission] = []
    done = []
    for one in handed_in:
        keys = one.substance.parent.keys
        found = _holder(known, keys)
        if not found:
            fresh.append(one)
            known |= dict.fromkeys(keys.all, -len(fresh))  # stands in for the id
        done.append(Registration(found or -len(fresh), is_new=not found))
    if not fresh:
        return done
    ids = bulk.reserve_ids(Compound, len(fresh))
    parents = {compound_id: one.substance.parent for compound_id, one in zip(ids, fresh, strict=True)}
    columns = ", ".join(["id", "name", *compound_fields(fresh[0].substance.parent)])
    rows = [
        (compound_id, "".join(one.names[:1]), *compound_fields(parents[compound_id]).values())
        for compound_id, one in zip(ids, fresh, strict=True)
    ]
    bulk.copy_rows(Compound, columns, rows)
    unreadable = index_structures(parents)
    for entry in done:
        if entry.compound_id < 0:
            entry.compound_id = ids[-entry.compound_id - 1]
        if entry.compound_id in unreadable:
            entry.remark = "The database cannot read this structure, so substructure searches will not find it."
    return done


def index_structures(parents: dict[int, Parent]) -> set[int]:
    """Makes compounds searchable. Returns those whose SMILES the cartridge's older RDKit does not accept."""
    if not (parents := {key: parent for key, parent in parents.items() if parent.smiles}):
        return set()
    # Equal parts add nothing to a search, and comparing them takes factorial time.
    smiles = [".".join(dict.fromkeys(parent.smiles.partition(" ")[0].split("."))) for parent in parents.values()]
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH added AS (INSERT INTO {Structure._meta.db_table} (compound_id, mol, fingerprint) "
            "SELECT id, mol_from_smiles(textout(smiles)), bfp_from_binary_text(decode(bits, 'hex')) "
            "FROM unnest(%s::bigint[], string_to_array(%s, ' '), string_to_array(%s, ' ')) AS given(id, smiles, bits) "
            "RETURNING compound_id, mol IS NULL AS unreadable) SELECT compound_id FROM added WHERE unreadable",
            [bulk.array(parents), " ".join(smiles), " ".join(parent.fingerprint.hex() for parent in parents.values())],
        )
        return {compound_id for (compound_id,) in cursor.fetchall()}


def _add_batches(
    handed_in: Sequence[Submission], done: list[Registration], old: list[int], by_row: dict[str, Batch]
) -> set[int]:
    """Gives each registration its batch and its remarks. Returns the batches whose row has nothing new to say."""
    stored = Batch.objects.filter(compound__in=old).order_by("-id").values_list("id", "compound", "smiles", *DETAILS)
    known = {recognising.bottle(*values): batch_id for batch_id, *values in stored}
    former = recognising.former_bottles(old) if old else {}
    again = [(one, by_row[one.row_key]) for one in handed_in if one.row_key in by_row]
    remarks = recognising.read_anew(again)
    repeated = {batch.id for _, batch in again if remarks.get(batch.id, EDITED) == EDITED}
    bottles, fresh = [], dict[Bottle, Submission]()
    for one, entry in zip(handed_in, done, strict=True):
        bottles.append(bottle := recognising.bottle(entry.compound_id, one.substance.smiles, *details_of(one)))
        if one.row_key in by_row:
            entry.batch_id = by_row[one.row_key].id
        elif bottle not in known:
            was, knows_its_row = former.get((bottle[0], one.drawn_as or bottle[1], *bottle[2:]), (0, False))
            # Only an export, or a file from before batches knew their rows, can show a batch as it once was.
            if was and (one.compound_id or (one.row_key and not knows_its_row)):
                entry.batch_id, remarks[was] = was, EDITED
                repeated |= {was} if one.compound_id else set()
            elif fresh.setdefault(bottle, one) is one and not entry.is_new:
                entry.remark += " The compound was known, and this is a new batch of it."
    known |= zip(fresh, bulk.reserve_ids(Batch, len(fresh)), strict=True)
    columns = "submitted, smiles, form, formula_weight, parents_per_formula, cas, supplier, supplier_code, lot"
    bulk.copy_rows(
        Batch,
        f"id, compound_id, {columns}, purity_percent, extra, label, row_key",
        [(known[key], key[0], *_as_stored(one)) for key, one in fresh.items()],
    )
    numbers = cas_numbers_by_structure((smiles, cas) for _, smiles, cas, *_ in known)
    flat = {smiles: cas_remark(smiles, found) for smiles, found in numbers.items()}
    holders = cas_holders({one.cas for one in handed_in if one.cas})
    for bottle, one, entry in zip(bottles, handed_in, done, strict=True):
        entry.batch_id = entry.batch_id or known[bottle]
        found = [entry.remark.strip(), remarks.get(entry.batch_id), *one.remarks]
        if one.substance.is_charged:
            found.append(substances.charge_remark(one.substance.smiles))
        if one.cas:
            found += [
                flat.get(one.substance.smiles),
                shared_cas_remark(one.cas, holders[one.cas] - {entry.compound_id}),
            ]
        entry.remark = " ".join(filter(None, found))
    return repeated


def cas_holders(numbers: set[str]) -> dict[str, set[int]]:
    """The compounds that have a batch with each CAS number."""
    holders: dict[str, set[int]] = {number: set() for number in numbers}
    for number, compound_id in Batch.objects.filter(cas__in=numbers).exclude(cas="").values_list("cas", "compound"):
        holders[number].add(compound_id)
    return holders


def shared_cas_remark(number: str, others: set[int]) -> str:
    listed = ", ".join(map(identifiers.code, sorted(others)[:5]))
    return f"The CAS number {number} is also on {listed}, which is another structure: check both." if others else ""


def _as_stored(one: Submission) -> tuple[Any, ...]:
    held, extra = one.substance, json.dumps(one.extra) if one.extra else "{}"
    weighed = held.submitted, held.smiles, held.form, held.formula_weight, held.parents_per_formula
    return (
        *weighed,
        one.cas,
        one.supplier,
        one.supplier_code,
        one.lot,
        one.purity_percent,
        extra,
        one.label,
        one.row_key or None,
    )


def cas_numbers_by_structure(batches: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    numbers: dict[str, set[str]] = {}
    for smiles, cas in batches:
        if cas:
            numbers.setdefault(smiles, set()).add(cas)
    return numbers


def cas_remark(smiles: str, numbers: set[str]) -> str:
    if len(numbers) < 2 or not smiles or not structures.has_open_stereo(smiles):
        return ""
    listed = ", ".join(sorted(numbers)[:10])
    return f"The CAS numbers {listed} share a structure drawn without stereo; they may be different stereoisomers."


def add_names(given: Sequence[Names], old: Sequence[int]) -> set[int]:
    """`old` lists the compounds that may have names already. Returns those that had no room for all."""
    if not any(one.names for one in given):
        return set()
    # A person's name takes the place of the dictionary's.
    looked_up = Synonym.objects.filter(
        compound__in={one.compound_id for one in given if one.names} & set(old), from_dictionary=True
    )
    if replaced := list(looked_up.filter(name=F("compound__name")).values_list("compound", flat=True)):
        looked_up.filter(compound__in=replaced).delete()
        Compound.objects.filter(id__in=replaced).update(name="")
    stored = Synonym.objects.filter(compound__in=old).values_list("compound_id", "name")
    seen = {(compound_id, name.casefold()) for compound_id, name in stored}
    named, rows, parents_names = {compound_id for compound_id, _ in seen}, [], dict[int, str]()
    counts, full = Counter(compound_id for compound_id, _ in seen), set()
    for compound_id, names, form in given:
        for name in names:
            if (compound_id, name.casefold()) not in seen:
                if counts[compound_id] >= identifiers.MOST_NAMES:
                    full.add(compound_id)
                    continue
                counts[compound_id] += 1
                seen.add((compound_id, name.casefold()))
                rows.append((compound_id, name, identifiers.name_key(name), form))
                if form == "" and compound_id in named and not form_names.names_a_form(name):
                    parents_names.setdefault(compound_id, name)
        if names:
            named.add(compound_id)
    ids = bulk.reserve_ids(Synonym, len(rows))
    bulk.copy_rows(
        Synonym, "compound_id, name, key, form, id", [(*row, new) for row, new in zip(rows, ids, strict=True)]
    )
    first_name = Synonym.objects.filter(compound=OuterRef("id")).values("name")[:1]
    Compound.objects.filter(id__in={row[0] for row in rows}, name="").update(name=Subquery(first_name))
    # A compound is the parent, so it goes by a salt's name only until it has one of its own.
    after_a_salt = Synonym.objects.filter(compound__in=parents_names, name=F("compound__name"), form__gt="")
    for compound_id in after_a_salt.values_list("compound", flat=True):
        Compound.objects.filter(id=compound_id).update(name=parents_names[compound_id])
    return full
