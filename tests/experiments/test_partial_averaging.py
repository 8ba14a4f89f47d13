"""After a change to one experiment only some results are averaged again. The volumes are simulated."""

from random import Random

from experiments.models import Assay, Experiment, Result, Run, RunComponent
from experiments.services import assays, averages, bench


def test_results_after_any_change_are_those_of_averaging_everything(register, api):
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

    def stored():
        return list(Result.objects.order_by("id").values())

    for day in range(7):
        runs = [flask(f"F{at}", count) for at, count in enumerate((0, 0, 1, 1, 2))]
        bench.save_experiment(Experiment(assay=assay, name=f"Day {day}"), runs)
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
        in_part = stored()
        averages.refresh(assay)
        assert in_part == stored(), step
