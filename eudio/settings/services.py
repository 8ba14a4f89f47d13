"""Where the home, the database, the broker and the mail server are."""

import os
import socket
from pathlib import Path
from typing import Any

from tzlocal import get_localzone_name

from eudio import addresses, postgres
from eudio.home import Home

HOME = Home.from_environment()
MACHINE = f"{socket.gethostname()}:{HOME.path}"
BACKUP_FOLDER = Path(os.environ.get("EUDIO_BACKUPS") or HOME.path / "backups").expanduser().resolve()
TIME_ZONE = get_localzone_name() or "UTC"

_database: dict[str, Any] = {
    "ENGINE": addresses.ENGINE,
    "HOST": str(HOME.sockets),
    "PORT": 5432,
    "USER": postgres.ROLE,
    "NAME": postgres.DATABASE,
}
if _url := os.environ.get("DATABASE_URL"):
    _database = addresses.database(_url)
DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

CELERY_BROKER_URL = f"redis+socket://{HOME.broker_socket}?virtual_host=0"
if _url := os.environ.get("BROKER_URL"):
    CELERY_BROKER_URL = addresses.broker(_url)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BEAT_SCHEDULER = "eudio.scheduler:Scheduler"
CELERY_RESULT_EXPIRES = None
CELERY_TASK_DEFAULT_QUEUE = "short"
CELERY_TIMEZONE = TIME_ZONE
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

# Without a host, no email is sent.
EMAIL_HOST = os.environ.get("EMAIL_HOST", "")
EMAIL_PORT = int(os.environ.get("EMAIL_PORT") or 25)
EMAIL_HOST_USER = os.environ.get("EMAIL_HOST_USER", "")
EMAIL_HOST_PASSWORD = os.environ.get("EMAIL_HOST_PASSWORD", "")
EMAIL_USE_SSL = EMAIL_PORT == 465
# A password never travels in the clear.
EMAIL_USE_TLS = not EMAIL_USE_SSL and (EMAIL_PORT == 587 or bool(EMAIL_HOST_PASSWORD))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = os.environ.get("EMAIL_FROM") or "eudio@localhost"
