"""Fills the scratch home through the commands, and times them. All measurements and descriptors are simulated."""

import random
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from benchmarks import experiments, home, moses
from harness.reactions import simulated_rates

COMPOUNDS, RESULTS, READINGS = 100_000, 10_000, 50_000
# Training on all 10,000 would alone take longer than the rest of the benchmark.
MODELLED = 500
# ExChem first builds a geometry for each entry, which the benchmark `exchem` times.
SHELF = 80
WATER = "3\n\nO 0 0 0.12\nH 0 0.76 -0.47\nH 0 -0.76 -0.47\n"


@dataclass(frozen=True)
class Lab:
    """The names of the assay with the most results, and of the one that has the models."""

    largest: str
    modelled: str


STUDY, LARGE = Lab("ZE41", "ZE41"), Lab("Simulated, large", "Simulated, modelled")


def _file(name: str, lines: Iterable[str]) -> Path:
    path = home.folder() / name
    path.write_text("\n".join(lines))
    return path


def _results(smiles: list[str]) -> Path:
    draw = random.Random(0)
    return _file(
        "results.csv", ["smiles,ie,source", *(f"{one},{draw.uniform(-200, 90):.1f},simulated" for one in smiles)]
    )


def _shelf() -> list[str]:
    records = (resources.files("rdkit") / "Data/NCI/first_5K.smi").read_text().splitlines()
    return [record.split()[0] for record in records[:SHELF]]


def _time(*calls: tuple[object, ...]) -> dict[str, float]:
    """A command that is called twice counts with its slower call."""
    times: dict[str, float] = {}
    for call in calls:
        case = f"command {call[0]}"
        times[case] = max(times.get(case, 0), home.manage(*call).seconds)
    return times


def _model(lab: Lab, smiles: list[str]) -> dict[str, float]:
    assay = ("--assay", lab.modelled)
    table = _file("table.csv", ["smiles,simulated", *(f"{one},{len(one)}" for one in smiles)])
    return _time(
        ("import_descriptors", table, "--table", lab.modelled),
        ("export_descriptors", *assay, "--pool", "2d"),
        ("select_features", *assay, "--pool", "2d", "--seeds", 1),
        ("evaluate", *assay),
        ("train", *assay),
        ("train", *assay, "--seed", 1, "--promote"),
        ("select_candidates", *assay, "--catalogue", "Shelf", "--save"),
        ("export_landscape", *assay, "--catalogue", "Shelf"),
    )


def study() -> dict[str, float]:
    from django.core.files.base import ContentFile

    from core import jobs
    from eudio.backups import rotation
    from experiments.models import Experiment
    from experiments.services import bench
    from registry.services import solvents

    solvents.add_standard()
    times = _time(
        ("token", "admin"),
        ("load_study", "ze41"),
        ("import_compounds", _file("shelf.smi", [*_shelf(), "O", "C("]), "--catalogue", "Shelf"),
        ("import_compounds", _file("spare.csv", ["smiles,name", "OC(=O)CCCCN,Simulated spare"])),
        ("import_geometry", _file("water.xyz", [WATER]), "--compound", "O"),
        ("import_runs", experiments.readings_file(500), "--assay", "Simulated runs"),
        ("import_results", _results(_shelf()[:75]), "--assay", "Simulated results"),
        ("import_reactions", _file("rates.csv", [simulated_rates()]), "--assay", "Simulated rates", "--value", "logk"),
        ("add_solvent_synonym", "water", "Dihydrogen monoxide"),
        ("reproduce", "ze41", "--quick"),
    )
    bench.attach(experiment=Experiment.objects.get(), file=ContentFile(bytes(10**6), name="photo.jpg"))
    with jobs.kept_local():
        jobs.run(rotation.request_backup().id)
    return times | _model(STUDY, _shelf()[:75])


def grow() -> dict[str, float]:
    from experiments.models import Assay
    from modelling.services.datasets import freezing

    smiles = moses.shuffled()[:COMPOUNDS]
    listed = _file("moses.csv", ["smiles,name", *(f"{one},MOSES {number}" for number, one in enumerate(smiles))])
    times = _time(
        ("import_compounds", listed, "--catalogue", "MOSES"),
        ("import_runs", experiments.readings_file(READINGS), "--assay", "Simulated runs, many"),
        ("import_results", _results(smiles[-MODELLED:]), "--assay", LARGE.modelled),
    )
    times |= _model(LARGE, smiles[-MODELLED:])
    # Last, since the last row of each table is among those visited.
    times |= _time(("import_results", _results(smiles[:RESULTS]), "--assay", LARGE.largest))
    freezing.freeze(assay=Assay.objects.get(name=LARGE.largest))
    return times


def time_commands(lab: Lab) -> dict[str, float]:
    """Those that filling the home has not called."""
    from experiments.models import Experiment
    from modelling.models import Candidate

    assay, experiment = ("--assay", lab.modelled), Experiment.objects.latest("id")
    candidates = Candidate.objects.filter(blind_test__assay__name=lab.modelled).select_related("compound")
    guesses = _file("guesses.csv", ["compound,prediction", *(f"{one.compound.code},0" for one in candidates)])
    signing = ("sign_off", experiment.name, "--assay", experiment.assay.name)
    backup = home.folder() / "lab.sql.gz"
    times = _time(
        ("token", "admin"),
        ("search", "c1ccncc1", "--mode", "substructure"),
        ("search", "OC(=O)c1ccccc1O", "--mode", "similar"),
        ("search_reactions", "CBr"),
        ("import_predictions", guesses, *assay, "--round", 1, "--predictor", "Simulated"),
        ("export_compounds",),
        ("export_results", "--assay", lab.largest),
        ("recompute_keys",),
        signing,
        (*signing, "--reopen", "To go on"),
        ("predict", _file("asked.smi", _shelf()), *assay),
        ("rebuild", *assay),
        ("rank_catalogue", *assay, "--catalogue", "Shelf"),
        ("relate_assays", *assay),
        ("export_manifest", *assay, "--round", 1),
        ("export_model", home.folder() / "model.zip", *assay),
        ("export_assay", home.folder() / "assay.zip", *assay),
        ("roll_back", *assay),
        ("backup", backup),
    )
    with tempfile.TemporaryDirectory(prefix="eudio-benchmark-", dir="/tmp") as empty:
        return times | {"command restore": home.manage("restore", backup, EUDIO_HOME=empty).seconds}


def report_untimed(times: Iterable[str]) -> None:
    from django.core.management import get_commands

    ours = ("eudio", "core", "registry", "experiments", "modelling")
    for name, app in get_commands().items():
        if app in ours and f"command {name}" not in times:
            print(f"Not timed, for want of its arguments in benchmarks/labs.py: {name}", file=sys.stderr)
