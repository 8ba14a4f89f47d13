"""The published ZE41 study, which ships with Eudio."""

import csv
from dataclasses import dataclass
from datetime import date

from django.db import transaction

from core.folders import FIXTURES
from experiments.models import Assay, Material, Result
from experiments.services import assays, evaluation, results
from registry.chemistry import substances
from registry.chemistry.submissions import Submission
from registry.services import registration

STUDIES = ("ze41",)
DESCRIPTORS = ("LUMO / eV", "CATS3D_02_AP", "Mor04m", "E1p", "P_VSA_MR_5")
SOURCES = {"DS60": ("Lamaka et al. 2017 (DS60)", date(2017, 1, 1)), "DS15": ("Schiessler et al. (DS15)", None)}
PUBLISHED = [source for source, _ in SOURCES.values()]


@dataclass(frozen=True)
class Published:
    name: str
    smiles: str
    ie: float
    concentration_m: float
    subset: str
    descriptors: tuple[float, ...]


def published(study: str) -> list[Published]:
    text = (FIXTURES / f"{study}.csv").read_text("utf-8")
    return [
        Published(
            row["name"],
            row["smiles"],
            float(row["ie"]),
            float(row["concentration_M"]),
            row["set"],
            tuple(float(row[name]) for name in DESCRIPTORS),
        )
        for row in csv.DictReader(text.splitlines())
    ]


@transaction.atomic
def load_study(study: str) -> Assay:
    """Adds what is missing, so it can be repeated."""
    chips = {"metal": "Mg", "alloy": "ZE41", "chip_batch": "Lamaka et al. 2017", "specific_surface_cm2_per_g": 490}
    Material.objects.get_or_create(name__iexact="ZE41", defaults={"name": "ZE41", **chips})
    assay = assays.by_name("ZE41")
    evaluation.lock(assay)
    rows = published(study)
    handed_in = [Submission(substances.analyse(row.smiles), (row.name,)) for row in rows]
    stored = set(assay.results.values_list("compound", "source"))
    for row, done in zip(rows, registration.register_all(handed_in), strict=True):
        source, day = SOURCES[row.subset]
        if (done.compound_id, source) not in stored:
            result = Result(assay=assay, compound_id=done.compound_id, value=row.ie, source=source, date=day)
            result.concentration_M = row.concentration_m
            results.complete(result)
            result.save()
    evaluation.results_changed.announce(assay)
    return assay
