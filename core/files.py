"""Moves files into and out of the database, a chunk at a time."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.db import connection, transaction
from django.http import StreamingHttpResponse

from core.downloads import attachment
from core.errors import Refusal
from core.models import FileChunk, StoredFile

CHUNK_BYTES = 1 << 20
LARGEST_UPLOAD_MB = 1000


def check_size(size: int) -> None:
    if size > LARGEST_UPLOAD_MB * 10**6:
        raise Refusal(f"The file is larger than {LARGEST_UPLOAD_MB} MB: split it, or compress it with gzip.")


@transaction.atomic
def store(name: str, content: IO[bytes]) -> StoredFile:
    stored = StoredFile.objects.create(name=Path(name).name)
    content.seek(0)
    columns = f"{FileChunk._meta.db_table} (file_id, data)"
    with connection.cursor() as cursor, cursor.copy(f"COPY {columns} FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(["int8", "bytea"])
        while data := content.read(CHUNK_BYTES):
            copy.write_row((stored.pk, data))
            stored.size += len(data)
    stored.save()
    return stored


def chunks(stored: StoredFile) -> Iterator[bytes]:
    for chunk_id in list(stored.chunks.order_by("id").values_list("id", flat=True)):
        yield bytes(stored.chunks.get(id=chunk_id).data)


@contextmanager
def on_disk(stored: StoredFile) -> Iterator[Path]:
    with tempfile.NamedTemporaryFile(prefix="eudio-") as file:
        file.writelines(chunks(stored))
        file.flush()
        yield Path(file.name)


def download(stored: StoredFile) -> StreamingHttpResponse:
    """Always an attachment of no particular type, so that a browser never runs it."""
    return attachment(stored.name, chunks(stored), "application/octet-stream")
