"""Many clients at once against the real servers, each asking again as soon as it has its answer."""

import json
import random
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException

from benchmarks import home, labs
from benchmarks.visits import Visit

CLIENTS = 20
SECONDS = 25
SHARE_OF_WRITES = 0.1


def run(lab: labs.Lab, reads: list[Visit], port: int) -> dict[str, float]:
    """Every read is made at least once, however long that takes."""
    from django.contrib.auth.models import User

    from core import tokens
    from experiments.models import Assay
    from modelling.models import TrainedModel
    from registry.models import Compound

    headers = {
        "Cookie": f"sessionid={home.client().cookies['sessionid'].value}",
        "Authorization": f"Token {tokens.issue(user=User.objects.get())}",
        "Content-Type": "application/json",
    }
    assay = Assay.objects.get(name="Simulated runs").id
    model, compound = TrainedModel.objects.filter(assay__name=lab.modelled).latest("id").id, Compound.objects.first().id

    def write(draw: random.Random) -> Visit:
        smiles = "".join(draw.choices("CCCNOS", k=12))
        runs = [{"flask": held, "compound": held, "volume_ml": 50} for held in ("reference", "Glycine")]
        address, body = draw.choice(
            [
                ("compounds", {"smiles": smiles}),
                ("results", {"assay": assay, "compound": compound, "value": 1, "source": "simulated"}),
                ("experiments", {"assay": assay, "name": smiles, "runs": runs}),
                (f"models/{model}/predict", {"smiles": [smiles]}),
            ]
        )
        return Visit("", f"/api/v1/{address}/", "post", body)

    def ask(visit: Visit) -> tuple[float, bool]:
        start, site = time.perf_counter(), HTTPConnection("127.0.0.1", port, timeout=120)
        try:
            site.request(visit.method.upper(), visit.address, visit.body and json.dumps(visit.body), headers)
            response = site.getresponse()
            content = response.read()
            fault = f"{response.status} {content[:100]!r}" if response.status >= 300 else ""
            fault = "the search was stopped" if b"was stopped after" in content else fault
        except (OSError, HTTPException) as error:
            fault = repr(error)
        finally:
            site.close()
        if fault:
            print(f"Error at {visit.address}: {fault}", file=sys.stderr)
        return time.perf_counter() - start, bool(fault)

    shuffled = random.Random(0).sample(reads, len(reads))
    start = time.perf_counter()

    def client(number: int) -> list[tuple[float, bool]]:
        draw, own, answers = random.Random(f"{lab} {number}"), shuffled[number::CLIENTS], []
        while own or time.perf_counter() - start < SECONDS:
            writing = draw.random() < SHARE_OF_WRITES
            answers.append(ask(write(draw) if writing else own.pop() if own else draw.choice(reads)))
        return answers

    with ThreadPoolExecutor(CLIENTS) as pool:
        times, faults = zip(
            *(answer for answers in pool.map(client, range(CLIENTS)) for answer in answers), strict=True
        )
    return {
        "errors": sum(faults),
        "requests per second": len(times) / (time.perf_counter() - start),
        "median seconds": statistics.median(times),
        "95th percentile seconds": statistics.quantiles(times, n=20)[-1],
    }
