"""What a new installation gets: tables, an administrator and examples."""

import secrets

from django.contrib.auth.models import User
from django.db import transaction

from eudio import examples, roles, schema, upgrading
from eudio.backups import rotation

ADMINISTRATOR = "admin"


def prepare_database() -> None:
    with schema.changing() as due:
        # A first start that was killed may have made every table, but no permissions yet.
        if due or not User.objects.exists():
            schema.migrate()
        if not User.objects.exists():
            User.objects.create_superuser(ADMINISTRATOR)
        rotation.schedule()
        roles.synchronise()
        upgrading.finish()


@transaction.atomic
def welcome(*, with_examples: bool) -> str | None:
    """The password marks the first start, so it is stored only together with the examples."""
    password = issue_password()
    if password and with_examples:
        examples.add()
    return password


@transaction.atomic
def issue_password() -> str | None:
    """Gives the administrator a password if there is none yet. It cannot be read back later."""
    # Locked, since sites on several machines may start at once.
    user = User.objects.select_for_update(no_key=True).filter(username=ADMINISTRATOR).first()
    if user is None or user.has_usable_password():
        return None
    password = secrets.token_urlsafe(12)
    user.set_password(password)
    user.save()
    return password
