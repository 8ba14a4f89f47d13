"""Roles, accounts, tokens, and whose business a job is."""

import re

import pytest
from django.contrib.auth.models import Group, Permission, User
from django.contrib.contenttypes.models import ContentType
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.test import Client

from core import imports, jobs
from core.admin import panels
from core.models import Job, Token
from eudio.backups import rotation
from modelling.services.training import fitting
from tests.pages import edit

PASSWORD = "a long password"


def roles(*names):
    return list(Group.objects.filter(name__in=names).values_list("id", flat=True))


def test_migrating_covers_new_models_and_undoes_edits_of_a_role(db):
    for app in ("registry", "eudio"):
        kind = ContentType.objects.create(app_label=app, model="novelty")
        Permission.objects.bulk_create(
            Permission(content_type=kind, codename=f"{verb}_novelty") for verb in ("view", "delete")
        )
    Group.objects.get(name="Viewer").permissions.add(Permission.objects.get(codename="change_user"))
    call_command("migrate", verbosity=0, skip_checks=True)

    def holders(app, codename):
        found = Permission.objects.get(content_type__app_label=app, codename=codename)
        return set(found.group_set.values_list("name", flat=True))

    assert holders("registry", "view_novelty") == {"Viewer", "Technician", "Modeller", "Administrator"}
    assert holders("registry", "delete_novelty") == {"Technician", "Administrator"}
    assert holders("eudio", "view_novelty") == holders("auth", "change_user") == {"Administrator"}


def test_a_role_is_all_it_takes_to_get_in(person):
    form = {"username": "new", "password1": PASSWORD, "password2": PASSWORD}
    assert person("Administrator").post("/admin/auth/user/add/", form).status_code == 302
    newcomer, login = Client(), {"username": "new", "password": PASSWORD}
    assert "no role yet" in newcomer.post("/admin/login/", login).text
    user = User.objects.get(username="new")
    user.groups.set(roles("Viewer"))
    assert newcomer.post("/admin/login/", login).status_code == 302
    assert newcomer.get("/admin/registry/compound/").status_code == 200
    user.groups.clear()
    assert newcomer.get("/admin/").status_code == 302
    assert newcomer.get("/api/v1/compounds/").status_code == 403


def test_nobody_raises_their_own_rights(person, admin_user):
    clerk, sleeper = person("Viewer"), person("Technician").user
    User.objects.filter(id=sleeper.id).update(is_active=False)
    clerk.user.user_permissions.set(Permission.objects.filter(codename__in=["add_user", "change_user"]))
    wish = {"groups": roles("Administrator"), "is_superuser": "on", "is_staff": "on", "is_active": "on"}
    passwords = {"password1": "another password", "password2": "another password"}

    assert clerk.post(panels.page_of(clerk.user), wish | {"username": "viewer"}).status_code == 302
    assert "valid choice" in clerk.post("/admin/auth/user/add/", wish | passwords | {"username": "twin"}).text
    assert clerk.post(f"/admin/auth/user/{sleeper.id}/password/", passwords).status_code == 403
    assert list(Group.objects.filter(user=clerk.user).values_list("name", flat=True)) == ["Viewer"]

    boss = person("Administrator")
    assert boss.post(f"/admin/auth/user/{admin_user.id}/password/", passwords).status_code == 403
    assert boss.post(panels.page_of(Group.objects.get(name="Viewer")), {"name": "Other"}).status_code == 403
    assert boss.post(panels.page_of(sleeper), wish | {"username": "promoted"}).status_code == 302
    assert User.objects.get(username="promoted").has_perm("auth.change_user")
    assert list(User.objects.filter(is_superuser=True)) == [admin_user]


def test_administrator_cannot_lock_themselves_out(person):
    boss = person("Administrator")
    assert boss.post(panels.page_of(boss.user), {"username": "administrator"}).status_code == 302
    assert boss.get("/admin/auth/user/").status_code == 200


