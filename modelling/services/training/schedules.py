"""Keeps each assay's schedule and the scheduler's own row for it in step."""

from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from core import jobs
from core.errors import Refusal
from experiments.models import Assay
from modelling.models import Schedule

KIND = "retrain_changed"


@transaction.atomic
def save_schedule(schedule: Schedule) -> None:
    for address in schedule.recipients:
        try:
            validate_email(address)
        except ValidationError:
            raise Refusal(f"'{address}' is not an email address.") from None
    when: dict[str, Any] = {"every": schedule.every, "at": schedule.at, "enabled": schedule.enabled}
    name = f"Retrain assay {schedule.assay_id}"
    schedule.task = jobs.keep_schedule(name, kind=KIND, assay_id=schedule.assay_id, **when)
    schedule.save()


def ensure_schedule(assay: Assay) -> None:
    if not Schedule.objects.filter(assay=assay).exists():
        save_schedule(Schedule(assay=assay))


def delete_schedule(schedule: Schedule) -> None:
    """The assay's next model brings a new one. To stop retraining for good, switch it off."""
    schedule.task.delete()
