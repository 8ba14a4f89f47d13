import gzip
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from django.core import mail
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.test import Client
from django.utils import timezone

from core import jobs
from core.errors import Refusal
from core.models import Job
from eudio import first_use, postgres
from eudio.backups import rotation
from eudio.home import Home
from eudio.models import Backup, BackupSchedule
from registry.models import Compound, Structure

PAGE = "/admin/eudio/backup/"


@pytest.fixture
def folder(transactional_db, settings, tmp_path):
    settings.BACKUP_FOLDER = tmp_path / "backups"
    return settings.BACKUP_FOLDER


def back_up(**parameters):
    job = jobs.enqueue(rotation.back_up, **parameters)
    jobs.run(job.id)
    job.refresh_from_db()
    return job


def test_bad_files_are_refused_and_leave_the_database_as_it_was(manage, register, file, tmp_path):
    register("NCC(=O)O")
    manage("backup", tmp_path / "good")
    good = (tmp_path / "good").read_bytes()
    sql = gzip.decompress(good)
    manage("flush", "--no-input")
    first_use.prepare_database()
    middle = len(good) // 2
    for content, reason in (
        (b"", "not a backup"),
        (b"smiles\nCCO", "not a backup"),
        (gzip.compress(b"DROP TABLE auth_user;"), "not a backup"),
        (good[:middle], "damaged"),
        (good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :], "damaged"),
        (gzip.compress(sql[:-2000]), "damaged"),
        (gzip.compress(sql.replace(b"CREATE INDEX", b"CREATE NONSENSE")), "Nothing was restored"),
        (gzip.compress(sql.replace(b"\t0001_initial\t", b"\t9999_future\t")), "newer version"),
    ):
        with pytest.raises(Refusal, match=reason):
            manage("restore", file(content))
        assert (Compound.objects.count(), BackupSchedule.objects.count()) == (0, 1)
    with pytest.raises(Refusal, match="Cannot read"):
        manage("restore", tmp_path / "missing")

    # As a structure that only a newer cartridge reads.
    manage("restore", file(gzip.compress(sql.replace(b"\tNCC(=O)O\t\\\\x", b"\tC(\t\\\\x"))))
    assert Compound.objects.get().smiles == "NCC(=O)O"
    assert Structure.objects.get().mol is None


def test_restore_spares_other_peoples_accounts_and_tables(manage, django_user_model, tmp_path):
    manage("backup", tmp_path / "good")
    django_user_model.objects.create_user("technician")
    with pytest.raises(Refusal, match="already has data"):
        manage("restore", tmp_path / "good")
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE invoices ()")
        try:
            with pytest.raises(Refusal, match="the table invoices"):
                manage("restore", tmp_path / "good")
        finally:
            cursor.execute("DROP TABLE invoices")


def test_backup_replaces_only_its_labs_backup_and_holds_no_session(manage, admin_client, file, tmp_path, monkeypatch):
    results = file("smiles,ie\nCCO,1")
    others = file(gzip.compress(b"-- Eudio backup\n-- Of the lab set up at 2020-01-01T00:00:00+00:00\n"), "another")
    for precious in (results, others):
        with pytest.raises(Refusal, match="is no backup of this lab"):
            manage("backup", precious)
    path = tmp_path / "lab.sql.gz"
    for _ in range(2):
        manage("backup", path)
    whole = path.read_bytes()
    assert admin_client.session.session_key.encode() not in gzip.decompress(whole)

    monkeypatch.setitem(connection.settings_dict, "USER", "nobody_at_all")
    with pytest.raises(Refusal, match=r"The backup failed: .*nobody_at_all"):
        manage("backup", path)
    assert (sorted(tmp_path.iterdir()), path.read_bytes()) == ([others, results, path], whole)


