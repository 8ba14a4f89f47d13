from collections.abc import Iterable, Sequence
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from core.parallel import batched
from core.tables.writing import csv_lines


def attachment(name: str, content: Iterable[bytes | str], content_type: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, " ".join(name.split()))}
    return StreamingHttpResponse(content, content_type=content_type, headers=headers)


def csv_download(name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> StreamingHttpResponse:
    return attachment(f"{name}.csv", map("".join, batched(csv_lines(header, rows), 1000)), "text/csv; charset=utf-8")
