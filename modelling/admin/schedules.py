from typing import Any

from django.conf import settings
from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest

from core.admin import panels
from core.admin.base import Admin
from core.admin.operations import operation
from core.admin.panels import Panel
from modelling.admin.assays import TRAIN
from modelling.models import Schedule
from modelling.services.training import retraining, schedules

CHECKS_SHOWN = 5


@admin.register(Schedule)
class ScheduleAdmin(Admin):
    list_display = ["assay", "enabled", "every", "at"]
    list_select_related = ["assay"]
    fields = ["assay", "enabled", "every", "at", "notify"]

    def get_readonly_fields(self, request: HttpRequest, schedule: Any = None) -> list[str]:
        return ["assay"] if schedule else []

    def delete_model(self, request: HttpRequest, schedule: Schedule) -> None:
        schedules.delete_schedule(schedule)

    def save_model(self, request: HttpRequest, schedule: Schedule, form: Any, change: bool) -> None:
        schedules.save_schedule(schedule)

    def panels(self, request: HttpRequest, schedule: Schedule) -> list[Panel]:
        checks = retraining.checks_of(schedule.assay)[:CHECKS_SHOWN]
        table = panels.table(["When", "Outcome"], [(job.created_at, panels.link(job, job.message)) for job in checks])
        unheard = (
            ["No email is sent until EMAIL_HOST is set."] if schedule.recipients and not settings.EMAIL_HOST else []
        )
        return [self.facts(schedule), Panel("Latest checks", panels.join(panels.notices(unheard), table))]

    @operation("Check now", permission=TRAIN, icon="update", explanation="It retrains if the data has changed.")
    def check_now(self, request: HttpRequest, schedule: Schedule) -> Model:
        return retraining.request_check(assay=schedule.assay)
