"""The email on a decision, against a mail server on this machine."""

import socket
import ssl
from contextlib import closing
from email import message_from_bytes

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from core.errors import Refusal
from core.progress import SILENT
from experiments.models import Assay
from modelling.models import Dataset, TrainedModel
from modelling.services.training import notifying


@pytest.fixture
def send(ze41, settings):
    Assay.objects.update(name="Two\nlines")
    dataset = Dataset.objects.create(assay=ze41, version=1, size=0, left_out=[])
    empty = {name: {} for name in ("definition", "methods", "parameters", "libraries", "validation")}
    model = TrainedModel.objects.create(
        assay=ze41, version=1, dataset=dataset, descriptors=[], unusual_rows=[], **empty
    )
    settings.EMAIL_BACKEND, settings.EMAIL_HOST = "django.core.mail.backends.smtp.EmailBackend", "127.0.0.1"
    settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD, settings.EMAIL_USE_TLS = "eudio", "secret", True
    return lambda: notifying.email_decision.handler(SILENT, model_id=model.id, recipients=["lab@example.org"])


@pytest.fixture
def server(settings, tmp_path):
    """It demands STARTTLS and a log-in. Gives the messages that it takes, and the file of its authority."""
    authority, context, taken = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), []
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            taken.append(message_from_bytes(envelope.content))
            return "250 OK"

    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"eudio", b"secret"), handled=False)

    with closing(socket.create_server(("127.0.0.1", 0))) as free:
        settings.EMAIL_PORT = free.getsockname()[1]
    options = {"tls_context": context, "require_starttls": True, "auth_required": True, "authenticator": check}
    running = Controller(Handler(), "127.0.0.1", settings.EMAIL_PORT, **options)
    running.start()
    yield taken, str(tmp_path / "authority.pem")
    running.stop()


def test_mail_goes_through_starttls_and_a_log_in_only_to_a_trusted_server(send, server, settings, monkeypatch):
    taken, authority = server
    with pytest.raises(Refusal, match="CERTIFICATE_VERIFY_FAILED"):
        send()
    monkeypatch.setenv("SSL_CERT_FILE", authority)
    send()
    settings.EMAIL_HOST_PASSWORD = "wrong"
    with pytest.raises(Refusal, match="535"):
        send()
    assert [message["Subject"][:26] for message in taken] == ["[Eudio] Two lines model v1"]


def test_server_that_hangs_fails_the_job_in_time(send, settings):
    with closing(socket.create_server(("127.0.0.1", 0))) as silent:
        settings.EMAIL_PORT, settings.EMAIL_TIMEOUT = silent.getsockname()[1], 0.2
        with pytest.raises(Refusal, match="timed out"):
            send()
