"""Starts jobs on the schedules that django-celery-beat's tables hold."""

import json
from datetime import time
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django_celery_beat.models import CrontabSchedule, PeriodicTask

from core.jobs.dispatch import enqueue
from core.jobs.kinds import KINDS
from core.models import Job


def keep_schedule(name: str, *, kind: str, every: str, at: time, enabled: bool, **parameters: Any) -> PeriodicTask:
    """Creates or updates the scheduler's row. `every` is minute, hour, day or week, which means on Sunday."""
    crontab, _ = CrontabSchedule.objects.get_or_create(
        minute="*" if every == "minute" else str(at.minute),
        hour=str(at.hour) if every in ("day", "week") else "*",
        day_of_week="0" if every == "week" else "*",
        timezone=settings.TIME_ZONE,
    )
    fields = {"task": kind, "crontab": crontab, "interval": None, "enabled": enabled}
    fields["kwargs"] = json.dumps({"kind": kind, **parameters})
    return PeriodicTask.objects.update_or_create(name=name, defaults=fields)[0]


def start_due() -> None:
    """A firing is one transaction on the schedule's row: two schedulers start one job, and a crash loses none.

    What fell due while no scheduler ran is started once.
    """
    for task in PeriodicTask.objects.enabled().select_related("crontab", "interval"):
        if not _is_due(task):
            continue
        parameters = json.loads(task.kwargs)
        kind = KINDS[parameters.pop("kind")]
        with transaction.atomic():
            unchanged = PeriodicTask.objects.filter(id=task.id, total_run_count=task.total_run_count)
            ours = unchanged.update(last_run_at=timezone.now(), total_run_count=F("total_run_count") + 1)
            if ours and not Job.objects.filter(kind=kind.name, parameters=parameters, state=Job.State.QUEUED).exists():
                enqueue(kind, **parameters)


def _is_due(task: PeriodicTask) -> bool:
    return bool(task.schedule.is_due(timezone.localtime(task.last_run_at or task.date_changed)).is_due)