def test_upgrade_backs_up_first_and_that_older_backup_restores_and_migrates(lab, file):
    with postgres.running(Home(lab.home)):
        lab.manage("load_study", "ze41")
        assert lab.run("migrate", "eudio", "zero").returncode == 0
        (lab.home / "backups").write_text("in the way")
        refused = lab.run("export_results", "--assay", "ZE41")
        assert (refused.returncode, "upgrades only after a backup" in refused.stderr) == (1, True)
        assert lab.sql("SELECT to_regclass('eudio_backup')") == [None]

        (lab.home / "backups").unlink()
        results = lab.manage("export_results", "--assay", "ZE41")
        (older,) = (lab.home / "backups").iterdir()
        assert lab.sql("SELECT path FROM eudio_backup") == [str(older)]
        assert b"eudio_backup" not in gzip.decompress(older.read_bytes())

        lab.sql("CREATE DATABASE empty")
        lab.environment["DATABASE_URL"] = f"postgres://eudio@/empty?host={lab.home / 'sockets'}"
        lab.manage("restore", older)
        assert lab.sql("SELECT enabled FROM eudio_backupschedule") == [True]
        assert lab.manage("export_results", "--assay", "ZE41") == results


def test_database_of_a_newer_version_is_refused(db):
    MigrationRecorder(connection).record_applied("core", "9999_future")
    with pytest.raises(Refusal, match="newer version"):
        first_use.prepare_database()


def test_retention_keeps_the_latest_and_the_first_of_each_month():
    newest = timezone.make_aware(datetime(2027, 4, 10, 12))
    backups = [Backup(id=days + 1, made_at=newest - timedelta(days)) for days in range(120)]
    gone = rotation.expired(backups, BackupSchedule(keep_latest=2, keep_months=3))
    kept = [f"{backup.made_at:%m-%d}" for backup in backups if backup not in gone]
    assert kept == ["04-10", "04-09", "04-01", "03-01", "02-01"]


def test_only_its_own_scheduled_backups_are_deleted(folder):
    rotation.set_schedule(keep_latest=1, keep_months=0)
    requested, _ = back_up(reason="requested").result, back_up()
    strangers = folder / "eudio-2020-01-01-030000-scheduled-1.sql.gz"
    strangers.touch()
    latest = back_up().result
    assert set(Backup.objects.all()) == {requested, latest}
    assert set(folder.iterdir()) == {strangers, Path(requested.path), Path(latest.path)}


def test_failed_backup_is_shown_and_mailed_until_one_succeeds(folder, admin_client, admin_user, settings):
    settings.EMAIL_HOST = "localhost"
    rotation.set_schedule(keep_latest=1)
    earlier = back_up().result
    settings.BACKUP_FOLDER = folder / "not/mounted"
    assert back_up().state == "failed"
    assert all("No such file or directory" in admin_client.get(page).text for page in (PAGE, "/admin/"))
    assert [message.to for message in mail.outbox] == [[admin_user.email]]
    assert Path(earlier.path).exists()
    settings.BACKUP_FOLDER = folder
    back_up()
    assert "need attention" not in admin_client.get(PAGE).text


def test_administrator_changes_the_schedule_and_backs_up(folder, admin_client, django_user_model):
    choices = {"enabled": "on", "every": "week", "at": "22:30", "keep_latest": 0, "keep_months": 0}
    assert "greater than or equal to 1" in admin_client.post(f"{PAGE}change-schedule/", choices).text
    shown = admin_client.post(f"{PAGE}change-schedule/", choices | {"keep_latest": 3}, follow=True).text
    assert "Every week, on Sunday at 22:30" in shown
    assert str(rotation.schedule().task.crontab).startswith("30 22 * * 0")
    admin_client.post(f"{PAGE}back-up-now/")
    jobs.run(Job.objects.get().id)
    assert Backup.objects.get().path in admin_client.get(PAGE).text
    other = Client()
    other.force_login(django_user_model.objects.create_user("guest", is_staff=True))
    assert {other.post(f"{PAGE}{action}").status_code for action in ("", "back-up-now/", "change-schedule/")} == {403}
