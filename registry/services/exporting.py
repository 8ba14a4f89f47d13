"""Exports compounds, a line for each batch, in a form that imports back unchanged."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Func, OuterRef, QuerySet, TextField

from core.tables.columns import words
from core.tables.writing import encoded, table_bytes
from registry.chemistry import identifiers, submissions
from registry.chemistry.files import sd_record
from registry.models import Batch, Synonym
from registry.services.search import Search

FILE_TYPES = ("csv", "xlsx", "sdf")
HEADER = ("compound", "name", "synonyms", "smiles", "cas", "supplier", "supplier_code", "lot", "purity", "batch_name")
FIELDS = (
    *("smiles", "cas", "supplier", "supplier_code", "lot", "purity_percent", "label"),
    *("compound__smiles", "compound__formula", "compound__weight", "compound__inchikey", "form", "formula_weight"),
)


def export(asked: Search, file_type: str) -> Iterator[bytes]:
    """The hits of a search. Those by similarity come ranked, and with their similarity."""
    if asked.mode != "similar":
        return export_batches(Batch.objects.filter(compound__in=asked.everything()), file_type)
    found = asked.most_similar()
    header, rows = _table(Batch.objects.filter(compound__in=found))
    similarities = {identifiers.code(compound_id): alike for compound_id, alike in found.items()}
    ranked = sorted(([*row, similarities[row[0]]] for row in rows), key=lambda row: -row[-1])
    return structure_table(file_type, [*header, submissions.SIMILARITY], ranked)


def export_batches(batches: QuerySet[Batch], file_type: str) -> Iterator[bytes]:
    return structure_table(file_type, *_table(batches))


def extra_keys(rows: QuerySet[Any]) -> list[str]:
    """The headings of the other columns that these rows have kept."""
    keys = rows.order_by().annotate(key=Func("extra", function="jsonb_object_keys", output_field=TextField()))
    return sorted(keys.values_list("key", flat=True).distinct())


def _table(batches: QuerySet[Batch]) -> tuple[list[str], Iterator[list[Any]]]:
    extras = extra_keys(batches)
    header, rows = [*HEADER, *submissions.DERIVED, *map(_extra_heading, extras)], _rows(batches, extras)
    if not batches.filter(smiles="").exists():
        return header, rows
    return [*header, "without_structure"], ([*row, "" if row[HEADER.index("smiles")] else "yes"] for row in rows)


def structure_table(file_type: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    """Any table that has the columns `smiles` and `name`."""
    if file_type == "sdf":
        return encoded(_sd_record(header, row) for row in rows)
    return table_bytes(file_type, header, rows)


def _sd_record(header: Sequence[str], row: Sequence[Any]) -> str:
    fields = dict(zip(header, row, strict=True))
    return sd_record(fields.pop("smiles"), fields["name"], fields)


def _extra_heading(key: str) -> str:
    is_own = key in (*submissions.DERIVED, submissions.SIMILARITY) or {"unit", "units", "einheit"} & set(words(key))
    taken = is_own or any(column.rank(key) for column in submissions.COLUMNS)
    return submissions.EXTRA_PREFIX + key if taken or key.startswith(submissions.EXTRA_PREFIX) else key


def _rows(batches: QuerySet[Batch], extras: list[str]) -> Iterator[list[Any]]:
    names = ArraySubquery(Synonym.objects.filter(compound=OuterRef("compound")).values("name"))
    found = batches.annotate(names=names).order_by("compound", "id")
    for compound_id, name, all_names, extra, *values in found.values_list(
        "compound", "compound__name", "names", "extra", *FIELDS
    ).iterator():
        others = [other for other in all_names if other != name]
        # The import splits at line breaks if there are any, and else at bars or semicolons.
        has_separator = any("|" in other or ";" in other for other in others)
        synonyms = "\n".join([name, *others]) if has_separator else " | ".join(others)
        yield [identifiers.code(compound_id), name, synonyms, *values, *map(extra.get, extras)]
