"""Django's and Celery's own admin pages, fitted to Eudio's."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from django_celery_beat import admin as beat_admin  # noqa: F401 (registers the pages that are replaced here)
from django_celery_beat import models as beat
from unfold import forms
from unfold.admin import ModelAdmin

from core.admin.base import Admin

admin.site.index_template = "eudio/home.html"
admin.site.index_title = "Home"
admin.site.unregister([User, Group])
admin.site.unregister(
    [beat.PeriodicTask, beat.CrontabSchedule, beat.IntervalSchedule, beat.ClockedSchedule, beat.SolarSchedule]
)


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin, ModelAdmin):
    form = forms.UserChangeForm
    add_form = forms.UserCreationForm
    change_password_form = forms.AdminPasswordChangeForm


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, ModelAdmin):
    pass


@admin.register(beat.PeriodicTask)
class ScheduleAdmin(Admin):
    """Only when a schedule fires can be edited, not what it runs."""

    list_display = ["name", "scheduler", "enabled", "last_run_at"]
    fields = ["name", "enabled", "crontab", "interval"]
    readonly_fields = ["name"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


admin.site.register([beat.CrontabSchedule, beat.IntervalSchedule], Admin)
