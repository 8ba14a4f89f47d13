"""Computes each geometry and descriptor family once for a structure and method version, and keeps it."""

import hashlib
from collections.abc import Iterator, Sequence
from random import Random
from uuid import UUID

from django.db import connection, transaction

from core import jobs
from core.parallel import batched, cores
from core.progress import SILENT, Progress
from modelling.models import Computed, SuppliedGeometry
from modelling.science.descriptors.compute import Request, compute
from modelling.science.descriptors.families import FAMILIES, Family
from modelling.science.descriptors.geometries import GEOMETRIES, GeometryMethod

REPLACEABLE_GEOMETRY = "xtb"
# The longest share of a job, on this machine's cores.
SHARE_S = 60
BATCH = 500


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

    def read(self, structures: Sequence[str], progress: Progress = SILENT) -> Iterator[dict[str, Computed]]:
        """For each structure in order, its result by method. What is missing is computed first."""
        missing = list(self._missing(structures))
        shares = jobs.divide(len(missing), self.typical_s / cores(), SHARE_S)
        if len(shares) > 1:
            # Files are often sorted by size, which would put all the slow structures into one share.
            Random(0).shuffle(missing)
            parts = [{"structures": missing[share], "methods": self.methods} for share in shares]
            jobs.spread(compute_share, parts, progress)
        elif missing:
            self.fill(missing, progress)
        for batch in batched(structures, BATCH):
            found = self._fetch(batch, self.methods)
            yield from ({method: found[self.key(smiles, method)] for method in self.methods} for smiles in batch)

    def fill(self, structures: Sequence[str], progress: Progress) -> None:
        missing = self._missing(structures)
        answers = zip(missing, compute(self._requests(missing)), strict=True)
        for done, (smiles, answer) in enumerate(answers, 1):
            contents = {name: values.astype("<f8").tobytes() for name, values in answer.values.items()}
            contents |= {name: molblock.encode() for name, molblock in answer.geometries.items()}
            rows = [
                Computed(self.key(smiles, method), method, contents.get(method, b""), answer.failures.get(method, ""))
                for method in contents | answer.failures
            ]
            with transaction.atomic(), connection.cursor() as cursor:
                # A cache may lose its last moments to a crash, and need not wait for the disk.
                cursor.execute("SET LOCAL synchronous_commit = off")
                Computed.objects.bulk_create(rows, ignore_conflicts=True)
            progress(done / len(missing))

    def forget_failures(self, structures: Sequence[str]) -> None:
        for batch in batched(structures, BATCH):
            keys = [self.key(smiles, method) for smiles in batch for method in self.methods + self.geometries]
            Computed.objects.filter(key__in=keys).exclude(failure="").delete()

    def _missing(self, structures: Sequence[str]) -> dict[str, list[str]]:
        missing: dict[str, list[str]] = {}
        for batch in batched(dict.fromkeys(structures), BATCH):
            wanted = {self.key(smiles, method): (smiles, method) for smiles in batch for method in self.methods}
            stored = set(Computed.objects.filter(key__in=wanted).values_list("key", flat=True))
            for key, (smiles, method) in wanted.items():
                if key not in stored:
                    missing.setdefault(smiles, []).append(method)
        return missing

    def _requests(self, missing: dict[str, list[str]]) -> Iterator[Request]:
        for batch in batched(missing, BATCH):
            found = self._fetch(batch, self.geometries)
            for smiles in batch:
                stored = {method: found.get(self.key(smiles, method)) for method in self.geometries}
                known = {method: bytes(row.content).decode() for method, row in stored.items() if row and row.content}
                if smiles in self.supplied:
                    known[REPLACEABLE_GEOMETRY] = self.supplied[smiles]
                families = tuple(method for method in missing[smiles] if method in FAMILIES)
                geometries = tuple(method for method in missing[smiles] if method not in FAMILIES)
                yield Request(smiles, families, geometries, known)

    def _fetch(self, structures: Sequence[str], methods: Sequence[str]) -> dict[UUID, Computed]:
        return Computed.objects.in_bulk([self.key(smiles, method) for smiles in structures for method in methods])


@jobs.kind("compute_share", "Compute a share of the descriptors", jobs.Rights.of("modelling.computed"))
def compute_share(progress: Progress, *, structures: list[str], methods: list[str]) -> jobs.Finish:
    Store(methods).fill(structures, progress)
    return lambda: jobs.Outcome(f"Computed for {len(structures):,} structures.")
