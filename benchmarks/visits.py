"""Times each page and endpoint for one client, through all of Django but without a socket."""

import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from django.core.files.base import ContentFile
from django.db import transaction

from benchmarks import home, labs
from harness.reactions import SNAR

REPEATS = 3
# What takes longer is not repeated.
LONG_S = 2
SEARCHES = {
    "name": {"q": "salicylic"},
    "misspelt name": {"q": "salicilyc"},
    "common substructure": {"q": "c1ccncc1", "mode": "substructure"},
    "rare substructure": {"q": "OC(=O)c1ccccc1O", "mode": "substructure"},
    "similar": {"q": "OC(=O)c1ccccc1O", "mode": "similar"},
    "filters": {"min_weight": 200, "with_elements": "S Cl"},
}
UNSUITABLE = ("/admin/login/", "/admin/logout/", "/health/", "/")
# No blind test of these labs is scored.
NEEDING_A_SCORE = ("blind-tests/ID/archive/", "blindtest/ID/archive/")
# These take the id of an assay of compounds, and the last assay is of reactions.
OF_COMPOUNDS = ("related-assays/", "assay-archives/", "/assay/ID/archive/")


@dataclass(frozen=True)
class Visit:
    case: str
    address: str
    method: str = "get"
    body: Any = field(default=None, compare=False)


@dataclass(frozen=True)
class Timing:
    seconds: float
    is_page: bool
    is_download: bool
    failed: bool = False


def _ids(route: Any) -> list[Any]:
    from experiments.models import Assay

    if any(part in route.name for part in OF_COMPOUNDS) and "ID" in route.name:
        ids = list(Assay.objects.filter(kind=Assay.Kind.COMPOUNDS).order_by("id").values_list("id", flat=True))
        return [ids[0], ids[-1]]
    return list(route.end_ids())


def reads() -> Iterator[Visit]:
    """Each address that takes an id, for the first and the last row."""
    from django.contrib import admin

    from core.admin.panels import list_of
    from harness.routes import routes

    for route in routes():
        if "get" in route.methods and route.pattern not in UNSUITABLE:
            if not (ids := _ids(route)):
                print(f"Not timed, for want of a row: {route.name}", file=sys.stderr)
            for row_id in ids if not route.name.endswith(NEEDING_A_SCORE) else ():
                yield Visit(f"GET {route.name}", route.address(row_id))
    for name, query in SEARCHES.items():
        for address in ("/admin/registry/compound/", "/api/v1/compounds/"):
            yield Visit(f"GET {address} by {name}", f"{address}?{urlencode(query)}")
    for file_type in ("xlsx", "sdf"):
        address = f"/api/v1/compounds/export/{file_type}/"
        yield Visit(f"GET {address} by similar, up to 10,000", f"{address}?{urlencode(SEARCHES['similar'])}")
    for model, page in admin.site._registry.items():
        if page.search_fields:
            yield Visit(f"GET {list_of(model)} by name", list_of(model, q="salicylic"))
        if page.export_types:
            yield Visit(f"GET {list_of(model)} as CSV", list_of(model, export="csv"))


def _bodies(lab: labs.Lab) -> dict[str, Any]:
    """What to POST, by the address's name. The others are sent nothing."""
    from experiments.models import Assay, Experiment
    from modelling.models import BlindTest, Dataset
    from registry.models import Catalogue, Solvent
    from registry.services import lookup

    largest, modelled = (Assay.objects.get(name=name).id for name in (lab.largest, lab.modelled))
    experiment = Experiment.objects.latest("id")
    flasks = [{"flask": f"F{n}", "compound": "Glycine" if n else "reference", "volume_ml": 50} for n in range(20)]
    table = "smiles,ie,flask,time_h,volume_mL\nCCO,1,A,20,50"
    imported: dict[str, dict[str, Any]] = {
        "compounds": {},
        "runs": {"assay": "New"},
        "results": {"assay": "New"},
        "reaction-results": {"assay": "New", "value": "ie"},
        "descriptor-tables": {"table": "New"},
        "blind-tests": {"assay": lab.modelled, "round": 1, "predictor": "New"},
    }
    candidates = [one.compound.code for one in BlindTest.objects.latest("id").candidates.all()]
    rate = {"reaction": SNAR, "solvent": "water", "temperature_K": 298, "value": 1}
    return {
        "compounds/": {"smiles": "OC(=O)CCCCCCS", "name": "New"},
        "compounds/ID/correct/": {"smiles": "OC(=O)CCCCCCS"},
        "compounds/ID/merge/": {"into": "Glycine"},
        **{f"{rows}/": {"name": "New"} for rows in ("catalogues", "materials", "protocols", "assays")},
        "solvents/": Solvent.objects.values()[0] | {"name": "New", "synonyms": []},
        **{f"{rows}/import/": options | {"file": table} for rows, options in imported.items()},
        "experiments/": {"assay": experiment.assay_id, "name": "New", "runs": flasks},
        "experiments/ID/attach/": {"file": table},
        "experiments/ID/reopen/": {"reason": "To go on"},
        "runs/": flasks[1] | {"experiment": experiment.id},
        "results/": {"assay": largest, "compound": experiment.runs.last().batch.compound_id, "value": 1},
        "geometries/": {"file": labs.WATER, "compound": lookup.compound("O").id},
        "datasets/": {"assay": largest},
        "feature-sets/": {"dataset": Dataset.objects.latest("id").id},
        "models/": {"assay": modelled},
        "models/ID/predict/": {"smiles": ["OC(=O)c1ccccc1O"]},
        "schedules/": {"assay": experiment.assay_id},
        "blind-tests/": {"assay": modelled, "catalogue": Catalogue.objects.get(name="Shelf").id},
        "rankings/": {"assay": modelled, "catalogue": Catalogue.objects.get(name="Shelf").id},
        "blind-tests/ID/cancel/": {"reason": "Not delivered"},
        "blind-tests/ID/drop/": {"compound": candidates[0], "reason": "Not delivered"},
        "blind-tests/by-hand/": {"assay": modelled, "compounds": ["Simulated spare"]},
        "blind-tests/ID/add/": {"compounds": ["Simulated spare"]},
        "blind-tests/ID/seal/": {
            "predictor": "New",
            "predictions": [{"compound": one, "prediction": 0} for one in candidates],
        },
        "blind-tests/ID/seal-model/": {"version": 1},
        "evaluations/": {"assay": modelled, "dataset": Dataset.objects.filter(assay=modelled).latest("id").id},
        "landscapes/": {"assay": modelled},
        "reactions/": {"smiles": SNAR},
        "reaction-results/": rate | {"assay": Assay.objects.get(name="Simulated rates").id},
    }


