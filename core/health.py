"""Whether the database, the broker, a worker and the scheduler are alive, and the disk has room."""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.http import HttpRequest, JsonResponse

from core import broker, disk
from core.models import Heartbeat

HEARTBEAT_S = 5


def beat(service: str) -> None:
    """Records that the service is alive on this machine. The database's clock is the one that all machines share."""
    Heartbeat.objects.update_or_create(service=service, machine=settings.MACHINE, defaults={"seen_at": Now()})


def sign_off() -> None:
    Heartbeat.objects.filter(machine=settings.MACHINE).delete()


def _recent() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(seen_at__gt=Now() - timedelta(seconds=4 * HEARTBEAT_S))


def alive() -> set[str]:
    return set(_recent().values_list("service", flat=True))


def workers_elsewhere() -> int:
    return _recent().filter(service="worker").exclude(machine=settings.MACHINE).count()


def view(request: HttpRequest) -> JsonResponse:
    try:
        up = alive() | {"database"}
    except DatabaseError:
        up = set()
    with suppress(broker.Down), broker.connected():
        up.add("broker")
    report = {service: "ok" if service in up else "down" for service in ("database", "broker", "worker", "scheduler")}
    if (room := disk.state()) != "ok":
        report["disk"] = room
    return JsonResponse(report, status=503 if {"down", "full"} & set(report.values()) else 200)
