"""Whether the database, the broker, a worker and the scheduler are alive."""

import time
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.utils import timezone

from core import bulk
from core.models import Pulse

PULSE_S = 5
_last_pulse: dict[str, float] = {}


def pulse(service: str) -> bool:
    """Records that the service is alive, at most once in PULSE_S. Returns whether it did."""
    if time.monotonic() - _last_pulse.get(service, -PULSE_S) < PULSE_S:
        return False
    _last_pulse[service] = time.monotonic()
    bulk.update_rows(Pulse, [Pulse(service, timezone.now())], ["seen_at"])
    return True


def alive() -> set[str]:
    recent = Pulse.objects.filter(seen_at__gt=timezone.now() - timedelta(seconds=4 * PULSE_S))
    return set(recent.values_list("service", flat=True))


def _broker_answers() -> bool:
    from kombu import Connection
    from kombu.exceptions import OperationalError

    try:
        with Connection(settings.CELERY_BROKER_URL, connect_timeout=2) as broker:
            broker.ensure_connection(max_retries=0)
    except OperationalError:
        return False
    return True


def view(request: HttpRequest) -> JsonResponse:
    try:
        up = alive() | {"database"}
    except DatabaseError:
        up = set()
    if _broker_answers():
        up.add("broker")
    report = {service: "ok" if service in up else "down" for service in ("database", "broker", "worker", "scheduler")}
    return JsonResponse(report, status=503 if "down" in report.values() else 200)
