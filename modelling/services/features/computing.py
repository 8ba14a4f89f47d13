"""Computes each geometry and descriptor family once for a structure and method version, and keeps it."""

import hashlib
import time
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple
from uuid import UUID

from django.db import connection, transaction
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from core import bulk, jobs, waiting
from core.parallel import batched, cores
from core.progress import SILENT, Progress
from modelling.models import Computed, SuppliedGeometry
from modelling.science.descriptors.compute import Request, compute
from modelling.science.descriptors.families import FAMILIES, Family
from modelling.science.descriptors.geometries import GEOMETRIES, GeometryMethod

REPLACEABLE_GEOMETRY = "xtb"
# The longest share of a job, on this machine's cores.
SHARE_S = 60
BATCH, STORE_EVERY_S = 1000, 0.25
# The processor time that a request may spend itself. It grows steeply for a SMILES that is longer than usual.
QUICK_S, TYPICAL_SMILES = 10, 50


class Stored(NamedTuple):
    content: bytes
    failure: str


def cache_key(*parts: object) -> UUID:
    return UUID(bytes=hashlib.blake2b("\n".join(map(str, parts)).encode(), digest_size=16).digest())


def _declared(method: str) -> Family | GeometryMethod:
    return FAMILIES.get(method) or GEOMETRIES[method]


def _geometry_of(method: str) -> str | None:
    return FAMILIES[method].geometry if method in FAMILIES else None


class Store:
    """The results of some methods, each the name of a family or of a way to make geometries."""

    def __init__(self, methods: Sequence[str]) -> None:
        self.methods = list(methods)
        self.geometries = list(dict.fromkeys(filter(None, map(_geometry_of, methods))))
        supplied = SuppliedGeometry.objects.all() if REPLACEABLE_GEOMETRY in self.geometries else []
        self.supplied = {geometry.smiles: geometry.molblock for geometry in supplied}

    @property
    def typical_s(self) -> float:
        """Processor time for one new compound."""
        return sum(_declared(method).cost.typical_s for method in self.methods + self.geometries)

    def key(self, smiles: str, method: str) -> UUID:
        version = _declared(method).version
        own = self.supplied.get(smiles, "") if _geometry_of(method) == REPLACEABLE_GEOMETRY else ""
        return cache_key(smiles, method, version, own)

    def read(self, structures: Sequence[str], progress: Progress = SILENT) -> Iterator[dict[str, Stored]]:
        """For each structure in order, its result by method. What is missing is computed first."""
        self.complete(structures, progress)
        for batch in batched(structures, BATCH):
            keys = [[self.key(smiles, method) for method in self.methods] for smiles in batch]
            found = _fetch([key for own in keys for key in own])
            yield from (dict(zip(self.methods, map(found.__getitem__, own), strict=True)) for own in keys)

    def complete(self, structures: Sequence[str], progress: Progress = SILENT) -> None:
        """Computes what is missing. A request leaves all but a moment's work to a job."""
        if not (missing := list(self._missing(structures))):
            return
        if waiting.in_request() and not self._is_quick(missing):
            with transaction.atomic():
                title = f"Compute descriptors for {len(set(structures)):,} compounds"
                job = jobs.enqueue_once(compute_all, title=title, structures=list(structures), methods=self.methods)
            waiting.wait_for(job)
            return
        shares = jobs.divide(len(missing), self.typical_s / cores(), SHARE_S)
        if len(shares) > 1:
            # Files are often sorted by size, which would put all the slow structures into one share.
            Random(0).shuffle(missing)
            parts = [{"structures": missing[share], "methods": self.methods} for share in shares]
            jobs.spread(compute_share, parts, progress)
        else:
            self.fill(missing, progress)

    def _is_quick(self, structures: Sequence[str]) -> bool:
        if any(_declared(method).cost.needs_own_process for method in self.methods + self.geometries):
            return False
        sizes = (max(len(smiles) / TYPICAL_SMILES, 1) for smiles in structures)
        return self.typical_s * sum(size**3 for size in sizes) <= QUICK_S

    def fill(self, structures: Sequence[str], progress: Progress) -> None:
        missing = self._missing(structures)
        answers, rows, stored_at = zip(missing, compute(self._requests(missing)), strict=True), [], time.monotonic()
        for done, (smiles, answer) in enumerate(answers, 1):
            contents = {name: values.astype("<f8").tobytes() for name, values in answer.values.items()}
            contents |= {name: molblock.encode() for name, molblock in answer.geometries.items()}
            rows += [
                (self.key(smiles, method), method, contents.get(method, b""), answer.failures.get(method, ""))
                for method in contents | answer.failures
            ]
            if done == len(missing) or time.monotonic() - stored_at > STORE_EVERY_S:
                _store(rows)
                rows, stored_at = [], time.monotonic()
                progress(done / len(missing))

    def forget_failures(self, structures: Sequence[str]) -> None:
        for batch in batched(structures, BATCH):
            keys = [self.key(smiles, method) for smiles in batch for method in self.methods + self.geometries]
            Computed.objects.filter(key__in=keys).exclude(failure="").delete()

    def _missing(self, structures: Sequence[str]) -> dict[str, list[str]]:
        missing: dict[str, list[str]] = {}
        for batch in batched(dict.fromkeys(structures), BATCH):
            wanted = {self.key(smiles, method): (smiles, method) for smiles in batch for method in self.methods}
            stored = set(_with_keys(wanted).values_list("key", flat=True))
            for key, (smiles, method) in wanted.items():
                if key not in stored:
                    missing.setdefault(smiles, []).append(method)
        return missing

    def _requests(self, missing: dict[str, list[str]]) -> Iterator[Request]:
        for batch in batched(missing, BATCH):
            found = _fetch([self.key(smiles, method) for smiles in batch for method in self.geometries])
            for smiles in batch:
                stored = {method: found.get(self.key(smiles, method)) for method in self.geometries}
                known = {method: bytes(row.content).decode() for method, row in stored.items() if row and row.content}
                if smiles in self.supplied:
                    known[REPLACEABLE_GEOMETRY] = self.supplied[smiles]
                families = tuple(method for method in missing[smiles] if method in FAMILIES)
                geometries = tuple(method for method in missing[smiles] if method not in FAMILIES)
                yield Request(smiles, families, geometries, known)


