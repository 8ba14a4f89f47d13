"""Wrote the other files of this folder: a lab with a row in every table, and that lab's answers. Its data is simulated.

It runs only with the code of commit 26645c8: `PYTHONPATH=CHECKOUT EUDIO_HOME=NEW-FOLDER python make_lab.py`.
"""

import io
import os
import tempfile
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "eudio.settings"
django.setup()

HERE = Path(__file__).parent
SCRATCH = Path(tempfile.mkdtemp())
KNOWN = {
    "Acetic acid": "CC(=O)O",
    "Glycine": "NCC(=O)O",
    "Salicylic acid": "OC(=O)c1ccccc1O",
    "Benzoic acid": "OC(=O)c1ccccc1",
    "Oxalic acid": "OC(=O)C(=O)O",
    "Ethanolamine": "NCCO",
    "Urea": "NC(N)=O",
    "Phenol": "Oc1ccccc1",
    "Imidazole": "c1cnc[nH]1",
    "Glycerol": "OCC(O)CO",
    "Sodium propionate": "CCC(=O)[O-].[Na+]",
    "Pyridine": "c1ccncc1",
}
FOR_SALE = ("OCCCO", "CCCN", "CC(O)C(=O)O", "OC(=O)CCCC(=O)O", "Cc1cccnc1", "CCC(N)C(=O)O", "NCCCO", "OCC(=O)O")
RUNS = "experiment,date,flask,compound,volume\n" + "".join(
    f"Day {day},2026-12-0{day},{flask}\n" for day in (1, 2) for flask in ("R,reference,100", "A,Urea,90", "B,Urea,92")
)


def file(text, name="input.csv"):
    (SCRATCH / name).write_text(text)
    return SCRATCH / name


def manage(*arguments):
    from django.core.management import call_command

    printed = io.StringIO()
    call_command(*map(str, arguments), stdout=printed, stderr=io.StringIO())
    return printed.getvalue()


def make_models_small():
    from modelling.learners import recipes

    networks = {"seeds": 1, "folds": 2, "hidden": (4,)}
    sizes = dict.fromkeys(("networks", "searched_networks", "ordinal_networks"), networks)
    sizes |= {name: {"trees": 3} for name in ("blend", "random_forest", "reaction_blend")}
    full_size = recipes.learner
    recipes.learner = lambda name, **parameters: full_size(name, **sizes.get(name, {}) | parameters)


def fill_registry():
    from registry.models import Reaction, Solvent
    from registry.services import curation, lookup, registration, solvents
    from tests.cases.reactions import simulated_rates

    rows = [f"{name},{smiles},{(at * 37) % 120 - 70},Simulated" for at, (name, smiles) in enumerate(KNOWN.items())]
    manage("import_results", file("\n".join(["name,smiles,ie,source", *rows])), "--assay", "Simulated")
    others = [*rows[:9], "Lactic acid,CC(O)C(=O)O,12,Simulated"]
    manage("import_results", file("\n".join(["name,smiles,ie,source", *others])), "--assay", "Simulated twin")
    for_sale = [f"{smiles},{at + 1}" for at, smiles in enumerate([*FOR_SALE, "C("])]
    manage("import_compounds", file("\n".join(["smiles,price", *for_sale])), "--catalogue", "Shelf")
    registration.register(structure="C[C@H](N)C(=O)O |&1:1|", name="DL-Alanine", cas="302-72-7", lot="7")
    # These rules take the two tautomers of each pair for two compounds.
    registration.register(structure="On1ccccc1=S", name="Pyrithione")
    registration.register(structure="[O-][n+]1ccccc1S", name="2-Mercaptopyridine N-oxide")
    registration.register(structure="CCOP(O)OCC", name="Diethyl phosphite")
    registration.register(structure="OCCCCO", name="Glycerin", purity_percent=99)
    curation.merge(compound=lookup.compound("Glycerin"), into=lookup.compound("Glycerol"), structure_was_wrong=True)
    manage("import_descriptors", file("name,size\nGlycine,1"), "--table", "Own")
    registration.register(structure="O", name="Water")
    manage(
        "import_geometry", file("3\n\nO 0 0 0.12\nH 0 0.76 -0.47\nH 0 -0.76 -0.47\n", "w.xyz"), "--compound", "Water"
    )
    manage("import_reactions", file(simulated_rates()), "--assay", "Simulated rates", "--value", "logk")
    Reaction.objects.filter(id=1).update(name="Methyl chloride with hydroxide")
    solvents.add_synonym(name=Solvent.objects.first().name, synonym="The first solvent")


def fill_bench():
    from django.core.files.base import ContentFile

    from experiments.models import Experiment
    from experiments.services import bench

    manage("import_runs", file(RUNS), "--assay", "Simulated bench")
    bench.attach(experiment=Experiment.objects.get(name="Day 1"), file=ContentFile(b"A note.", name="note.txt"))
    manage("sign_off", "Day 1", "--assay", "Simulated bench")


