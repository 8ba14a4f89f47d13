"""After a change to one experiment only some results are averaged again. The volumes are simulated."""

from random import Random

import pytest

from experiments.models import Assay, Experiment, Result, Run, RunComponent
from experiments.services import assays, averages, bench
from registry.models import Batch


@pytest.fixture
def assay(register):
    random, assay = Random(0), Assay(name="Simulated")
    assays.save_assay(assay)
    batches = [register(f"{'C' * length}O").batches.get() for length in range(1, 9)]

    def flask(label, count):
        held = random.sample(batches, count)
        run = Run(flask=label, times_h=[20], volumes_ml=[random.uniform(98, 102)])
        if held:
            run.batch, run.concentration_M = held[0], 0.05
            run.further = [RunComponent(batch=one, concentration_M=0.05) for one in held[1:]]
        return run

    for day in range(7):
        runs = [flask(f"F{at}", count) for at, count in enumerate((0, 0, 1, 1, 2))]
        bench.save_experiment(Experiment(assay=assay, name=f"Day {day}"), runs)
    return assay


def assert_as_if_all_were_averaged(assay):
    in_part = list(Result.objects.order_by("id").values())
    averages.refresh(assay)
    assert in_part == list(Result.objects.order_by("id").values())


def test_results_after_any_change_are_those_of_averaging_everything(assay, api):
    random, batches = Random(0), list(Batch.objects.order_by("id"))
    for step in range(40):
        run = random.choice(Run.objects.order_by("id"))
        change = random.choice([{"volumes_ml": [random.choice([20, 100, 300])]}, {"excluded_because": "A leak"}])
        if step % 4 == 0 and run.batch:
            api.patch(f"/api/v1/runs/{run.id}/", {"excluded_because": "A slip"}, format="json")
            assert api.delete(f"/api/v1/runs/{run.id}/").status_code == 204
        elif step % 4 == 1 and run.batch and not run.further:
            run.batch = random.choice(batches)
            bench.save_run(run)
        else:
            assert api.patch(f"/api/v1/runs/{run.id}/", change, format="json").status_code == 200
        assert_as_if_all_were_averaged(assay)


def test_so_are_those_after_signing_off_reopening_and_deleting(assay):
    bench.save_run(Run(experiment=assay.experiments.first(), flask="Drifting", times_h=[20], volumes_ml=[300]))
    experiments = list(assay.experiments.order_by("id"))
    for experiment in experiments:
        bench.sign_off(experiment=experiment)
        assert_as_if_all_were_averaged(assay)
    assert set(Result.objects.values_list("signed_off", flat=True)) == {True}
    for experiment in experiments:
        bench.reopen(experiment=experiment, reason="A slip")
        assert_as_if_all_were_averaged(assay)
        bench.delete_experiment(experiment)
        assert_as_if_all_were_averaged(assay)
    assert not Result.objects.exists()
