"""Django's own admin pages, fitted to Eudio's. Celery's give way to each assay's schedule."""

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django_celery_beat import admin as beat_admin  # noqa: F401 (registers the pages that are removed here)
from django_celery_beat import models as beat
from unfold import forms
from unfold.admin import ModelAdmin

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
