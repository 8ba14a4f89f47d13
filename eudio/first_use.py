"""What a new installation gets: tables, an administrator and examples."""

import secrets
from importlib import resources

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from core import imports, locks
from experiments.services import study
from modelling.services import training
from registry.models import Compound

ADMINISTRATOR = "admin"


def prepare_database() -> None:
    with locks.held(locks.Lock.MIGRATION):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        if not User.objects.exists():
            User.objects.create_superuser(ADMINISTRATOR)


def issue_password() -> str | None:
    """Gives the administrator a password if there is none yet. It cannot be read back later."""
    user = User.objects.filter(username=ADMINISTRATOR).first()
    if user is None or user.has_usable_password():
        return None
    password = secrets.token_urlsafe(12)
    user.set_password(password)
    user.save()
    return password


def add_examples() -> None:
    """Loads the ZE41 study, and queues the starter catalogue and a first model. A home with data is left alone."""
    if Compound.objects.exists():
        return
    assay = study.load_study("ze41")
    training.request_training(assay=assay)
    records = (resources.files("rdkit") / "Data/NCI/first_5K.smi").read_bytes()
    file = ContentFile(b"smiles\tcatalogue number\n" + records, name="nci-5k.tsv")
    imports.start(imports.upload(kind="compounds", file=file, options={"catalogue": "NCI 5K"}))