def _with_keys(keys: Iterable[UUID]) -> QuerySet[Computed]:
    return Computed.objects.filter(key__in=RawSQL("SELECT unnest(%s::uuid[])", [bulk.array(key.hex for key in keys)]))


def _fetch(keys: Sequence[UUID]) -> dict[UUID, Stored]:
    rows = _with_keys(keys).values_list("key", "content", "failure") if keys else ()
    return {key: Stored(bytes(content), failure) for key, content, failure in rows}


def _store(rows: Sequence[tuple[UUID, str, bytes, str]]) -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        # A cache may lose its last moments to a crash, and need not wait for the disk.
        cursor.execute("SET LOCAL synchronous_commit = off")
        # In the order of the keys, so that two processes with the same rows cannot block each other.
        cursor.execute(
            f"INSERT INTO {Computed._meta.db_table} (key, method, content, failure) "
            "SELECT * FROM unnest(%s::uuid[], %s::text[], %s::bytea[], %s::text[]) ON CONFLICT DO NOTHING",
            list(map(list, zip(*sorted(rows), strict=True))),
        )


@jobs.kind("compute_all", "Compute descriptors", jobs.Rights.of("modelling.computed"))
def compute_all(progress: Progress, *, structures: list[str], methods: list[str]) -> jobs.Finish:
    Store(methods).complete(structures, progress.part(0, 1, "Computing descriptors"))
    return lambda: jobs.Outcome(f"Computed for {len(set(structures)):,} structures.")


@jobs.kind("compute_share", "Compute a share of the descriptors", jobs.Rights.of("modelling.computed"))
def compute_share(progress: Progress, *, structures: list[str], methods: list[str]) -> jobs.Finish:
    Store(methods).fill(structures, progress)
    return lambda: jobs.Outcome(f"Computed for {len(structures):,} structures.")
