from collections.abc import Iterable, Sequence
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from core.tables.writing import table_bytes

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
    "zip": "application/zip",
    "sdf": "chemical/x-mdl-sdfile",
}


def attachment(name: str, content: Iterable[bytes], content_type: str) -> StreamingHttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(True, " ".join(name.split())),
        # Should a browser show it all the same, it runs no script and has no session.
        "Content-Security-Policy": "sandbox; default-src 'none'",
    }
    return StreamingHttpResponse(content, content_type=content_type, headers=headers)


def typed_download(name: str, file_type: str, content: Iterable[bytes]) -> StreamingHttpResponse:
    return attachment(f"{name}.{file_type}", content, CONTENT_TYPES[file_type])


def csv_download(name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> StreamingHttpResponse:
    return typed_download(name, "csv", table_bytes("csv", header, rows))