def writes(lab: labs.Lab) -> Iterator[Visit]:
    """Over REST. The admin's forms call the same services."""
    from core.api.bulk import MOST_ROWS
    from harness.routes import routes

    bodies = _bodies(lab)
    for route in routes():
        for method in sorted({"post", "patch", "delete"} & set(route.methods)):
            if route.pattern.startswith("/api/") and route.end_ids() and (method == "post" or "<" in route.pattern):
                body = bodies.get(route.name.removeprefix("/api/v1/"), {}) if method == "post" else {}
                yield Visit(f"{method.upper()} {route.name}", route.address(_ids(route)[-1]), method, body)
    many = {
        "compounds": [{"smiles": f"N{'C' * (n % 40)}S{'C' * (n // 40)}O"} for n in range(MOST_ROWS)],
        "results": [bodies["results/"] | {"value": -n} for n in range(MOST_ROWS)],
        "runs": [bodies["runs/"] | {"flask": f"F{n}"} for n in range(100)],
    }
    for name, rows in many.items():
        yield Visit(f"POST /api/v1/{name}/ with {len(rows):,} rows", f"/api/v1/{name}/", "post", rows)


def _prepare(visit: Visit) -> None:
    """Puts the last row into the state that the request needs."""
    from core.models import Job
    from experiments.models import Experiment, Run
    from experiments.services import bench

    match visit.case.replace("/api/v1/", "").split():
        case "POST", "experiments/ID/reopen/":
            bench.sign_off(experiment=Experiment.objects.latest("id"))
        case "POST", "jobs/ID/cancel/" | "jobs/ID/retry/" as address:
            Job.objects.update(state="queued" if "cancel" in address else "failed")
        case "DELETE", "runs/ID/":
            Run.objects.filter(id=Run.objects.latest("id").id).update(excluded_because="To be deleted")


def _time(client: Any, visit: Visit) -> Timing | None:
    """The median. Each request is rolled back, so that all find the same data."""
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < LONG_S:
        options = {"data": visit.body, "content_type": "application/json"} if visit.body is not None else {}
        if isinstance(visit.body, dict) and "file" in visit.body:
            name = "water.xyz" if "geometries" in visit.address else "table.csv"
            options = {"data": visit.body | {"file": ContentFile(visit.body["file"], name)}}
        with transaction.atomic():
            _prepare(visit)
            start = time.perf_counter()
            response = getattr(client, visit.method)(visit.address, **options)
            content = response.getvalue()
            times.append(time.perf_counter() - start)
            transaction.set_rollback(True)
        if response.status_code == 403:
            return None  # nobody may do this, such as deleting a dataset
        if b"Other records depend on this one" in content:
            continue  # finding that out is the work
        if response.status_code == 400 and visit.method != "get":
            print(f"Not timed, since it was refused: {visit.case} {content.decode()[:100]}", file=sys.stderr)
            return None
        if response.status_code == 503 and b'"job"' in content:
            print(f"Not timed, since it is left to a job: {visit.case}", file=sys.stderr)
            return None
        if response.status_code >= 400 or b"was stopped after" in content:
            print(f"Error at {visit.case}: status {response.status_code}", file=sys.stderr)
            return Timing(times[-1], is_page=False, is_download=False, failed=True)
    return Timing(
        statistics.median(times), response.get("Content-Type", "").startswith("text/html"), response.streaming
    )


def time_all(lab: labs.Lab) -> dict[Visit, Timing]:
    home.settle()
    client = home.client()
    client.raise_request_exception = False
    return {visit: timing for visit in [*reads(), *writes(lab)] if (timing := _time(client, visit))}
