"""Which jobs, imports and tokens are a person's business. The admin and the API both ask here."""

from typing import Any

from django.apps import apps
from django.db.models import BigIntegerField, Q, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from core.imports import IMPORTERS
from core.jobs import KINDS
from core.models import Import, Job, Token

EVERY_JOB = "core.change_job"
EVERY_TOKEN = "auth.change_user"


def visible_imports(user: Any) -> QuerySet[Import]:
    readable = [kind for kind, one in IMPORTERS.items() if user.has_perm(one.permission.replace(".add_", ".view_"))]
    return Import.objects.filter(kind__in=readable)


def visible_jobs(user: Any) -> QuerySet[Job]:
    """An import's job is about what it imports, and any other about the app that declares its kind."""
    if user.has_perm(EVERY_JOB):
        return Job.objects.all()
    readable = {app for app in set(map(_app_of, KINDS)) if _holds_all(user, "view", app)}
    return Job.objects.alias(upload=Cast(KT("parameters__import_id"), BigIntegerField())).filter(
        Q(upload__in=visible_imports(user).values("id"))
        | Q(upload=None, kind__in=[kind for kind in KINDS if _app_of(kind) in readable])
    )


def may_control(user: Any, job: Job) -> bool:
    """Cancelling a job, or running it again, takes the right to start it."""
    if user.has_perm(EVERY_JOB):
        return True
    if upload := Import.objects.filter(id=job.parameters.get("import_id")).first():
        return user.has_perm(IMPORTERS[upload.kind].permission)
    return job.kind in KINDS and _holds_all(user, "change", _app_of(job.kind))


def visible_tokens(user: Any) -> QuerySet[Token]:
    return Token.objects.all() if user.has_perm(EVERY_TOKEN) else Token.objects.filter(user=user)


def _app_of(kind: str) -> str:
    return KINDS[kind].handler.__module__.partition(".")[0]


def _holds_all(user: Any, verb: str, app: str) -> bool:
    models = [model for model in apps.get_models() if model._meta.app_label == app]
    needed = [f"{app}.{verb}_{one._meta.model_name}" for one in models if verb in one._meta.default_permissions]
    return bool(needed) and user.has_perms(needed)
