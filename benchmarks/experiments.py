"""How importing readings and listing their results grow with the data. All readings are simulated."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from django.db import connection
from django.test.utils import CaptureQueriesContext

from benchmarks import home
from benchmarks.figures import Figure, seconds

READINGS_PER_FLASK = 25
FLASKS = 20
LISTS = [
    *(f"/admin/experiments/{name}/" for name in ("experiment", "run", "result", "assay")),
    *(f"/api/v1/{name}/" for name in ("experiments", "runs", "results")),
]


def readings_file(readings: int) -> Path:
    from experiments.services import study

    names = [row.name for row in study.published("ze41")]
    random = np.random.default_rng(0)
    file = home.folder() / "simulated.csv"
    with file.open("w") as lines:
        lines.write("experiment,flask,compound,concentration_M,mass_g,time_h,volume_mL\n")
        for number in range(readings // READINGS_PER_FLASK):
            day, flask = divmod(number, FLASKS)
            held = "reference," if flask < 2 else f'"{names[(6 * day + (flask - 2) // 3) % len(names)]}",0.05'
            volumes = np.cumsum([0, *random.uniform(3, 7, READINGS_PER_FLASK - 1)])
            lines.writelines(f"simulated {day},{flask},{held},0.5,{hour},{ml:.1f}\n" for hour, ml in enumerate(volumes))
    return file


def _import(readings: int) -> tuple[home.Usage, dict[str, int], float]:
    home.empty()
    home.manage("load_study", "ze41")
    usage = home.manage("import_runs", readings_file(readings), "--assay", "Simulated")
    home.settle()
    get, counts = home.browser(), {}
    for address in LISTS:
        get(address)
        with CaptureQueriesContext(connection) as queries:
            get(address)
        counts[address] = len(queries)

    from experiments.models import Run
    from experiments.services import bench

    run = Run.objects.latest("id")
    run.chip_mass_g = 0.51
    return usage, counts, seconds(lambda: bench.save_run(run))


def measure() -> Iterator[Figure]:
    (_, few, _), (small, _, small_s), (large, many, large_s) = map(_import, (500, 100_000, 1_000_000))
    yield Figure("import a million readings", "seconds", large.seconds, "ten times 100,000", 10 * small.seconds)
    yield Figure("import a million readings", "peak MB", large.peak_mb, "ten times 100,000", 10 * small.peak_mb)
    yield Figure("correct one of 40,000 flasks", "seconds", large_s, "one of 4,000", small_s)
    for address in LISTS:
        yield Figure(f"{address} with 2,000 experiments", "queries", many[address], "with one", few[address])
