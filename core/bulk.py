"""Writes many rows through COPY, several times faster than the ORM's bulk_create."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection
from django.db.models import JSONField, Model

from core import audit, made


def array(values: Iterable[object]) -> str:
    """An array literal, for numbers and plain words only. psycopg takes ten times as long to write a list."""
    return "{" + ",".join(map(str, values)) + "}"


def reserve_ids(model: type[Model], count: int) -> list[int]:
    if not count:
        return []
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT array_agg(nextval(sequence)) FROM (SELECT pg_get_serial_sequence(%s, 'id')::regclass OFFSET 0) "
            "AS found(sequence), generate_series(1, %s)",
            [model._meta.db_table, count],
        )
        ids = sorted(cursor.fetchone()[0])
    made.note(model, ids)
    return ids


def copy_rows(model: type[Model], columns: str, rows: Sequence[Iterable[Any]]) -> None:
    if rows:
        audit.mark_transaction()
        statement = f"COPY {model._meta.db_table} ({columns}) FROM STDIN"
        with connection.wrap_database_errors, connection.cursor() as cursor, cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row(row)


def insert_rows(model: type[Model], rows: Sequence[Model]) -> None:
    """For models whose values are JSON, or can be written by psycopg as they are. The rows get their ids."""
    for row, new_id in zip(rows, reserve_ids(model, len(rows)), strict=True):
        row.pk = new_id
    fields = model._meta.concrete_fields
    columns = ", ".join(f'"{field.column}"' for field in fields)
    writers = [(field.attname, json.dumps if isinstance(field, JSONField) else None) for field in fields]
    values = [[write(getattr(row, name)) if write else getattr(row, name) for name, write in writers] for row in rows]
    copy_rows(model, columns, values)


def update_rows(model: type[Model], rows: Sequence[Model], fields: Sequence[str]) -> None:
    """As an upsert, which unlike bulk_update takes time in proportion to the rows."""
    model._default_manager.bulk_create(rows, 1000, update_conflicts=True, update_fields=fields, unique_fields=["pk"])
