"""Keeps each assay's schedule and the scheduler's own row for it in step."""

import json

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django_celery_beat.models import CrontabSchedule, PeriodicTask

from core.errors import Refusal
from experiments.models import Assay
from modelling.models import Schedule

TASK = "start_job"
KIND = "retrain_changed"


@transaction.atomic
def save_schedule(schedule: Schedule) -> None:
    for address in schedule.recipients:
        try:
            validate_email(address)
        except ValidationError:
            raise Refusal(f"'{address}' is not an email address.") from None
    crontab, _ = CrontabSchedule.objects.get_or_create(
        minute="*" if schedule.every == Schedule.Every.MINUTE else str(schedule.at.minute),
        hour=str(schedule.at.hour) if schedule.every in (Schedule.Every.DAY, Schedule.Every.WEEK) else "*",
        day_of_week="0" if schedule.every == Schedule.Every.WEEK else "*",
        timezone=settings.TIME_ZONE,
    )
    schedule.task, _ = PeriodicTask.objects.update_or_create(
        id=schedule.task_id,
        defaults={
            "name": f"Retrain assay {schedule.assay_id}",
            "task": TASK,
            "kwargs": json.dumps({"kind": KIND, "assay_id": schedule.assay_id}),
            "crontab": crontab,
            "interval": None,
            "enabled": schedule.enabled,
        },
    )
    schedule.save()


def ensure_schedule(assay: Assay) -> None:
    if not Schedule.objects.filter(assay=assay).exists():
        save_schedule(Schedule(assay=assay))


def delete_schedule(schedule: Schedule) -> None:
    """The assay's next model brings a new one. To stop retraining for good, switch it off."""
    schedule.task.delete()
