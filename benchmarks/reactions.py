"""Reactions: `best` against `tutorial`, the share of rows that load, and featurising against CGRtools."""

import csv
import io
import subprocess
import sys
import venv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import home
from benchmarks.figures import Figure, seconds
from core.parallel import cores
from core.progress import SILENT
from core.tables.source import Source
from core.tables.writing import csv_lines
from registry.chemistry.reactions import condensed, paths

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
FILES = {"snar_rates.csv": "logk", "tautomer_equilibria.rdf": "logKt"}
PEER, PINS = "CGRtools + StructureFingerprint", ROOT / "benchmarks" / "reaction_peer.txt"
REPEATS = 5


def _command(*arguments: object) -> list[dict[str, str]]:
    from django.core.management import call_command

    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return list(csv.DictReader(io.StringIO(output.getvalue())))


def _accuracy(rows: dict[str, list[Any]]) -> Iterator[Figure]:
    from modelling.services.reproduction import reaction_tutorial

    found = {
        (f"{name}, {split} ({scores.n} rows)", recipe): scores
        for name in FILES
        for recipe, split, scores in reaction_tutorial.validations(rows[name], 0, SILENT, print)
    }
    cases = [case for case, recipe in found if recipe == "best"]
    ours, theirs = (float(np.mean([found[case, recipe].mae for case in cases])) for recipe in ("best", "tutorial"))
    yield Figure("best, mean over files and validations", "MAE", ours, "tutorial", theirs)
    for case in cases:
        yield Figure(case, "MAE", found[case, "best"].mae, "tutorial", found[case, "tutorial"].mae)
        yield Figure(case, "RMSE", found[case, "best"].rmse, "tutorial", found[case, "tutorial"].rmse)


def _loading() -> Iterator[Figure]:
    for name, value in FILES.items():
        outcomes = _command("import_reactions", DATA / name, "--assay", name, "--value", value)
        loaded = [one["status"] != "rejected" for one in outcomes]
        yield Figure(f"{name}, {len(loaded)} rows", "% loaded", 100 * float(np.mean(loaded)))


def _coverage(rows: dict[str, list[Any]]) -> Iterator[Figure]:
    """A model is trained on four fifths of a file, and predicts the rest."""
    header, covered = ("reaction", "solvent", "fraction", "temperature_K", "value"), []
    for name, own in rows.items():
        lines = [(row.structure, *map(row.conditions.get, header[1:-1]), row.value) for row in own]
        lines = [lines[at] for at in np.random.default_rng(0).permutation(len(lines))]
        asked, known = lines[: len(lines) // 5], lines[len(lines) // 5 :]
        file, assay = home.folder() / "reactions.csv", f"Part of {name}"
        file.write_text("".join(csv_lines(header, known)))
        _command("import_reactions", file, "--assay", assay, "--value", "value")
        _command("train", "--assay", assay)
        file.write_text("".join(csv_lines(header, asked)))
        answers = zip(_command("predict", file, "--assay", assay), asked, strict=True)
        covered += [float(one["low"]) <= line[-1] <= float(one["high"]) for one, line in answers]
    yield Figure(f"80 % intervals, {len(covered)} unseen rows", "% covered", 100 * float(np.mean(covered)))


def _peer_python() -> Path:
    """CGRtools compiles only with an old Cython, which the project's environment must not get."""
    folder = home.folder() / "peer"
    venv.create(folder, with_pip=True)
    install = [folder / "bin/python", "-m", "pip", "install", "--quiet", "--constraint", PINS]
    for packages in (["Cython", "numpy", "setuptools", "wheel"], ["--no-build-isolation", "--requirement", PINS]):
        subprocess.run([*install, *packages], check=True, stdout=sys.stderr)
    return folder / "bin/python"


def _speed(rows: dict[str, list[Any]]) -> Iterator[Figure]:
    from sklearn.ensemble import RandomForestRegressor

    from modelling.kinds.reactions.kind import sample_of as sample
    from modelling.science.descriptors.reactions import POOLS
    from modelling.science.learners.forest import RandomForest

    distinct = {row.structure: sample(row) for own in rows.values() for row in own}
    command = [_peer_python(), "-W", "ignore", "-m", "benchmarks.reaction_peer", str(REPEATS)]
    peer = subprocess.run(command, input="\n".join(distinct), cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True)
    parsed = [condensed.of(smiles).sides for smiles in distinct]
    ways = {
        "from SMILES": lambda: POOLS["cgr_paths"].matrix(list(distinct.values())),
        "once parsed": lambda: paths.fingerprints(list(map(condensed.of_sides, parsed))),
    }
    for (case, ours), theirs in zip(ways.items(), peer.stdout.split(), strict=True):
        yield Figure(f"featurising {len(distinct)} reactions, {case}", "s", seconds(ours, REPEATS), PEER, float(theirs))

    name, own = next(iter(rows.items()))
    x, y = POOLS["cgr_paths"].matrix(list(map(sample, own))), np.array([row.value for row in own])
    plain = seconds(lambda: RandomForestRegressor(500, n_jobs=cores()).fit(x, y))
    yield Figure(
        f"forest of 500 trees, {name}", "s", seconds(lambda: RandomForest().fit(x, y), 3), "scikit-learn", plain
    )


def measure() -> Iterator[Figure]:
    if not DATA.is_dir():
        print(f"The benchmark 'reactions' is skipped: it needs the files in {DATA}.", file=sys.stderr)
        return
    home.empty()
    from modelling.services.reproduction import reaction_tutorial
    from registry.services import solvents

    solvents.add_standard()
    rows = {name: reaction_tutorial.read(Source(DATA / name, name), value).rows for name, value in FILES.items()}
    yield from _accuracy(rows)
    yield from _speed(rows)
    yield from _loading()
    yield from _coverage(rows)
