"""Tables of descriptors for any structures, whether Eudio computes the columns or a user imported them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from django.core.files import File

from core.errors import Refusal
from core.progress import SILENT, Progress
from modelling.models import DescriptorTable, SuppliedGeometry
from modelling.science.descriptors.families import FAMILIES, POOLS
from modelling.science.descriptors.geometries import from_supplied
from modelling.science.soap import kernel
from modelling.services.features import similarity
from modelling.services.features.computing import Store
from registry.chemistry import substances
from registry.models import Compound
from registry.services import registration

# Between a table's name and its column's, as in `alvaDesc: Mor04m`.
SEPARATOR = ": "
# Before a SMILES, it names the column of SOAP similarities to that structure.
SIMILARITY = "similarity to "
MOST_SIMILARITIES = 1000
LARGEST_GEOMETRY_BYTES = 1_000_000
_PLACES = {name: (family.name, index) for family in FAMILIES.values() for index, name in enumerate(family.names)}


@dataclass(frozen=True)
class Matrix:
    names: list[str]
    values: np.ndarray
    # By row: why whole families or tables are missing there.
    failures: dict[int, str]


def is_imported(name: str) -> bool:
    return name not in _PLACES and not _is_similarity(name)


def _is_similarity(name: str) -> bool:
    return name.startswith(SIMILARITY) and SEPARATOR not in name


def similarity_names(structures: Sequence[str]) -> list[str]:
    if len(structures) > MOST_SIMILARITIES:
        raise Refusal(f"SOAP similarities are computed among at most {MOST_SIMILARITIES:,} compounds.")
    return [SIMILARITY + smiles for smiles in structures]


def names_in(pool: str) -> list[str]:
    """A pool is one of POOLS, a family, the name of an imported table, or several of these joined by `+`."""
    names: list[str] = []
    for part in map(str.strip, pool.split("+")):
        if part in POOLS or part in FAMILIES:
            for family in POOLS.get(part, (part,)):
                FAMILIES[family].check_installed()
                names += FAMILIES[family].names
        elif table := DescriptorTable.objects.filter(name__iexact=part).first():
            names += [f"{table.name}{SEPARATOR}{column}" for column in table.columns]
        else:
            known = ", ".join([*POOLS, *DescriptorTable.objects.values_list("name", flat=True)])
            raise Refusal(f"There is no pool of descriptors named '{part}' (there are: {known}).")
    return list(dict.fromkeys(names))


def method_versions(names: Sequence[str]) -> dict[str, str]:
    return {_PLACES[name][0]: FAMILIES[_PLACES[name][0]].version for name in names if name in _PLACES}


def prepare(structures: Sequence[str], names: Sequence[str]) -> None:
    """Computes what `matrix` would have to."""
    geometry = [kernel.GEOMETRY] if any(map(_is_similarity, names)) else []
    Store([*method_versions(names), *geometry]).complete(structures)


def matrix(structures: Sequence[str], names: Sequence[str], progress: Progress = SILENT) -> Matrix:
    """Computes only the families that hold these descriptors."""
    table = Matrix(list(names), np.full((len(structures), len(names)), np.nan), {})
    wanted: dict[str, tuple[list[int], list[int]]] = {}
    imported: dict[str, dict[str, int]] = {}
    references: dict[int, str] = {}
    for column, name in enumerate(names):
        if _is_similarity(name):
            references[column] = name.removeprefix(SIMILARITY)
        elif is_imported(name):
            source, _, heading = name.partition(SEPARATOR)
            imported.setdefault(source, {})[heading] = column
        else:
            columns, places = wanted.setdefault(_PLACES[name][0], ([], []))
            columns.append(column)
            places.append(_PLACES[name][1])
    for row, by_family in enumerate(Store(list(wanted)).read(structures, progress)):
        for family, (columns, places) in wanted.items():
            if by_family[family].failure:
                table.failures.setdefault(row, by_family[family].failure)
            else:
                table.values[row, columns] = np.frombuffer(by_family[family].content, "<f8")[places]
    if references:
        _add_similarities(table, structures, references, progress)
    if imported:
        compounds = registration.find([substances.analyse(smiles).parent for smiles in structures])
        for source, headings in imported.items():
            _add_imported(table, compounds, source, headings)
    return table


def _add_similarities(table: Matrix, structures: Sequence[str], references: dict[int, str], progress: Progress) -> None:
    geometries = similarity.geometries(structures, progress)
    table.failures.update(geometries.failures)
    table.values[:, list(references)] = similarity.References(list(references.values())).similarities(geometries)


def _add_imported(table: Matrix, compounds: Sequence[int | None], name: str, headings: dict[str, int]) -> None:
    source = DescriptorTable.objects.filter(name=name).first()
    if source is None:
        raise Refusal(f"The descriptor '{name}' is not one that this version of Eudio computes.")
    place_of = {heading: place for place, heading in enumerate(source.columns)}
    places = [place_of[heading] for heading in headings]
    # A compound's own row comes last, and so overrules that of an alias.
    rows = source.rows.order_by("compound__merged_into").values_list("compound", "compound__merged_into", "content")
    contents = {kept or own: content for own, kept, content in rows}
    for row, compound in enumerate(compounds):
        if compound in contents:
            table.values[row, list(headings.values())] = np.frombuffer(contents[compound], "<f8")[places]
        else:
            table.failures.setdefault(row, f"It has no values in the imported table {source}.")


def supply_geometry(*, compound: Compound, file: File) -> None:
    suffix = Path(file.name or "").suffix.lower()
    if suffix not in (".xyz", ".sdf", ".mol") or file.size > LARGEST_GEOMETRY_BYTES:
        raise Refusal("A geometry is one molecule in an XYZ, SDF or MOL file.")
    molblock = from_supplied(
        compound.smiles, file.read().decode(errors="replace"), "xyz" if suffix == ".xyz" else "sdf"
    )
    fields = {"smiles": compound.smiles, "molblock": molblock, "file_name": Path(file.name or "").name}
    SuppliedGeometry.objects.update_or_create(compound=compound, defaults=fields)
