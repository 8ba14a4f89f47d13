"""The entry point of `manage.py` and `eudio`: brings the database up around every command."""

import errno
import gc
import os
import signal
import sys
from contextlib import ExitStack

import django
import psycopg
from django.core.management import execute_from_command_line
from django.db import OperationalError, connections
from psycopg.errors import DiskFull

from core.errors import Refusal
from eudio import postgres
from eudio.home import Home

DISK_IS_FULL = "The disk is full. Free some space, and try again."
WITHOUT_DATABASE = {"help", "version", "--version", "--help", "-h"}
# These manage the schema themselves, so it is not migrated behind their back.
SCHEMA_COMMANDS = {"makemigrations", "migrate", "showmigrations", "sqlmigrate"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "eudio.settings"
    for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if stop_signal == signal.SIGINT or signal.getsignal(stop_signal) != signal.SIG_IGN:
            signal.signal(stop_signal, signal.default_int_handler)
    try:
        _run(sys.argv)
    except Refusal as refusal:
        sys.exit(str(refusal))
    except (OperationalError, psycopg.OperationalError) as error:
        if isinstance(error.__cause__ or error, DiskFull):
            sys.exit(DISK_IS_FULL)
        sys.exit(f"The database did not answer: {' '.join(str(error).split())}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader of our output, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        sys.exit(DISK_IS_FULL)
    finally:
        gc.freeze()  # or Python would spend up to half a second looking for garbage as it exits


def _run(argv: list[str]) -> None:
    django.setup()
    with ExitStack() as stack:
        if len(argv) > 1 and argv[1] not in WITHOUT_DATABASE and not {"--help", "-h"} & set(argv):
            if not os.environ.get("DATABASE_URL"):
                stack.enter_context(postgres.running(Home.from_environment()))
            stack.callback(connections.close_all)
            from eudio import first_use, schema  # they need the apps loaded

            if argv[1] == "migrate" and not {"--plan", "--check"} & set(argv):
                stack.enter_context(schema.changing())
            elif argv[1] not in SCHEMA_COMMANDS:
                first_use.prepare_database()
        execute_from_command_line(argv)
