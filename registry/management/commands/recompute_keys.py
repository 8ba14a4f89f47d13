from typing import Any

from core.commands import Command as Base
from registry.services import rekeying


class Command(Base):
    help = "Renew the identity keys that other rules or another RDKit made, and list the compounds that now collide."

    def handle(self, **options: Any) -> None:
        self.print_file(self.run_job(rekeying.request_new_keys))
