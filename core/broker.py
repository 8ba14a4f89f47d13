"""Short connections to the broker. They never wait for one that is down, since the job's row is the truth."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from django.conf import settings

TIMEOUTS_S = {"socket_connect_timeout": 3, "socket_timeout": 5}


class Down(Exception):
    pass


@contextmanager
def connected() -> Iterator[Any]:
    from kombu import Connection
    from kombu.exceptions import OperationalError

    link = Connection(settings.CELERY_BROKER_URL, transport_options=TIMEOUTS_S)
    try:
        with link:
            link.ensure_connection(max_retries=0)
            yield link
    except (OperationalError, *link.connection_errors, *link.channel_errors) as error:
        raise Down(str(error)) from error


def queue_lengths(queues: Sequence[str]) -> dict[str, int]:
    """Empty while the broker is down."""
    with suppress(Down), connected() as link:
        return {queue: link.default_channel.queue_declare(str(queue)).message_count for queue in queues}
    return {}
