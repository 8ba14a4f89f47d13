"""Throttled log-ins, and serving behind TLS."""

import os
import runpy
import subprocess
import sys
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db.models import F
from django.test import Client

from core.errors import Refusal
from eudio.settings import tls

PUBLIC = "https://eudio.example.org"
RIGHT = "a long password"


def log_in(password, name="viewer", **request):
    return Client().post("/admin/login/", {"username": name, "password": password}, **request)


def tls_settings(monkeypatch, address):
    monkeypatch.setenv("EUDIO_URL", address)
    return {name: value for name, value in runpy.run_path(tls.__file__).items() if name.isupper()}


@pytest.fixture
def proxy(settings, monkeypatch):
    """Gives what a proxy adds to a client's request."""
    for name, value in tls_settings(monkeypatch, PUBLIC).items():
        setattr(settings, name, value)
    return lambda client: {"Host": "eudio.example.org", "X-Forwarded-Proto": "https", "X-Forwarded-For": client}


@pytest.mark.parametrize("lifted_by", ["time", "administrator"])
def test_five_failures_lock_a_name_out_until_it_is_lifted(person, lifted_by):
    user, boss = person("Viewer").user, person("Administrator")
    # Without a proxy, the header is the client's own invention.
    statuses = [log_in("wrong", headers={"X-Forwarded-For": f"192.0.2.{n}"}).status_code for n in range(5)]
    assert statuses == [200, 200, 200, 200, 429]
    refused = log_in(RIGHT)
    assert refused.status_code == 429 and "wait 15 minutes" in refused.text
    assert log_in(RIGHT, "administrator").status_code == 302
    assert "wrong" not in AccessAttempt.objects.get().post_data
    if lifted_by == "time":
        AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=15))
    else:
        assert "Failed log-ins" in boss.get(f"/admin/auth/user/{user.id}/change/").text
        boss.post(f"/admin/auth/user/{user.id}/unlock/")
    assert log_in(RIGHT).status_code == 302


def test_behind_the_proxy_a_lock_out_hits_only_the_address_that_failed(person, proxy):
    person("Viewer")
    for claimed in range(5):
        log_in("wrong", headers=proxy(f"198.51.100.{claimed}, 192.0.2.1"))
    assert log_in(RIGHT, headers=proxy("192.0.2.1")).status_code == 429
    assert log_in(RIGHT, headers=proxy("2001:db8::1")).status_code == 302
    assert log_in("wrong", headers=proxy("no address")).status_code == 200


def test_an_address_that_tries_many_names_is_stopped(person):
    person("Viewer")
    assert [log_in("wrong", f"name{n}").status_code for n in range(50)] == [200] * 49 + [429]
    assert log_in(RIGHT).status_code == 429
    assert log_in(RIGHT, REMOTE_ADDR="192.0.2.2").status_code == 302


def test_behind_tls_nothing_travels_in_the_clear(person, proxy):
    person("Viewer")
    assert Client().get("/admin/", headers={"Host": "localhost"})["Location"] == f"{PUBLIC}/admin/"
    browser = Client(enforce_csrf_checks=True, headers=proxy("192.0.2.1"))
    csrf = browser.get("/admin/login/").cookies["csrftoken"]
    form = {"username": "viewer", "password": RIGHT, "csrfmiddlewaretoken": csrf.value}
    assert browser.post("/admin/login/", form, headers={"Origin": "https://example.com"}).status_code == 403
    entered = browser.post("/admin/login/", form, headers={"Origin": PUBLIC})
    assert csrf["secure"] and entered.cookies["sessionid"]["secure"] and entered["Strict-Transport-Security"]
    assert browser.get("/api/v1/").json()["compounds"] == f"{PUBLIC}/api/v1/compounds/"


@pytest.mark.parametrize("address", ["http://eudio.example.org", "eudio.example.org", f"{PUBLIC}/lab/"])
def test_public_address_must_be_plain_https(monkeypatch, address):
    with pytest.raises(Refusal, match="EUDIO_URL must be"):
        tls_settings(monkeypatch, address)


def test_deployment_check_is_clean_behind_tls():
    check = [sys.executable, "-m", "django", "check", "--deploy", "--fail-level=WARNING", "--settings=eudio.settings"]
    done = subprocess.run(check, env=os.environ | {"EUDIO_URL": PUBLIC}, capture_output=True, text=True)
    assert "no issues (0 silenced)" in done.stdout, done.stderr
