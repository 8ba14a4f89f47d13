"""schemathesis against the OpenAPI document: no server error, and no answer that the document does not describe."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.servers.basehttp import WSGIRequestHandler

from core import tokens

CONFIGURATION = Path(__file__).with_name("schemathesis.toml")
# More options, for a longer search.
OPTIONS = os.environ.get("EUDIO_FUZZ", "--phases=fuzzing --max-examples=3 --no-shrink")


@pytest.mark.django_db(transaction=True, reset_sequences=True)
def test_every_operation_keeps_to_the_schema(lab_data, live_server, admin_user, tmp_path, monkeypatch):
    # Otherwise the test server's every answer waits 40 ms for an acknowledgement.
    monkeypatch.setattr(WSGIRequestHandler, "disable_nagle_algorithm", True)
    command = [Path(sys.executable).with_name("schemathesis"), f"--config-file={CONFIGURATION}", "--no-color", "run"]
    target = [f"{live_server.url}/api/schema/", f"--header=Authorization: Token {tokens.issue(user=admin_user)}"]
    direct = os.environ | {"no_proxy": "localhost"}
    done = subprocess.run(
        [*command, *target, *OPTIONS.split()], cwd=tmp_path, env=direct, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"Selected: (\d+)/\1\s+Tested: \1\b", done.stdout), done.stdout
    print(done.stdout)
