from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from core import tokens
from core.commands import Command as Base
from core.commands import add_form, form_values
from core.errors import Refusal


class Command(Base):
    help = "Print a new API token for a user. Only its hash is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        add_form(parser, tokens.TokenForm)

    def handle(self, *, user: str, **options: Any) -> None:
        owner = User.objects.filter(username=user).first()
        if owner is None:
            raise Refusal(f"There is no user named '{user}'.")
        self.stdout.write(tokens.issue(user=owner, **form_values(tokens.TokenForm, options)))
