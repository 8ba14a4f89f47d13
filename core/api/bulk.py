"""Many rows in one request. Each takes the way of a single one, and all share a transaction."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from django.db import transaction
from rest_framework import exceptions, status
from rest_framework.relations import PrimaryKeyRelatedField
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from core import events, locks
from core.api.errors import handle_exception
from core.errors import Refusal

MOST_ROWS = 1000
FAULTS_OF_A_ROW = (status.HTTP_400_BAD_REQUEST, status.HTTP_404_NOT_FOUND, status.HTTP_409_CONFLICT)

Answer = TypeVar("Answer")


class BadRows(exceptions.APIException):
    status_code = status.HTTP_400_BAD_REQUEST

    def __init__(self, faults: list[dict[str, Any]], total: int) -> None:
        # DRF's own constructor would turn the rows' numbers into text.
        sentence = f"Nothing was stored, because of {len(faults):,} of the {total:,} rows."
        vars(self).update(detail={"detail": sentence, "rows": faults})


class RowRequest:
    """The request, as if it carried only one of its rows."""

    def __init__(self, request: Request, data: Any) -> None:
        self._whole, self.data = request, data

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole, name)


def create_many(view: Any, request: Request) -> Response:
    if not isinstance(request.data, list):
        return view.create(request)
    return _write(view, request.data, lambda row: view.create(RowRequest(request, row)), status.HTTP_201_CREATED)


def update_many(view: Any, request: Request) -> Response:
    def update(row: Any) -> Response:
        if not isinstance(row, dict) or not isinstance(row.get("id"), int | str):
            raise Refusal("The row needs the `id` of what it changes.")
        view.kwargs = {"pk": str(row["id"])}
        changes = {name: value for name, value in row.items() if name != "id"}
        return view.partial_update(RowRequest(request, changes), **view.kwargs)

    return _write(view, request.data, update, status.HTTP_200_OK)


def destroy_many(view: Any, request: Request) -> Response:
    def destroy(row_id: str) -> Response:
        view.kwargs = {"pk": row_id}
        return view.destroy(request, **view.kwargs)

    if list(request.query_params) != ["ids"]:
        raise Refusal("Name the rows to delete as `?ids=1,2,3`, and give no filter.")
    ids = ",".join(request.query_params.getlist("ids")).split(",")
    return _write(view, ids, destroy, status.HTTP_204_NO_CONTENT)


def each(rows: Any, work: Callable[[Any], Answer]) -> list[Answer]:
    """The answer for each row, or a refusal that names every bad one."""
    if not isinstance(rows, list):
        raise Refusal("Send a list of rows.")
    if len(rows) > MOST_ROWS:
        raise Refusal(f"A request may hold {MOST_ROWS:,} rows, not {len(rows):,}: split it, or import a file.")
    answers, faults = [], []
    for number, row in enumerate(rows, 1):
        try:
            answers.append(work(row))
        except Exception as error:
            refused = handle_exception(error, {})
            if refused is None or refused.status_code not in FAULTS_OF_A_ROW:
                raise
            faults.append({"row": number, "errors": refused.data})
    if faults:
        raise BadRows(faults, len(rows))
    return answers


def read_related_once(reader: Serializer, rows: list[Any]) -> None:
    """For an endpoint with a faster way of its own. The reader then makes one query for each field, not each row."""
    for name, field in reader.fields.items():
        if isinstance(field, PrimaryKeyRelatedField) and (offered := field.get_queryset()) is not None:
            keys = {row[name] for row in rows[:MOST_ROWS] if isinstance(row, dict) and type(row.get(name)) is int}
            known = offered.in_bulk([key for key in keys if 0 < key < 2**63])
            vars(field)["to_internal_value"] = partial(_related, known, field.to_internal_value)


def _related(known: dict[int, Any], look_up: Callable[[Any], Any], key: Any) -> Any:
    return known[key] if type(key) is int and key in known else look_up(key)


def created(view: Any, rows: Sequence[Any]) -> Response:
    stored = view.get_queryset().in_bulk([row.pk for row in rows])
    return Response(view.get_serializer([stored[row.pk] for row in rows], many=True).data, status.HTTP_201_CREATED)


@transaction.atomic
def _write(view: Any, rows: Any, write: Callable[[Any], Response], success: int) -> Response:
    locks.alone()  # its rows may belong to several assays, in any order
    with events.gathered():
        answers = [response.data for response in each(rows, transaction.atomic(write))]
    if success == status.HTTP_204_NO_CONTENT:
        return Response(status=success)
    # A later row may change an earlier one, as a reference does the efficiency of each flask.
    stored = view.get_queryset().filter(pk__in=[answer["id"] for answer in answers])
    final = {row["id"]: row for row in view.get_serializer(stored, many=True).data}
    return Response([answer | final[answer["id"]] for answer in answers], success)
