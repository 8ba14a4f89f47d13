import shlex
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.db.models import Model
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from unfold.decorators import display
from unfold.widgets import UnfoldAdminTextInputWidget

from core.admin import panels
from core.admin.base import ReadOnlyAdmin
from core.admin.operations import operation
from core.admin.panels import Panel
from eudio.backups import rotation
from eudio.models import Backup, BackupSchedule

CHOICES = ["enabled", "every", "at", "keep_latest", "keep_months"]


class ScheduleForm(forms.ModelForm):
    class Meta:
        model = BackupSchedule
        fields = CHOICES
        widgets = {"at": UnfoldAdminTextInputWidget}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["instance"] = rotation.schedule()
        super().__init__(*args, **kwargs)


def _when(moment: datetime) -> str:
    return f"{timezone.localtime(moment):%Y-%m-%d %H:%M}"


def _restore_command(backup: Backup) -> str:
    checkout = settings.ROOT / "manage.py"
    program = [sys.executable, str(checkout)] if checkout.exists() else [str(Path(sys.executable).with_name("eudio"))]
    home = f"EUDIO_HOME={settings.HOME.path}-restored-{backup.id}"
    return shlex.join(["env", "-u", "DATABASE_URL", "-u", "BROKER_URL", home, *program, "restore", backup.path])


def alarm(request: HttpRequest) -> list[Panel]:
    """For those who look after backups, while the latest one is not made."""
    if not request.user.has_perm("eudio.view_backup") or not (job := rotation.trouble()):
        return []
    reason = job.message if job.finished else "No machine has taken it."
    text = panels.join(f"The backup of {_when(job.created_at)} was not made. {reason} ")
    return [Panel("Backups need attention", panels.notices([panels.join(text, panels.link(job, "See its job."))]))]


def _overview() -> Panel:
    plan = rotation.schedule()
    hour = f"{plan.at.minute} minutes past" if plan.every == BackupSchedule.Every.HOUR else f"{plan.at:%H:%M}"
    every = BackupSchedule.Every(plan.every).label
    facts = {
        "Made": f"Every {every[0].lower()}{every[1:]} at {hour}" if plan.enabled else "Only on request",
        "Kept": f"The latest {plan.keep_latest}, and the first of each of {plan.keep_months} months",
    }
    note = "Requested backups, and those before an upgrade, stay until their files are removed."
    return Panel("Schedule", panels.facts(facts), note)


@admin.register(Backup)
class BackupAdmin(ReadOnlyAdmin):
    list_display = ["made_at", "reason", "size", "path", "host"]

    @display(description="Size", ordering="size_bytes")
    def size(self, backup: Backup) -> str:
        return filesizeformat(backup.size_bytes)

    @display(description="Machine")
    def host(self, backup: Backup) -> str:
        return backup.machine.partition(":")[0]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        shown = [*alarm(request), _overview()] if self.has_view_permission(request) else []
        return super().changelist_view(request, {"panels": shown})

    def panels(self, request: HttpRequest, backup: Backup) -> list[Panel]:
        facts = {"Made": _when(backup.made_at), "Reason": backup.get_reason_display(), "Size": self.size(backup)}
        note = "Run this on that machine. It makes a new lab beside this one, which stays as it is."
        return [
            Panel("File", panels.facts(facts | {"Machine": self.host(backup), "Path": backup.path})),
            Panel("To restore it", panels.preformatted(_restore_command(backup)), note),
        ]

    @operation(
        "Back up now",
        permission="eudio.add_backup",
        icon="backup",
        on_list=True,
        main=True,
        explanation="The site stays in use.",
    )
    def back_up_now(self, request: HttpRequest) -> Model:
        return rotation.request_backup()

    @operation(
        "Change the schedule", permission="eudio.change_backup", icon="schedule", form=ScheduleForm, on_list=True
    )
    def change_schedule(self, request: HttpRequest, **choices: Any) -> HttpResponseBase:
        rotation.set_schedule(**choices)
        messages.success(request, "The schedule is saved.")
        return redirect(panels.list_of(Backup))