def test_users_make_and_revoke_their_own_tokens(person):
    owner, other, boss = person("Viewer"), person("Modeller"), person("Administrator")
    made = owner.post("/admin/core/token/make/", {"name": "laptop"})
    secret = re.search(r"\b[0-9a-f]{40}\b", made.text)[0]
    token = Token.objects.get(name="laptop")
    assert "no-store" in made["Cache-Control"]
    assert secret not in str(vars(token)) + owner.get(panels.page_of(token)).text

    script = Client(headers={"Authorization": f"Token {secret}"})
    assert script.get("/api/v1/assays/").status_code == 200
    assert Token.objects.get(name="laptop").last_used_at
    assert ["laptop" in one.get("/admin/core/token/").text for one in (owner, other, boss)] == [True, False, True]
    assert other.post(f"/admin/core/token/{token.id}/revoke/").status_code == 404
    assert owner.post(f"/admin/core/token/{token.id}/revoke/").status_code == 302
    assert script.get("/api/v1/assays/").status_code == 401

    User.objects.filter(id=other.user.id).update(is_active=False)
    assert other.get("/api/v1/assays/").status_code == 401


def upload(kind, **options):
    return imports.upload(kind=kind, file=ContentFile(b"smiles\nC", name="secret.csv"), options=options)


@pytest.mark.parametrize(
    ("start", "readers", "controllers"),
    [
        (lambda: jobs.enqueue(fitting.rebuild, model_id=1), "VTMA", "MA"),
        (lambda: imports.start(upload("runs", assay="A")), "VTMA", "TA"),
        (lambda: imports.start(upload("compounds")), "VTMA", "TMA"),
        (rotation.request_backup, "A", "A"),
    ],
)
def test_a_job_is_cancelled_and_retried_by_those_who_may_start_it(person, start, readers, controllers):
    job = start()
    for role in ("Viewer", "Technician", "Modeller", "Administrator"):
        client, reads, controls = person(role), role[0] in readers, role[0] in controllers
        assert bool(client.get("/api/v1/jobs/").json()["results"]) == reads
        assert (client.get(f"/admin/core/job/{job.id}/status/").status_code == 200) == reads
        assert ("/cancel/" in client.get(panels.page_of(job)).text) == controls
        for root in ("/api/v1/jobs", "/admin/core/job"):
            for verb, before in (("cancel", "queued"), ("retry", "failed")):
                Job.objects.update(state=before)
                client.post(f"{root}/{job.id}/{verb}/")
                assert (Job.objects.get().state != before) == controls, (role, root, verb)
        Job.objects.update(state="queued")


def test_imports_and_their_jobs_show_only_to_those_who_may_see_their_subject(person):
    mine, hidden = upload("compounds"), upload("runs", assay="A")
    jobs_of = [imports.start(one) for one in (mine, hidden)]
    jobs.enqueue(fitting.rebuild, model_id=1)
    client = person()
    client.user.user_permissions.set(Permission.objects.filter(codename__regex="^view_(job|import|compound)$"))
    assert [one["id"] for one in client.get("/api/v1/imports/").json()["results"]] == [mine.id]
    assert [one["id"] for one in client.get("/api/v1/jobs/").json()["results"]] == [jobs_of[0].id]
    for one, status in ((mine, 200), (hidden, 404)):
        assert client.get(f"/admin/core/import/{one.id}/download/file/").status_code == status
        assert client.get(f"/api/v1/imports/{one.id}/").status_code == status


def test_making_someone_active_again_revives_no_token_or_session(person, admin_client):
    viewer = person("Viewer")
    for active in (None, "on"):
        edit(admin_client, viewer.user).send(is_active=active)
    assert User.objects.filter(id=viewer.user.id, is_active=True, groups__name="Viewer").exists()
    assert viewer.get("/api/v1/compounds/").status_code == 401
    assert viewer.get("/admin/").status_code == 302


def test_wrong_header_is_not_rescued_by_the_browsers_log_in(admin_client):
    assert admin_client.get("/api/v1/compounds/").status_code == 200
    assert admin_client.get("/api/v1/compounds/", headers={"Authorization": "0" * 40}).status_code == 401
