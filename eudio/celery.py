"""The Celery application of the workers and the scheduler."""

import os
import threading
import time
from contextlib import suppress
from typing import Any

import django
from celery import Celery
from celery.signals import task_postrun, worker_ready
from django.db import Error, connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "eudio.settings")
django.setup()

from core import health, jobs  # noqa: E402 (needs the apps loaded)

app = Celery("eudio")
app.config_from_object("django.conf:settings", namespace="CELERY")


@app.task(name=jobs.TASK)
def run_job(job_id: int) -> None:
    jobs.run(job_id)


@task_postrun.connect
def _close_connection(**details: Any) -> None:
    connection.close()


@worker_ready.connect
def _report_presence(sender: Any, **details: Any) -> None:
    def beat() -> None:
        while True:
            with suppress(Error):
                health.beat("worker")
            connection.close()
            time.sleep(health.HEARTBEAT_S)

    if jobs.Queue.LONG in sender.app.amqp.queues.consume_from:
        threading.Thread(target=beat, daemon=True).start()
