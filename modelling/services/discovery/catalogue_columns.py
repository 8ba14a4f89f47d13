"""A catalogue as columns of numbers, each computed once.

Its compounds are cut into blocks by their ids, so that a change outdates only the blocks that it touches.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from uuid import UUID

import numpy as np
from django.db.models import QuerySet
from safetensors.numpy import load

from core.arrays import to_bytes
from core.parallel import batched, parallel_map
from core.progress import SILENT, Progress
from modelling.models import CatalogueColumn
from modelling.science.acquisition import water
from modelling.science.descriptors.geometries import GEOMETRIES
from modelling.science.methods import RDKIT
from modelling.science.soap import kernel
from modelling.science.soap.atoms import Atoms
from modelling.services.features import similarity
from modelling.services.features.computing import Store, cache_key
from modelling.services.features.similarity import Geometries, References
from registry.models import Catalogue, Compound

IDS_PER_BLOCK = 4096
ATOMS = f"atoms {GEOMETRIES[kernel.GEOMETRY].version}"


def compounds_in(catalogue: Catalogue) -> QuerySet[Compound]:
    """Those with a structure."""
    return Compound.objects.filter(id__in=catalogue.entries.values("compound")).exclude(smiles="")


@dataclass(frozen=True)
class CatalogueBlock:
    structures: list[str]
    hash: UUID


class CatalogueColumns:
    """Every array has a row for each of `ids`."""

    def __init__(self, catalogue: Catalogue) -> None:
        rows = list(compounds_in(catalogue).order_by("id").values_list("id", "smiles", "inchikey"))
        self.catalogue = catalogue
        self.ids = np.array([row[0] for row in rows], int)
        self.structures, self.inchikeys = [row[1] for row in rows], [row[2] for row in rows]
        grouped = ([row[1] for row in block] for _, block in groupby(rows, lambda row: row[0] // IDS_PER_BLOCK))
        self.blocks = [CatalogueBlock(structures, cache_key(*structures)) for structures in grouped]
        outdated = CatalogueColumn.objects.filter(catalogue=catalogue).exclude(
            block__in=[one.hash for one in self.blocks]
        )
        outdated.delete()

    def in_water(self, ph: float, progress: Progress = SILENT) -> np.ndarray:
        """`water.behaviour`."""
        name = f"water {water.VERSION} {RDKIT} {ph:.2f}"
        found = {block.hash: self._read(block, [name]).get(name) for block in self.blocks}
        missing = [block for block in self.blocks if found[block.hash] is None]
        parts = [list(batched(block.structures, 1000)) for block in missing]
        computed = parallel_map(partial(water.behaviour, ph=ph), (part for several in parts for part in several))
        for done, (block, several) in enumerate(zip(missing, parts, strict=True), 1):
            found[block.hash] = content = b"".join(next(computed).astype("<f4").tobytes() for _ in several)
            self._write(block, {name: content})
            progress(done / len(missing))
        return np.frombuffer(b"".join(found[block.hash] or b"" for block in self.blocks), "<f4").reshape(
            -1, water.COLUMNS
        )

    def similarities(self, references: Sequence[str], progress: Progress = SILENT) -> Iterator[np.ndarray]:
        """CatalogueBlock by block, each shaped (compounds, references). NaN marks a missing geometry."""
        self._build_geometries(progress.part(0, 0.9))
        comparing = progress.part(0.9, 1, "Comparing structures")
        names = {smiles: f"soap {kernel.VERSION} {ATOMS} {smiles}" for smiles in references}
        prepared = cache(References)
        for done, block in enumerate(self.blocks, 1):
            columns = self._read(block, list(names.values()))
            if missing := tuple(smiles for smiles, name in names.items() if name not in columns):
                computed = prepared(missing).similarities(self._geometries(block)).astype("<f4")
                new = {names[smiles]: column.tobytes() for smiles, column in zip(missing, computed.T, strict=True)}
                self._write(block, new)
                columns |= new
            comparing(done / len(self.blocks))
            yield np.column_stack([np.frombuffer(columns[names[smiles]], "<f4") for smiles in references])

    def _build_geometries(self, progress: Progress) -> None:
        """All that are missing in one go, which can spread over every worker."""
        keys = {self._key(block, ATOMS): block for block in self.blocks}
        stored = set(CatalogueColumn.objects.filter(key__in=keys).values_list("key", flat=True))
        if missing := [smiles for key, block in keys.items() if key not in stored for smiles in block.structures]:
            next(Store([kernel.GEOMETRY]).read(missing, progress.part(0, 1, f"Building {len(missing):,} geometries")))

    def _geometries(self, block: CatalogueBlock) -> Geometries:
        if content := self._read(block, [ATOMS]).get(ATOMS):
            arrays = load(content)
            return Geometries(built=arrays.pop("built"), atoms=Atoms(**arrays))
        made = similarity.geometries(block.structures)
        self._write(block, {ATOMS: to_bytes(vars(made.atoms) | {"built": made.built})})
        return made

    def _key(self, block: CatalogueBlock, name: str) -> UUID:
        return cache_key(self.catalogue.id, block.hash, name)

    def _read(self, block: CatalogueBlock, names: Sequence[str]) -> dict[str, bytes]:
        keys = {self._key(block, name): name for name in names}
        return {keys[row.key]: bytes(row.content) for row in CatalogueColumn.objects.filter(key__in=keys)}

    def _write(self, block: CatalogueBlock, columns: dict[str, bytes]) -> None:
        rows = [
            CatalogueColumn(key=self._key(block, name), catalogue=self.catalogue, block=block.hash, content=content)
            for name, content in columns.items()
        ]
        CatalogueColumn.objects.bulk_create(rows, 200, ignore_conflicts=True)
