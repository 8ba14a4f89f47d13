"""Which jobs, imports and tokens are a person's business. The admin and the API both ask here."""

from typing import Any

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


def may_import(user: Any, upload: Import) -> bool:
    """Whoever may load such a file may also undo it."""
    return user.has_perm(IMPORTERS[upload.kind].permission)


def visible_jobs(user: Any) -> QuerySet[Job]:
    if user.has_perm(EVERY_JOB):
        return Job.objects.all()
    readable = [kind.name for kind in KINDS.values() if kind.rights and user.has_perm(kind.rights.view)]
    return Job.objects.alias(upload=Cast(KT("parameters__import_id"), BigIntegerField())).filter(
        Q(upload__in=visible_imports(user).values("id")) | Q(kind__in=readable)
    )


def may_control(user: Any, job: Job) -> bool:
    """Cancelling a job, or running it again, takes the right to start it."""
    if user.has_perm(EVERY_JOB):
        return True
    if upload := Import.objects.filter(id=job.parameters.get("import_id")).first():
        return may_import(user, upload)
    rights = KINDS[job.kind].rights if job.kind in KINDS else None
    return rights is not None and user.has_perm(rights.control)


def visible_tokens(user: Any) -> QuerySet[Token]:
    return Token.objects.all() if user.has_perm(EVERY_TOKEN) else Token.objects.filter(user=user)
