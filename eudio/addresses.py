"""Reads DATABASE_URL and BROKER_URL. No message repeats them, since they hold passwords."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from core.errors import Refusal

ENGINE = "django.db.backends.postgresql"
ESCAPING = "with the password's punctuation percent-encoded"
# Both ends give up on a silent peer after a minute. Otherwise a machine that loses power holds its jobs for two hours.
SILENCE = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3, "tcp_user_timeout": 60_000}


def database(url: str) -> dict[str, Any]:
    with suppress(ValueError):
        found: dict[str, Any] = dict(dj_database_url.parse(url))
        if found["ENGINE"] == ENGINE and found["NAME"] and _is_escaped(url):
            return found | {"OPTIONS": {"connect_timeout": 10} | SILENCE | found.get("OPTIONS", {})}
    raise Refusal(f"DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/NAME, {ESCAPING}.")


def tell_server_of_silence(connection: Any, **signal: Any) -> None:
    """By statements, since PgBouncer refuses settings that come with the connection."""
    if "keepalives_idle" in connection.settings_dict["OPTIONS"]:
        connection.connection.execute(
            "; ".join(f"SET tcp_{name.removeprefix('tcp_')} = {value}" for name, value in SILENCE.items())
        )


def broker(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        on_port = parts.scheme in ("redis", "rediss") and parts.port != 0 and re.fullmatch(r"/?\d*", parts.path)
        if (on_port or parts.scheme == "redis+socket") and _is_escaped(url):
            # Left to itself, kombu accepts any certificate.
            unchecked = parts.scheme == "rediss" and "ssl_cert_reqs" not in parts.query
            return f"{url}{'&' if parts.query else '?'}ssl_cert_reqs=required" if unchecked else url
    raise Refusal(f"BROKER_URL must look like redis://:PASSWORD@HOST:6379/0, {ESCAPING}.")


def _is_escaped(url: str) -> bool:
    """A bare /, ? or # ends the password early, and its rest would be shown as a name in errors."""
    return url.count("@") == urlsplit(url).netloc.count("@")
