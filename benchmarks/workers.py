"""Two Celery workers against one, each on one core and in a home of its own, as on separate machines."""

import time
from collections.abc import Iterator
from contextlib import ExitStack

from benchmarks.figures import Figure
from core.parallel import cores
from harness.lab import Lab, wait_for
from harness.servers import Servers

PEER = "one worker"
# A job that selects features first computes the descriptors that are missing. An ANOVA run takes no time beside them.
JOBS = {
    "descriptors: the open pool for 75 compounds": {"method": "anova", "folds": 2, "seeds": 1},
    "selection: a vote of 1000 runs on the open pool": {},
}
WARM_UP = {"pool": "2d", "seeds": 1, "folds": 2}


def measure() -> Iterator[Figure]:
    if cores() < 2:
        raise SystemExit("This benchmark needs two cores.")
    with Servers() as servers, ExitStack() as stack:
        shared = servers.variables("benchmark")
        site, *workers = (stack.enter_context(Lab(core, **shared)) for core in (None, 0, 1))
        site.manage("load_study", "ze41")
        site.launch("--empty", "--only", "site", "scheduler")
        site.greeting()
        dataset = site.api("datasets/", {"assay": site.api("assays/")["results"][0]["id"]})["id"]
        timed = []
        for worker in workers:
            worker.launch("--only", "worker")
            wait_for(lambda: len(site.sql("SELECT 1 FROM core_pulse WHERE service = 'worker'")) > len(timed))
            # numba compiles once in an installation's life.
            _run(site, dataset, WARM_UP)
            site.sql("TRUNCATE modelling_computed")
            timed.append([_run(site, dataset, choices) for choices in JOBS.values()])
    for case, (alone_s, alone), (together_s, together) in zip(JOBS, *timed, strict=True):
        if alone != together:
            raise RuntimeError(f"Two workers gave another answer than one for {case}.")
        yield Figure(case, "seconds with two workers", together_s, PEER, alone_s)


def _run(site: Lab, dataset: int, choices: dict[str, object]) -> tuple[float, list[object]]:
    """The time from the request to the job's end, and the groups that were voted for."""
    start = time.perf_counter()
    job = site.api("feature-sets/", {"dataset": dataset, **choices})
    # Polling the site, or connecting each time, would take a good part of a core from the workers.
    with site.connect() as database:
        wait_for(lambda: database.execute("SELECT finished_at FROM core_job WHERE id = %s", [job["id"]]).fetchone()[0])
    took = time.perf_counter() - start
    return took, site.sql("SELECT vote->'groups' FROM modelling_featureset WHERE id = %s", site.finish(job))
