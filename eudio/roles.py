"""The four roles. Each is a group whose permissions follow from rules, so that a new model needs no entry here."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from django.apps import apps as installed
from django.contrib.auth.management import create_permissions

APPS = ("registry", "experiments", "modelling", "core", "eudio", "auth")


@dataclass(frozen=True)
class Role:
    summary: str
    # Patterns of permissions.
    granted: tuple[str, ...]

    def grants(self, permission: str) -> bool:
        return any(fnmatchcase(permission, pattern) for pattern in self.granted)


# Which jobs, imports and tokens a person sees is narrowed row by row, in `core.rights`.
_READ = (
    *("registry.view_*", "experiments.view_*", "modelling.view_*"),
    *("core.view_job", "core.view_import", "core.*_token"),
)

ROLES = {
    "Viewer": Role("Reads, searches, downloads and predicts.", _READ),
    "Technician": Role(
        "Also keeps the registry, and records and signs off experiments.",
        (*_READ, "registry.*", "experiments.*", "modelling.change_blindtest"),
    ),
    "Modeller": Role(
        "Also adds compounds and reported results, trains models and starts blind tests.",
        (
            *(*_READ, "modelling.*", "registry.add_*", "registry.*_catalogue"),
            *("experiments.*result", "experiments.add_assay", "experiments.add_material", "experiments.add_protocol"),
        ),
    ),
    "Administrator": Role("Does everything, and manages people and backups.", ("*",)),
}


def synchronise(apps: Any = installed, **signal: Any) -> None:
    """`apps` is the state that a migration has left."""
    try:
        groups, permissions = (apps.get_model("auth", name).objects for name in ("Group", "Permission"))
    except LookupError:
        return
    # Django makes them app by app, and has not reached all yet.
    for label in APPS:
        create_permissions(installed.get_app_config(label), verbosity=0, apps=apps)
    known = list(
        permissions.filter(content_type__app_label__in=APPS).values_list("id", "content_type__app_label", "codename")
    )
    for name, role in ROLES.items():
        group, _ = groups.get_or_create(name=name)
        group.permissions.set([key for key, app, codename in known if role.grants(f"{app}.{codename}")])
