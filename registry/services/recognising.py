"""Knows a row that was loaded or exported before, although its batch or its structure has been corrected since."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any
from unicodedata import normalize
from uuid import uuid4

from django.db import connection

from core import audit, bulk
from core.errors import Refusal
from core.tables import values
from registry.chemistry import identifiers, substances
from registry.chemistry.submissions import Submission
from registry.models import Batch, Compound

# What makes two submissions of one structure the same bottle.
DETAILS = ("cas", "supplier", "supplier_code", "lot", "purity_percent", "extra")
EDITED = "Its batch has been edited since, and stays as it is."

Bottle = tuple[Any, ...]


def bottle(compound_id: int, smiles: str, *details: Any) -> Bottle:
    """What tells one bottle from another, without what an export and its import may change. It takes the DETAILS."""
    *texts, purity, extra = details
    texts = [text and ("" if (cell := _as_read(text)).lower() in values.MISSING else cell) for text in texts]
    cells = sorted((_as_read(key), _as_read(str(value))) for key, value in extra.items() if value is not None)
    return compound_id, smiles, *texts, purity and float(f"{purity:.10g}"), *(pair for pair in cells if pair[1])


details_of = attrgetter(*DETAILS)


def _as_read(text: str) -> str:
    return " ".join(normalize("NFC", text).split())


def former_bottles(compound_ids: Sequence[int]) -> dict[Bottle, tuple[int, bool]]:
    """What these compounds' batches were before each edit: the batch's id, and whether it has a row's key."""
    edits = audit.events(Batch).filter(pgh_label="update", pgh_obj__compound__in=compound_ids)
    found = edits.values_list("pgh_obj", "pgh_obj__row_key", "pgh_obj__compound", "smiles", *DETAILS)
    return {bottle(*then): (batch_id, key is not None) for batch_id, key, *then in found}


def batches_by_row(handed_in: Sequence[Submission]) -> dict[str, Batch]:
    """The batches that these very rows made, by the row's key."""
    if not (keys := [one.row_key for one in handed_in if one.row_key]):
        return {}
    with connection.cursor() as cursor:
        # One probe of the index for each key, whatever the statistics say in the middle of an import.
        cursor.execute(
            "SELECT key, id FROM unnest(%s::text[]) AS key, "
            f"LATERAL (SELECT id FROM {Batch._meta.db_table} WHERE row_key = key::uuid LIMIT 1) AS found",
            [bulk.array(keys)],
        )
        ids = dict(cursor.fetchall())
    batches = Batch.objects.in_bulk(ids.values()) if ids else {}
    return {key: batches[batch_id] for key, batch_id in ids.items()}


def as_corrected(handed_in: Sequence[Submission], by_row: dict[str, Batch]) -> list[Submission]:
    """A row that still shows a structure which was put right gets the right one."""
    claimed = {one.compound_id for one in handed_in if one.compound_id}
    now = Compound.objects.select_related("merged_into").in_bulk(claimed) if claimed else {}
    former = (
        set(audit.events(Compound).filter(pgh_obj__in=claimed).values_list("pgh_obj", "smiles")) if claimed else set()
    )

    def corrected(one: Submission) -> Submission:
        drawn = one.substance
        if batch := by_row.get(one.row_key):
            right = substances.analyse(batch.smiles) if batch.smiles != drawn.smiles else drawn
        elif drawn.smiles and (named := now.get(one.compound_id)):
            was_its = (named.id, drawn.parent.smiles) in former or drawn.parent.smiles == named.smiles
            smiles = (named.merged_into or named).smiles if named.inchi_key is None else named.smiles
            if not was_its or smiles == drawn.parent.smiles:
                return one
            right = substances.redrawn(drawn.smiles, smiles) or substances.analyse(smiles)
        else:
            return one
        if right.smiles == drawn.smiles:
            return one
        code = identifiers.code(batch.compound_id if batch else one.compound_id)
        remark = f"The structure of {code} has been corrected since, so the row's is not used."
        return replace(one, substance=right, drawn_as=drawn.smiles, remarks=(*one.remarks, remark))

    return list(map(corrected, handed_in))


def read_anew(pairs: Sequence[tuple[Submission, Batch]]) -> dict[int, str]:
    """For rows that load again, perhaps with other columns chosen. Gives a remark for each batch that differs."""

    def differs(one: Submission, batch: Batch) -> bool:
        return bottle(0, "", *details_of(one)) != bottle(0, "", *details_of(batch)) or one.label != batch.label

    differing = {batch.id: (one, batch) for one, batch in pairs if differs(one, batch)}
    if not differing:
        return {}
    by_people = audit.events(Batch).filter(pgh_obj__in=differing, pgh_label="update")
    by_people = by_people.exclude(pgh_context__metadata__has_key="upload")
    remarks = dict.fromkeys(by_people.values_list("pgh_obj", flat=True), EDITED)
    renewed = []
    for one, batch in differing.values():
        if batch.id not in remarks:
            vars(batch).update({name: getattr(one, name) for name in (*DETAILS, "label")})
            remarks[batch.id] = "It was loaded before with other columns, and its batch now has these."
            renewed.append(batch)
    bulk.update_rows(Batch, renewed, [*DETAILS, "label"])
    return remarks


def _with_name(one: Submission) -> list[Compound]:
    return list(Compound.objects.filter(synonyms__key=identifiers.name_key(one.names[0]) or "?").distinct())


def check_name(one: Submission) -> None:
    """For a substance without a structure."""
    if not one.names:
        raise Refusal("A substance without a structure needs a name.")
    if drawn := next((compound for compound in _with_name(one) if compound.smiles), None):
        raise Refusal(f"'{one.names[0]}' is a name of {drawn}, which has a structure: give that, or another name.")


def by_names(handed_in: Sequence[Submission]) -> list[Submission]:
    """Gives each substance without a structure the key of the one that has its name, or else a new key."""
    keys: dict[str, str] = {}

    def keyed(one: Submission) -> Submission:
        if (name := identifiers.name_key(one.names[0])) not in keys:
            held = (compound.inchi_key for compound in _with_name(one) if not compound.smiles)
            keys[name] = (next(held, None) or uuid4()).hex
        return replace(one, substance=substances.without_structure(keys[name]))

    return [one if one.substance.smiles else keyed(one) for one in handed_in]
