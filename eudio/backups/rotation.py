"""The backups that Eudio makes itself: on a schedule, on request, and before an upgrade."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.db import transaction
from django.utils import timezone

from core import jobs
from core.errors import Refusal
from core.models import Job
from core.progress import SILENT, Progress
from eudio.backups import writing
from eudio.models import Backup, BackupSchedule

PATIENCE = timedelta(hours=1)


@transaction.atomic
def set_schedule(**choices: Any) -> BackupSchedule:
    plan = BackupSchedule.objects.first() or BackupSchedule(id=1)
    for name, value in choices.items():
        setattr(plan, name, value)
    plan.task = jobs.keep_schedule("Back up", kind=back_up.name, every=plan.every, at=plan.at, enabled=plan.enabled)
    plan.save()
    return plan


def schedule() -> BackupSchedule:
    return BackupSchedule.objects.first() or set_schedule()


def request_backup() -> Job:
    return jobs.enqueue(back_up, reason=Backup.Reason.REQUESTED)


@jobs.kind("back_up", "Back up", jobs.Rights.of("eudio.backup"), jobs.Queue.BACKUP)
def back_up(progress: Progress, *, reason: str = Backup.Reason.SCHEDULED) -> jobs.Finish:
    job = jobs.current_job()
    assert job
    try:
        # Named for the job, so that one which is taken up again leaves one file.
        name = f"{timezone.localtime(job.created_at):%Y-%m-%d-%H%M%S}-{reason}-{job.id}"
        backup = _write(name, reason, progress.part(0, 1, "Writing"))
    except Refusal as refusal:
        _tell_administrators(str(refusal))
        raise

    def finish() -> jobs.Outcome:
        backup.save()
        _prune(schedule())
        return jobs.Outcome(f"Wrote {backup.path}.", backup)

    return finish


def before_upgrade(migrations: int) -> Backup:
    """Not stored yet, since its table may be among those about to change."""
    try:
        # Named for the schema, so that an upgrade that keeps failing does not fill the disk.
        backup = _write(f"{timezone.localdate()}-before-upgrade-{migrations}", Backup.Reason.UPGRADE, SILENT)
    except Refusal as refusal:
        raise Refusal(f"Eudio upgrades only after a backup. {refusal}") from refusal
    print(f"Backed up to {backup.path}; upgrading the database.", file=sys.stderr)
    return backup


def trouble() -> Job | None:
    """The latest backup's job, if it failed or nobody takes it."""
    tried = Job.objects.filter(kind=back_up.name).exclude(state=Job.State.CANCELLED)
    job = tried.exclude(state__in=Job.UNFINISHED, created_at__gt=timezone.now() - PATIENCE).order_by("-id").first()
    return job if job and job.state in (Job.State.FAILED, Job.State.QUEUED) else None


def expired(backups: Sequence[Backup], plan: BackupSchedule) -> list[Backup]:
    """`backups` come newest first."""
    first_of_month = {f"{timezone.localtime(backup.made_at):%Y-%m}": backup for backup in backups}
    monthly = list(first_of_month.values())[: plan.keep_months]
    return [backup for backup in backups[plan.keep_latest :] if backup not in monthly]


def _write(name: str, reason: str, progress: Progress) -> Backup:
    path = settings.BACKUP_FOLDER / f"eudio-{name}.sql.gz"
    try:
        # Without its parents, so that a disk that is not mounted is noticed.
        path.parent.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise Refusal(f"Cannot use {path.parent} for backups: {error.strerror}.") from error
    for draft in path.parent.glob(f".{path.name}.*.part"):
        draft.unlink()
    made_at = timezone.now()
    writing.write(path, progress)
    size = path.stat().st_size
    return Backup(reason=reason, machine=settings.MACHINE, path=str(path), size_bytes=size, made_at=made_at)


def _prune(plan: BackupSchedule) -> None:
    """Only scheduled backups expire. A file that somebody has removed leaves the list."""
    present = []
    for backup in Backup.objects.filter(path__startswith=f"{settings.BACKUP_FOLDER}/"):
        if Path(backup.path).exists():
            present.append(backup)
        elif backup.machine == settings.MACHINE:
            backup.delete()
    for backup in expired([backup for backup in present if backup.reason == Backup.Reason.SCHEDULED], plan):
        Path(backup.path).unlink()
        backup.delete()


def _tell_administrators(reason: str) -> None:
    recipients = User.objects.filter(is_active=True).exclude(email="")
    addresses = [user.email for user in recipients if user.has_perm("eudio.view_backup")]
    if settings.EMAIL_HOST and addresses:
        with suppress(OSError):  # the job's own failure matters more
            send_mail("[Eudio] A backup failed", reason, None, addresses)
