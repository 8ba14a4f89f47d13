"""Brings stored compounds under today's rules of identity."""

import io

from django.db import connection, transaction
from django.db.models import Q, QuerySet

from core import bulk, files, jobs, locks
from core.models import Job
from core.parallel import batched, parallel_map
from core.progress import Progress
from core.tables.writing import csv_lines
from registry.chemistry import identifiers, identity, substances
from registry.chemistry.substances import Parent
from registry.models import Batch, Compound
from registry.services import curation

MOST_NAMED = 50


def request_new_keys() -> Job:
    return jobs.enqueue_once(recompute_keys)


@jobs.kind("recompute_keys", "Recompute identity keys", jobs.Rights.of("registry.compound", "change"))
def recompute_keys(progress: Progress) -> jobs.Finish:
    """Renews the keys that other rules or another RDKit made. Colliding compounds keep theirs and are reported."""
    stale = Compound.objects.exclude(rules=identity.RULES).exclude(inchi_key=None).exclude(smiles="").order_by("id")
    total = stale.count()
    reweighed = _reweigh(stale)
    renewing = progress.part(0, 1, f"Recomputing the keys of {total:,} compounds")
    problems: list[tuple[str, str, str]] = []
    done = 0
    for batch in parallel_map(substances.reanalyse, batched(stale.values_list("id", "smiles").iterator(), 1000)):
        with transaction.atomic():
            locks.alone()
            problems += _renew_all(stale.in_bulk([compound_id for compound_id, _ in batch]), dict(batch))
        done += len(batch)
        renewing(done / max(total, done))

    def finish() -> jobs.Outcome:
        text = "".join(csv_lines(["compound", "collides_with", "message"], problems))
        report = files.store("key-collisions.csv", io.BytesIO(text.encode()))
        lines = [f"Renewed the keys of {done - len(problems):,} compounds; {len(problems)} need you."]
        lines += [f"{code}{other and f' and {other}'}: {message}" for code, other, message in problems[:MOST_NAMED]]
        if reweighed:
            lines.append(f"Balanced the charges, and so corrected the formula weights, of {reweighed:,} batches.")
        return jobs.Outcome("\n".join(lines), report)

    return finish


def _reweigh(compounds: QuerySet[Compound]) -> int:
    with_ions = Batch.objects.filter(Q(smiles__regex=r"[-+]\d*]") | ~Q(form=""), compound__in=compounds)
    count = 0
    for found in parallel_map(substances.reweigh, batched(with_ions.values_list("id", "smiles").iterator(), 1000)):
        for batch_id, smiles, weight in found:
            count += Batch.objects.filter(id=batch_id).update(smiles=smiles, formula_weight=weight)
    return count


def _renew_all(compounds: dict[int, Compound], parents: dict[int, Parent | str]) -> list[tuple[str, str, str]]:
    """Most compounds keep their keys or only gain one that nobody has, and those are written in one statement."""
    gained = [parent.keys.proton for parent in parents.values() if isinstance(parent, Parent) and parent.keys.proton]
    taken = {
        key.hex for key in Compound.objects.filter(proton_key__in=gained).values_list("proton_key", flat=True) if key
    }
    plain, others = {}, []
    for compound_id, compound in compounds.items():
        parent = parents[compound_id]
        if isinstance(parent, Parent) and _keeps_structure(compound, parent) and parent.keys.proton not in taken:
            plain[compound_id] = parent.keys.proton or "NULL"
            taken |= {parent.keys.proton} if parent.keys.proton else set()
        else:
            others.append(compound)
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {Compound._meta.db_table} AS compound SET rules = %s, proton_key = given.key "
            "FROM unnest(%s::bigint[], %s::uuid[]) AS given(id, key) WHERE compound.id = given.id",
            [identity.RULES, bulk.array(plain), bulk.array(plain.values())],
        )
    found = ((compound, _renew(compound, parents[compound.id])) for compound in others)
    return [(identifiers.code(compound.id), *problem) for compound, problem in found if problem]


def _keeps_structure(compound: Compound, parent: Parent) -> bool:
    """Under the same RDKit, whose fingerprint is then the same too."""
    assert compound.inchi_key and compound.tautomer_key
    stored = (compound.smiles, compound.inchi_key.hex, compound.tautomer_key.hex, compound.rules.partition("/")[2])
    return stored == (parent.smiles, parent.keys.inchi, parent.keys.tautomer, identity.RULES.partition("/")[2])


def _renew(compound: Compound, parent: Parent | str) -> tuple[str, str] | None:
    if isinstance(parent, str):
        return "", parent
    other = curation.holders(parent).exclude(id=compound.id).first()
    if other is None:
        curation.store_structure(compound, parent)
    elif (other.merged_into_id or other.id) == (compound.merged_into_id or compound.id):
        # They are merged already, and the one that lives takes the keys.
        curation.forget_keys(compound if compound.merged_into_id else other)
        return None if compound.merged_into_id else _renew(compound, parent)
    else:
        return other.code, "These are now one compound: merge them."
    return None