def fill_models():
    compounds = ("--assay", "Simulated")
    manage("select_features", *compounds, "--pool", "2d", "--method", "anova", "--seeds", 1, "--folds", 2)
    for recipe in ("paper", "search", "ordinal"):
        manage("train", *compounds, "--recipe", recipe, "--feature-set", 1)
    for recipe in ("best", "exchem"):
        manage("train", *compounds, "--recipe", recipe, "--promote")
    manage("roll_back", *compounds)
    manage("evaluate", *compounds)
    for recipe in ("tutorial", "best"):
        manage("train", "--assay", "Simulated rates", "--recipe", recipe, "--promote")
    manage("export_landscape", *compounds, "--catalogue", "Shelf")


def fill_blind_tests():
    """The first is scored, on one result at another concentration too. The second is open."""
    from core import jobs
    from experiments.models import Assay, Result
    from experiments.services import results
    from modelling.services import blind_tests, ordering, sealing
    from registry.services import lookup

    assay, compounds = Assay.objects.get(name="Simulated"), list(map(lookup.compound, FOR_SALE))
    jobs.run(sealing.request_by_hand(assay=assay, compounds=compounds[:3]).id)
    guesses = [(compound, sealing.Guess(5, 0, 9)) for compound in compounds[:3]]
    sealing.seal_guesses(test=assay.blind_tests.get(), predictor="Mine", guesses=guesses)
    for compound, molar in zip(compounds[:3], (0.0005, 0.05, 0.05), strict=True):
        results.save_reported(Result(assay=assay, compound=compound, concentration_M=molar, value=10))
    manage("select_candidates", "--assay", "Simulated", "--catalogue", "Shelf", "--count", 2, "--seed", 1, "--save")
    test = assay.blind_tests.first()
    ordering.set_up_experiments(test=test)
    blind_tests.drop(test=test, compound=test.chosen[0].compound, reason="Not delivered")


def fill_system():
    """With a queued job of each kind that can wait for a worker."""
    from axes import models as axes
    from django.contrib.admin.models import LogEntry
    from django.contrib.auth.models import Group, Permission, User
    from django.core.files.base import ContentFile
    from django.utils import timezone
    from django_celery_beat import models as beat

    from core import imports, tokens
    from core.models import Job, Parcel
    from experiments.models import Assay
    from modelling.services import candidates, landscapes, promotion, sealing, selection, training, validating
    from registry.models import Catalogue
    from registry.services import curation, lookup

    user = User.objects.create_user("technician")
    user.groups.add(Group.objects.get(name="Technician"))
    user.user_permissions.add(Permission.objects.get(codename="add_blindtest"))
    tokens.issue(user=user, name="Laptop")
    LogEntry.objects.log_actions(user.id, Catalogue.objects.all(), 2, "Changed the name.")
    attempt = axes.AccessAttempt.objects.create(username="technician", failures_since_start=1)
    axes.AccessAttemptExpiration.objects.create(access_attempt=attempt, expires_at=timezone.now())
    axes.AccessLog.objects.create(username="technician")
    axes.AccessFailureLog.objects.create(username="technician")
    beat.IntervalSchedule.objects.create(every=1, period="days")
    beat.ClockedSchedule.objects.create(clocked_time=timezone.now())
    beat.SolarSchedule.objects.create(event="sunrise", latitude=0, longitude=0)

    assay, catalogue = Assay.objects.get(name="Simulated"), Catalogue.objects.get()
    model = promotion.current_model(assay)
    imports.start(imports.upload(kind="compounds", file=ContentFile(b"smiles\nCCCCCO", name="late.csv"), options={}))
    curation.request_new_keys()
    selection.request_selection(dataset=model.dataset, pool="2d", method="anova", seeds=1, folds=2)
    validating.request_evaluation(dataset=model.dataset)
    training.request_rebuild(model=model)
    landscapes.request_landscape(assay=assay)
    sealing.request_rival(test=assay.blind_tests.first(), version=5)
    sealing.request_by_hand(assay=assay, compounds=[lookup.compound("DL-Alanine")])
    candidates.request_blind_test(assay=assay, catalogue=catalogue, count=1, reserve=0, seed=1)
    training.request_training(assay=assay, dataset=model.dataset)
    Parcel.objects.create(job=Job.objects.first(), content=b"arrays")


def write_answers():
    from tests.cases.reactions import SN2

    (HERE / "compounds.csv").write_text("smiles\nOC(=O)CCC(=O)O\nNCCN\n")
    (HERE / "reactions.csv").write_text(f"reaction,solvent,temperature_K\n{SN2},methanol,298\n{SN2},acetone,310\n")
    for assay, asked, versions in (("Simulated", "compounds", 5), ("Simulated rates", "reactions", 2)):
        for version in range(1, versions + 1):
            answer = manage("predict", HERE / f"{asked}.csv", "--assay", assay, "--model", version)
            (HERE / f"predicted_{asked}_v{version}.csv").write_text(answer)
    (HERE / "exported_bench.csv").write_text(manage("export_results", "--assay", "Simulated bench"))


def main():
    from django.conf import settings
    from django.db import connections

    from core import jobs
    from eudio import first_use, postgres

    with postgres.running(settings.HOME), jobs.kept_local():
        first_use.prepare_database()
        make_models_small()
        for step in (fill_registry, fill_bench, fill_models, fill_blind_tests, fill_system, write_answers):
            step()
        (HERE / "lab.sql.gz").unlink(missing_ok=True)
        manage("backup", HERE / "lab.sql.gz")
        connections.close_all()


if __name__ == "__main__":
    main()
