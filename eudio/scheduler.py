import logging
import time
from typing import Any

from celery import beat
from django.db import Error, connection

from core import health, jobs

logger = logging.getLogger(__name__)


class Scheduler(beat.Scheduler):
    """Fires the admin's schedules and resends abandoned jobs. It keeps nothing in memory, so several may run."""

    next_sweep = 0.0

    def tick(self, *args: Any, **kwargs: Any) -> float:
        try:
            if time.monotonic() >= self.next_sweep:
                self.next_sweep = time.monotonic() + health.HEARTBEAT_S
                health.beat("scheduler")
                jobs.sweep()
            jobs.start_due()
        except Error as error:
            logger.warning("The database did not answer: %s", error)
            connection.close()
        return 1
