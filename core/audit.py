"""Who changed what and when. Database triggers write the trail, so no interface can go around it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

import pghistory
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

MOST_LISTED = 6

_user_id: ContextVar[Callable[[], int | None]] = ContextVar("user_id", default=lambda: None)


def tracked(*, creation: bool, exclude: list[str] | None = None) -> Any:
    """Keeps a model's old row at every change and deletion, and with `creation` each new row."""
    trackers = [pghistory.UpdateEvent(row=pghistory.Old), pghistory.DeleteEvent()]
    return pghistory.track(*trackers, *([pghistory.InsertEvent()] if creation else []), exclude=exclude)


def events(model: type[Model]) -> QuerySet[Any]:
    """A tracked model's trail: each row as it was created, and as it was before each change and deletion."""
    return model.pgh_event_model.objects.all()  # type: ignore[attr-defined]


def current_user_id() -> int | None:
    return _user_id.get()()


@contextmanager
def _identified(user_id: Callable[[], int | None]) -> Iterator[None]:
    token = _user_id.set(user_id)
    try:
        yield
    finally:
        _user_id.reset(token)


@contextmanager
def acting_as(user_id: int | None, **details: Any) -> Iterator[None]:
    with _identified(lambda: user_id), pghistory.context(user=user_id, **details):
        yield


def mark_transaction() -> None:
    """pghistory names the user to the triggers along with each writing statement, but does not see a COPY."""
    with connection.cursor() as cursor:
        cursor.execute("VALUES (1)")


def middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def identify(request: HttpRequest) -> HttpResponse:
        # Read late, since a token's user is known only inside the view.
        with _identified(lambda: request.user.pk):
            return get_response(request)

    return identify


@dataclass(frozen=True)
class Change:
    when: datetime
    who: str
    subject: str
    field: str
    old: str
    new: str


def history(model: type[Model], **lookup: Any) -> list[Change]:
    """The changes to the rows that match `lookup` now or once did, newest first."""
    event_model = model.pgh_event_model  # type: ignore[attr-defined]
    ids = {*model._default_manager.filter(**lookup).values_list("pk", flat=True)}
    ids |= {*event_model.objects.filter(**lookup).values_list("id", flat=True)}
    living = model._default_manager.in_bulk(ids)
    fields = [field for field in model._meta.concrete_fields if hasattr(event_model, field.attname)]
    names = dict(User.objects.values_list("id", "username"))
    changes: dict[int, list[Change]] = {}
    # Row by row, so that only a few versions are held at a time. They may have long curves.
    trail = event_model.objects.filter(pgh_obj__in=ids).select_related("pgh_context").order_by("id", "-pgh_id")
    after: Any = None
    for event in trail.iterator(8):
        after = after if after and after.id == event.id else living.pop(event.id, None)
        context = event.pgh_context.metadata if event.pgh_context else {}
        who = names.get(context.get("user", 0)) or context.get("account", "")
        then = model(**{field.attname: getattr(event, field.attname) for field in fields})
        line = (event.pgh_created_at, who, getattr(then, "audit_label", str(model._meta.verbose_name)))
        if event.pgh_label == "update":
            pairs = ((field, getattr(event, field.attname), getattr(after, field.attname)) for field in fields)
            changes[event.pgh_id] = [
                Change(*line, str(field.verbose_name), *_difference(field, old, new))
                for field, old, new in pairs
                if old != new
            ]
        else:
            changes[event.pgh_id] = [Change(*line, "created" if event.pgh_label == "insert" else "deleted", "", "")]
        after = event
    return [change for key in sorted(changes, reverse=True) for change in changes[key]]


def in_words(field: Any, value: Any) -> str:
    """A stored value as a person would say it."""
    if value in (None, "", [], {}):
        return ""
    if field.is_relation:
        model = field.related_model
        return str(model._base_manager.filter(pk=value).first() or f"A {model._meta.verbose_name} that is deleted")
    if field.choices:
        return str(dict(field.choices).get(value, value))
    return plainly(value)


def plainly(value: Any) -> str:
    match value:
        case bool():
            return "Yes" if value else "No"
        case float():
            return f"{value:.10g}"
        case datetime():
            return f"{timezone.localtime(value):%Y-%m-%d %H:%M}"
        case time():
            return f"{value:%H:%M}"
        case dict():
            return "; ".join(f"{name}: {plainly(one)}" for name, one in value.items())
        case [float(), *_] if len(value) > MOST_LISTED:
            return f"{len(value):,} readings, from {plainly(value[0])} to {plainly(value[-1])}"
        case list():
            return "; ".join(map(plainly, value))
    return str(value)


def _difference(field: Any, old: Any, new: Any) -> tuple[str, str]:
    """Of two long curves with as many readings, only the readings that differ."""
    if isinstance(old, list) and len(old) == len(new) > MOST_LISTED and isinstance(old[0], float):
        places = [at for at, pair in enumerate(zip(old, new, strict=True)) if pair[0] != pair[1]]
        if len(places) <= MOST_LISTED:
            before, after = ("; ".join(f"reading {at + 1}: {plainly(one[at])}" for at in places) for one in (old, new))
            return before, after
    return in_words(field, old), in_words(field, new)
