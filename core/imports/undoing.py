"""Takes an import back: deletes the rows that it made, and restores those that it extended.

Each app says which of its models an import may make. Anything else that refers to such a row was built on it.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import pghistory
import pghistory.models
from django import forms
from django.db import connection, transaction
from django.db.models import Model, Q, QuerySet
from django.utils import timezone

from core import audit, jobs, locks, made
from core.errors import Refusal
from core.imports.importer import IMPORTERS
from core.made import Made
from core.models import Import, Job
from core.progress import Progress

MOST_NAMED = 5
SHORT_JOB_ROWS = 10_000


@dataclass
class Rules:
    # Models whose rows an import makes, and takes with it.
    own: list[type[Model]] = field(default_factory=list)
    # Those whose rows others may have come to use, and which then stay. Each comes after what it refers to.
    shared: list[type[Model]] = field(default_factory=list)
    # Those whose stored rows an import may change.
    extended: list[type[Model]] = field(default_factory=list)
    # Rows that follow from what they refer to, and go with it.
    derived: dict[type[Model], Q] = field(default_factory=dict)
    # Those that a person adds to a row, as an edit of it.
    details: list[type[Model]] = field(default_factory=list)
    # For rows that mean little to a person: the field that leads to the row to name instead.
    named_by: dict[type[Model], str] = field(default_factory=dict)
    # Each names what rests on an import's rows without referring to them.
    dependants: list[Callable[[Import], Iterable[Model]]] = field(default_factory=list)
    # Each is entered before the rows go, and left afterwards.
    around: list[Callable[[Import], AbstractContextManager[Any]]] = field(default_factory=list)


RULES = Rules()


@contextmanager
def recording(upload: Import) -> Iterator[None]:
    """New rows are noted in `upload.made`. The audit trail keeps the changed ones as they were."""
    with made.recording(Made(upload.made)), pghistory.context(upload=upload.id):
        yield


def rows_made(upload: Import) -> list[QuerySet[Any]]:
    its = Made(upload.made)
    return [its.rows(model) for model in (*RULES.shared, *RULES.own) if its.has(model)]


def rows_extended(upload: Import, model: type[Model]) -> QuerySet[Any]:
    return model._base_manager.filter(pk__in=_own_changes(upload, model).values("pgh_obj"))


def summary(upload: Import) -> str:
    counts = [(rows.model._meta, rows.count()) for rows in rows_made(upload)]
    return ", ".join(f"{n:,} {about.verbose_name if n == 1 else about.verbose_name_plural}" for about, n in counts if n)


def _own_changes(upload: Import, model: type[Model]) -> QuerySet[Any]:
    changes = audit.events(model).filter(pgh_label="update", pgh_context__metadata__upload=upload.id)
    return changes.exclude(pgh_obj__in=Made(upload.made).ids(model))


def _later_changes(upload: Import, model: type[Model]) -> QuerySet[Any]:
    """Those of imports that were undone have been put back."""
    undone = [upload.id, *Import.objects.exclude(undone_at=None).values_list("id", flat=True)]
    contexts = pghistory.models.Context.objects.filter(metadata__upload__in=undone)
    return audit.events(model).filter(pgh_label="update").exclude(pgh_context__in=contexts)


def _referring(model: type[Model], ids: Any) -> Iterator[QuerySet[Any]]:
    for relation in model._meta.get_fields(include_hidden=True):
        other: Any = relation.related_model
        if relation.auto_created and not relation.concrete and not issubclass(other, pghistory.models.Event):
            yield other._base_manager.filter(**{f"{relation.remote_field.name}__in": ids})  # type: ignore[union-attr]


def _users(its: Made, model: type[Model], ids: Any) -> Iterator[QuerySet[Any]]:
    for rows in _referring(model, ids):
        if rows.model not in RULES.derived or RULES.derived[rows.model]:
            others = rows.exclude(RULES.derived.get(rows.model, Q()))
            yield others.exclude(pk__in=its.ids(rows.model)) if rows.model in RULES.own else others


@dataclass(frozen=True)
class Obstacles:
    # What was built on the import. It cannot be undone while these exist.
    built_on: list[Model]
    # Its rows that somebody has edited since. Undoing loses those edits.
    edited: list[Model]


def obstacles(upload: Import) -> Obstacles:
    """The first few of each kind."""
    its = Made(upload.made)
    built_on = [row for dependants in RULES.dependants for row in dependants(upload)]
    edited: list[Model] = []
    for model in filter(its.has, RULES.own):
        for rows in _users(its, model, its.ids(model)):
            (edited if rows.model in RULES.details else built_on).extend(rows[:MOST_NAMED])
        if hasattr(model, "pgh_event_model"):
            edited += its.rows(model).filter(pk__in=_later_changes(upload, model).values("pgh_obj"))[:MOST_NAMED]
    for model in RULES.extended:
        if first := _own_changes(upload, model).order_by("pgh_id").first():
            later = _later_changes(upload, model).filter(pgh_id__gt=first.pgh_id).values("pgh_obj")
            edited += rows_extended(upload, model).filter(pk__in=later)[:MOST_NAMED]
    built_on = [getattr(row, RULES.named_by[type(row)]) if type(row) in RULES.named_by else row for row in built_on]
    return Obstacles(list(dict.fromkeys(built_on)), list(dict.fromkeys(edited)))


def why_not(upload: Import) -> str:
    """Why there is nothing to undo, if so."""
    if upload.undone_at:
        return "This import is already undone."
    if upload.job is None or not (upload.loaded or upload.made):
        return "This file has loaded nothing."
    if not upload.job.finished:
        return "The file is still loading: cancel it first."
    if not upload.recorded:
        return "This import is older than Eudio's record of what each one makes."
    return IMPORTERS[upload.kind].final_because


def _check(upload: Import, discard_edits: bool) -> None:
    if reason := why_not(upload):
        raise Refusal(reason)
    found = obstacles(upload)
    if found.built_on:
        raise Refusal(f"The import cannot be undone, since these rest on it: {_listed(found.built_on)}.")
    if found.edited and not discard_edits:
        raise Refusal(f"These were edited since: {_listed(found.edited)}. To undo it, choose to discard the edits.")


def _listed(rows: list[Model]) -> str:
    return "; ".join(f"the {row._meta.verbose_name} '{row}'" for row in rows[: 2 * MOST_NAMED])


class UndoForm(forms.Form):
    discard_edits = forms.BooleanField(required=False, help_text="Undo it even though its rows were edited since.")


@transaction.atomic
def request_undo(*, upload: Import, discard_edits: bool = False) -> Job:
    upload.refresh_from_db()
    _check(upload, discard_edits)
    kind = undo_small_import if sum(upload.counts.values()) < SHORT_JOB_ROWS else undo_large_import
    title = f"Undo the import of {upload}"
    return jobs.enqueue_once(kind, title=title, import_id=upload.id, discard_edits=discard_edits)


def _undo(progress: Progress, *, import_id: int, discard_edits: bool) -> jobs.Finish:
    def finish() -> jobs.Outcome:
        upload = Import.objects.select_for_update().get(id=import_id)
        locks.alone()
        locks.registration()
        progress.part(0, 0.3, "Looking for what rests on it")
        _check(upload, discard_edits)
        removed = summary(upload)
        with pghistory.context(upload=upload.id):
            stayed = _take_back(upload, progress.part(0.3, 1, "Taking it back"))
        upload.undone_at = timezone.now()
        upload.save()
        kept = f" Still in use, and kept: {_listed(stayed)}." if stayed else ""
        return jobs.Outcome(f"Undone. It had made {removed or 'no rows'}.{kept}", upload)

    return finish


undo_small_import = jobs.kind("undo_small_import", "Undo an import", None, jobs.Queue.SHORT)(_undo)
undo_large_import = jobs.kind("undo_large_import", "Undo an import", None)(_undo)


def _take_back(upload: Import, progress: Progress) -> list[Model]:
    """Returns the shared rows that stay."""
    its, stayed = Made(upload.made), []
    with ExitStack() as stack:
        for around in RULES.around:
            stack.enter_context(around(upload))
        for model in RULES.extended:
            _restore(upload, model)
        for done, model in enumerate(RULES.own):
            progress(done / len(RULES.own))
            if its.has(model):
                _delete(model, its.rows(model))
        for model in reversed(RULES.shared):
            for row in its.rows(model):
                is_edited = (
                    hasattr(model, "pgh_event_model") and _later_changes(upload, model).filter(pgh_obj=row.pk).exists()
                )
                if is_edited or any(rows.exists() for rows in _users(its, model, [row.pk])):
                    stayed.append(row)
                else:
                    _delete(model, model._base_manager.filter(pk=row.pk))
    return stayed


def _restore(upload: Import, model: type[Model]) -> None:
    """Only the fields that the import changed."""
    now = rows_extended(upload, model).in_bulk()
    changes = _own_changes(upload, model).filter(pgh_obj__in=list(now)).order_by("id", "pgh_id").distinct("id")
    for before in changes.iterator(100):
        later = _later_changes(upload, model).filter(pgh_obj=before.id, pgh_id__gt=before.pgh_id)
        after = later.order_by("pgh_id").first() or now[before.id]
        names = [one.attname for one in model._meta.concrete_fields if hasattr(before, one.attname)]
        if old := {name: getattr(before, name) for name in names if getattr(before, name) != getattr(after, name)}:
            model._base_manager.filter(pk=before.id).update(**old)


def _delete(model: type[Model], rows: QuerySet[Any]) -> None:
    """In one statement, since Django would load every row first. Foreign keys are checked at the commit."""
    for referring in _referring(model, rows.values("pk")):
        if referring.model in RULES.derived or referring.model in RULES.details:
            referring.filter(RULES.derived.get(referring.model, Q())).delete()
    query, parameters = rows.values("pk").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {model._meta.db_table} WHERE id IN ({query})", parameters)
