"""Prepares the catalogues on time that nothing else wants. `up` runs it as a process of its own."""

import os
import sys

import django

from eudio.supervisor import Child

LOOK_EVERY_S = 10


class Preparer:
    def __init__(self, child: Child) -> None:
        self.child, self.prepared_up_to = child, -1

    def look(self) -> None:
        """Starts the process once for each new state of the catalogues, when no job is under way."""
        from core.models import Job
        from modelling.services.discovery import preparing

        latest, is_idle = preparing.latest_entry() or 0, not Job.objects.filter(state__in=Job.UNFINISHED).exists()
        if latest != self.prepared_up_to and is_idle and not self.child.is_running:
            self.prepared_up_to = latest
            if preparing.worth_preparing():
                self.child.start()


if __name__ == "__main__":
    os.nice(19)
    django.setup()
    from core.progress import SILENT
    from modelling.services.discovery.preparing import prepare_all

    prepare_all(SILENT)
    print("The catalogues are prepared.", file=sys.stderr)
