"""Each pair of writers, set off together on the same rows: neither deadlocks, and neither undoes the other."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import combinations, count
from threading import Barrier, Event

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from rest_framework.test import APIClient

from core import editing, imports, jobs, tokens
from core.errors import Refusal
from experiments.models import Assay, Experiment, Protocol, Result, Run
from experiments.services import assays, bench, grid, results
from experiments.services.result_import import ResultImporter
from modelling.services.datasets import freezing
from registry.models import Compound
from registry.services import curation, merging, registration

numbers = count(1)


class Bench:
    """Rows of its own for each race. Each `write_…` gives a check that its change is there, unless it was refused."""

    def __init__(self, token):
        self.token, self.number = token, next(numbers)
        self.first, self.second = self.register(1), self.register(2)
        self.assay, self.other = (Assay(name=f"{name}{self.number}") for name in "AB")
        for assay in (self.assay, self.other):
            assay.protocol = Protocol.objects.create(name=assay.name)
            assays.save_assay(assay)
        self.experiment, self.batch = Experiment(assay=self.assay), self.first.batches.get()
        self.run = Run(flask="A", batch=self.batch, times_h=[20], volumes_ml=[50])
        bench.save_experiment(self.experiment, [Run(flask="R", times_h=[20], volumes_ml=[100]), self.run])
        self.result = Result(assay=self.assay, compound=self.first, value=1)
        results.save_reported(self.result)
        self.lines = grid.lines(self.experiment)

    def smiles(self, kind):
        return f"[{self.number + 11}CH3]{'C' * kind}O"

    def register(self, kind):
        return Compound.objects.get(id=registration.register(structure=self.smiles(kind)).compound_id)

    def request(self, method, address, body):
        answer = getattr(APIClient(headers={"Authorization": f"Token {self.token}"}), method)(
            f"/api/v1/{address}", body, format="json"
        )
        assert answer.status_code < 300 or "signed off" in answer.text or "was merged" in answer.text, answer.text
        return answer.status_code < 300

    def patch(self, name, row, **changes):
        stored = self.request("patch", f"{name}/{row.id}/", changes)
        return stored and (lambda: type(row).objects.filter(id=row.id, **changes).exists())

    def load(self, kind, text, **options):
        with jobs.kept_local():
            job = imports.start(
                imports.upload(kind=kind, file=ContentFile(text.encode(), name="x.csv"), options=options)
            )
        jobs.run(job.id)
        job.refresh_from_db()
        assert job.state == "done", job.message
        return job.result.loaded

    def write_ph(self):
        return self.patch("runs", self.run, ph_after=10)

    def write_volume(self):
        return self.patch("runs", self.run, volumes_ml=[40.0])

    def write_notes(self):
        return self.patch("experiments", self.experiment, notes="Seen")

    def write_value(self):
        return self.patch("results", self.result, value=2)

    def write_source(self):
        return self.patch("results", self.result, source="Simulated")

    def write_move(self):
        return self.patch("results", self.result, assay=self.other.id)

    def write_lot(self):
        return self.patch("batches", self.batch, lot="7")

    def write_protocol(self):
        return self.patch("protocols", self.assay.protocol, replicates=2)

    def write_name(self):
        stored = self.request("patch", f"compounds/{self.first.id}/", {"name": f"N{self.number}"})
        return stored and (lambda: Compound.objects.filter(synonyms__name=f"N{self.number}", merged_into=None).exists())

    def write_grid(self):
        reference, flask = self.lines
        typed = [reference, grid.Line(flask.cells | {"operator": "R"}, flask.run_id, flask.shown)]
        with editing.locked(self.experiment, []) as fresh:
            grid.save(fresh, [*typed, grid.Line({"flask": "N", "compound": self.smiles(3)})])
        return lambda: (
            Run.objects.get(id=self.run.id).operator == "R" and self.experiment.runs.filter(flask="N").exists()
        )

    def write_results(self):
        rows = [{"assay": assay.id, "compound": self.first.id, "value": 3} for assay in (self.other, self.assay)]
        self.request("post", "results/", rows)
        return lambda: Result.objects.filter(assay__in=[self.assay, self.other], value=3).count() == 2

    def write_result(self):
        self.request("post", "results/", {"assay": self.assay.id, "compound": self.first.id, "value": 4})
        return lambda: self.assay.results.filter(value=4).exists()

    def write_imported_results(self):
        rows = [
            f"{assay},{smiles},5"
            for assay in (self.other, self.assay)
            for smiles in (self.first.smiles, self.smiles(4))
        ]
        self.load("results", "\n".join(["assay,smiles,ie", *rows]))
        return lambda: Result.objects.filter(assay__in=[self.assay, self.other], value=5).count() == 4

    def write_imported_runs(self):
        text = f"experiment,flask,smiles,volume\n{self.experiment},I,{self.smiles(5)},30"
        return self.load("runs", text, assay=self.assay.name) and (
            lambda: self.experiment.runs.filter(flask="I").exists()
        )

    def write_imported_compounds(self):
        self.load("compounds", f"smiles,name\n{self.first.smiles},I{self.number}\n{self.smiles(6)},")
        return lambda: Compound.objects.filter(synonyms__name=f"I{self.number}", merged_into=None).exists()

    def write_compound(self):
        """The same that the import of results brings."""
        self.request("post", "compounds/", {"smiles": self.smiles(4), "name": f"C{self.number}"})
        return lambda: Compound.objects.filter(synonyms__name=f"C{self.number}").count() == 1

    def write_sign_off(self):
        bench.sign_off(experiment=self.experiment)
        return lambda: Experiment.objects.get(id=self.experiment.id).signed_off_at

    def write_merge(self):
        merging.merge(compound=Compound.objects.get(id=self.first.id), into=Compound.objects.get(id=self.second.id))
        return lambda: not Result.objects.filter(compound=self.first).exists()

    def write_correction(self):
        curation.correct_structure(compound=Compound.objects.get(id=self.second.id), structure=self.smiles(7))
        return lambda: Compound.objects.get(id=self.second.id).smiles.count("C") == 8

    def write_dataset(self):
        freezing.freeze(assay=self.assay)
        return lambda: self.assay.datasets.exists()

    def is_consistent(self):
        """The average is that of the flask as it ended up."""
        volume = Run.objects.get(id=self.run.id).volumes_ml[0]
        return self.assay.results.get(origin="measured", compound__batches=self.batch).value == 100 - volume


WRITERS = [name for name in vars(Bench) if name.startswith("write_")]


def dawdling(execute, sql, *arguments):
    """Holds each lock for a moment, so that the other writer runs into it."""
    answer = execute(sql, *arguments)
    if "_lock" in sql or "FOR NO KEY UPDATE" in sql:
        time.sleep(0.004)
    return answer


@pytest.mark.django_db(transaction=True)
def test_no_pair_of_writers_deadlocks_or_loses_an_update(admin_user):
    token, refused = tokens.issue(user=admin_user), 0

    def run(write, start):
        try:
            connection.ensure_connection()
            start.wait()
            with connection.execute_wrapper(dawdling):
                return write()
        except Refusal as refusal:
            assert "signed off" in str(refusal) or "was merged" in str(refusal)
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        for pair in combinations(WRITERS, 2):
            lab, start = Bench(token), Barrier(2)
            checks = [future.result() for future in [pool.submit(run, getattr(lab, name), start) for name in pair]]
            assert all(check() for check in checks if check) and lab.is_consistent(), pair
            assert all(checks) or {"write_sign_off", "write_merge"} & set(pair), pair
            refused += not all(checks)
    assert refused < len(WRITERS)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("names_its_assay", [False, True])
def test_others_register_and_edit_while_results_are_being_imported(admin_user, monkeypatch, names_its_assay):
    lab, written, may_end = Bench(tokens.issue(user=admin_user)), Event(), Event()

    def finish_late(importer):
        written.set()
        assert may_end.wait(60)
        return []

    def apart(write, *arguments, **options):
        try:
            return write(*arguments, **options)
        finally:
            connection.close()

    monkeypatch.setattr(ResultImporter, "finish", finish_late)
    with ThreadPoolExecutor(2) as pool:
        text = f"assay,smiles,ie\n{lab.assay},{lab.smiles(3)},5\n{lab.assay},{lab.smiles(4)},6"
        loading = pool.submit(apart, lab.load, "results", text, assay="" if names_its_assay else lab.assay.name)
        assert written.wait(30)
        assert pool.submit(apart, lab.register, 5).result(30)
        assert pool.submit(apart, lab.write_name).result(30)
        same = pool.submit(apart, lab.register, 3)
        assert not wait([same], 0.3).done
        may_end.set()
    assert loading.result() and same.result() == lab.assay.results.get(value=5).compound
