"""Which rows a piece of work has made, as ranges of ids, so that a million rows take a few numbers."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.signals import post_save
from django.dispatch import receiver


@dataclass(frozen=True)
class Made:
    # By a model's label: the first and the last id of each run of ids.
    ranges: dict[str, list[list[int]]]

    def add(self, model: type[Model], ids: Iterable[int]) -> None:
        for new in sorted(ids):
            runs = self.ranges.setdefault(model._meta.label_lower, [])
            if runs and runs[-1][1] == new - 1:
                runs[-1][1] = new
            else:
                runs.append([new, new])

    def has(self, model: type[Model]) -> bool:
        return model._meta.label_lower in self.ranges

    def ids(self, model: type[Model]) -> RawSQL:
        """For a filter such as `compound__in`."""
        runs = self.ranges.get(model._meta.label_lower, [])
        series = "SELECT generate_series(first, last) FROM unnest(%s::bigint[], %s::bigint[]) AS runs(first, last)"
        return RawSQL(series, ([first for first, _ in runs], [last for _, last in runs]))

    def rows(self, model: type[Model]) -> QuerySet[Any]:
        """The model's rows that were made and still exist."""
        return model._base_manager.filter(pk__in=self.ids(model))


_recording: ContextVar[Made | None] = ContextVar("recording", default=None)


@contextmanager
def recording(made: Made) -> Iterator[None]:
    token = _recording.set(made)
    try:
        yield
    finally:
        _recording.reset(token)


def note(model: type[Model], ids: Iterable[int]) -> None:
    """For rows that are written in bulk. Those that are saved one by one are noted by themselves."""
    if made := _recording.get():
        made.add(model, ids)


@receiver(post_save)
def _note_saved(sender: type[Model], instance: Model, created: bool, **details: Any) -> None:
    if created and isinstance(instance.pk, int):
        note(sender, [instance.pk])
