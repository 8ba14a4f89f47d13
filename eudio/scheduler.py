from typing import Any

from django_celery_beat.schedulers import DatabaseScheduler

from core import health, jobs


class Scheduler(DatabaseScheduler):
    """Fires the admin's schedules and, every few seconds, resends the jobs that nobody is working on."""

    def tick(self, *args: Any, **kwargs: Any) -> float:
        if health.pulse("scheduler"):
            jobs.sweep()
        return float(super().tick(*args, **kwargs))
