"""Users and their roles. Celery's pages give way to each assay's schedule."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from django.utils.text import capfirst
from django_celery_beat import admin as beat_admin  # noqa: F401 (registers the pages that are removed here)
from django_celery_beat import models as beat
from unfold import forms as unfold_forms
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from core.admin import panels
from core.admin.base import Admin, ReadOnlyAdmin
from core.admin.operations import operation
from core.admin.panels import Panel
from eudio import logins
from eudio.roles import ROLES

admin.site.unregister([User, Group])
admin.site.unregister(
    [beat.PeriodicTask, beat.CrontabSchedule, beat.IntervalSchedule, beat.ClockedSchedule, beat.SolarSchedule]
)


def _summary(group: Group) -> str:
    return ROLES[group.name].summary if group.name in ROLES else ""


def _permissions(group: Group) -> set[str]:
    return {".".join(one) for one in group.permissions.values_list("content_type__app_label", "codename")}


def _failures(user: User) -> Any:
    return logins.recent_failures().filter(username=user.username).order_by("-attempt_time")


class RolesField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, group: Any) -> str:
        return f"{group}. {_summary(group)}"


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin, Admin):
    """Nobody gains a right here: not by their own roles, another's password, or a new account."""

    form = unfold_forms.UserChangeForm
    add_form = unfold_forms.UserCreationForm
    add_form_template = None
    change_password_form = unfold_forms.AdminPasswordChangeForm
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2", "groups"]})]
    list_display = ["username", "name", "roles", "is_active", "last_login"]
    list_filter = ["groups", "is_active"]
    filter_horizontal = []

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("groups")

    def name(self, user: User) -> str:
        return user.get_full_name()

    def roles(self, user: User) -> str:
        return "Administrator" if user.is_superuser else ", ".join(map(str, user.groups.all())) or "None"

    def get_fieldsets(self, request: HttpRequest, user: Any = None) -> Any:
        if user is None:
            return self.add_fieldsets
        # Keeping one's own roles also means that the last administrator stays one.
        access = [] if user == request.user else ["is_active"] if user.is_superuser else ["groups", "is_active"]
        return [(None, {"fields": ["username", "first_name", "last_name", "email", "password", *access]})]

    def formfield_for_manytomany(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        held = [group.id for group in Group.objects.all() if request.user.has_perms(_permissions(group))]
        choices = Group.objects.filter(id__in=held).order_by("id")
        return RolesField(choices, label="Roles", required=False, widget=UnfoldAdminCheckboxSelectMultipleWidget)

    def has_change_permission(self, request: Any, user: Any = None) -> bool:
        if user and not request.user.is_superuser:
            # As if active, since an inactive user reports no permissions, and can be made active here.
            rights = User(id=user.id, is_superuser=user.is_superuser).get_all_permissions()
            if user.is_superuser or not request.user.has_perms(rights):
                return False
        return super().has_change_permission(request, user)

    def has_delete_permission(self, request: HttpRequest, user: Any = None) -> bool:
        return False  # the audit trail names them; they are made inactive instead

    def save_model(self, request: HttpRequest, user: User, form: Any, change: bool) -> None:
        user.save()
        if change and "is_active" in form.fields:
            logins.end_access(user=user)

    def panels(self, request: HttpRequest, user: User) -> list[Panel]:
        details = {
            "Name": user.get_full_name(),
            "Email": user.email,
            "Roles": self.roles(user),
            "Active": "Yes" if user.is_active else "No",
            "Last log-in": user.last_login,
        }
        lines = _failures(user).values_list("attempt_time", "ip_address", "failures_since_start")[:20]
        failures = [Panel("Failed log-ins", panels.table(["Latest", "From", "Failures"], lines))] if lines else []
        return [Panel("User", panels.facts(details)), *failures]

    @operation(
        "Unlock",
        permission="auth.change_user",
        icon="lock_open",
        offered=lambda user: _failures(user).exists(),
        main=True,
        explanation="This forgets the failed log-ins.",
    )
    def unlock(self, request: HttpRequest, user: User) -> User:
        logins.unlock(username=user.username)
        messages.success(request, f"{user} can try again.")
        return user


@admin.register(Group)
class RoleAdmin(ReadOnlyAdmin):
    list_display = ["name", "summary"]
    ordering = ["id"]

    def summary(self, group: Group) -> str:
        return _summary(group)

    def panels(self, request: HttpRequest, group: Group) -> list[Panel]:
        held = _permissions(group)
        lines = [
            (
                capfirst(model._meta.verbose_name_plural),
                *(
                    "Yes" if f"{model._meta.app_label}.{verb}_{model._meta.model_name}" in held else None
                    for verb in ("view", "add", "change", "delete")
                ),
            )
            for model in self.admin_site._registry
        ]
        members = [(panels.link(user), user.get_full_name()) for user in group.user_set.order_by("username")]
        return [
            Panel("Members", panels.table(["User", "Name"], members), "A role is given on the user's page.", False),
            Panel("Rights", panels.table(["", "View", "Add", "Change", "Delete"], lines), _summary(group), False),
        ]
