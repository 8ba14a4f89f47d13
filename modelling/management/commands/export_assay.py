from typing import Any

from experiments.models import Assay
from modelling.management.archives import ArchiveCommand
from modelling.services.archives import exporting
from modelling.services.archives.crate import Crate


class Command(ArchiveCommand):
    help = "Write an assay's results, also in ExCorr's columns, as an archive that anybody can verify."

    def crate(self, assay: Assay, options: dict[str, Any]) -> Crate:
        return exporting.of_assay(assay)
