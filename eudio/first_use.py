"""What a new installation gets: tables, an administrator and examples."""

import secrets
from importlib import resources

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import transaction

from core import imports
from eudio import roles, schema, upgrading
from eudio.backups import rotation
from experiments.services import study
from modelling.services.training import fitting
from registry.models import Compound

ADMINISTRATOR = "admin"


def prepare_database() -> None:
    with schema.changing() as due:
        # A first start that was killed may have made every table, but no permissions yet.
        if due or not User.objects.exists():
            schema.migrate()
        if not User.objects.exists():
            User.objects.create_superuser(ADMINISTRATOR)
        rotation.schedule()
        roles.synchronise()
        upgrading.finish()


@transaction.atomic
def welcome(*, examples: bool) -> str | None:
    """The password marks the first start, so it is stored only together with the examples."""
    password = issue_password()
    if password and examples:
        add_examples()
    return password


@transaction.atomic
def issue_password() -> str | None:
    """Gives the administrator a password if there is none yet. It cannot be read back later."""
    # Locked, since sites on several machines may start at once.
    user = User.objects.select_for_update(no_key=True).filter(username=ADMINISTRATOR).first()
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
    fitting.request_training(assay=assay)
    records = (resources.files("rdkit") / "Data/NCI/first_5K.smi").read_bytes()
    file = ContentFile(b"smiles\tcatalogue number\n" + records, name="nci-5k.tsv")
    imports.start(imports.upload(kind="compounds", file=file, options={"catalogue": "NCI 5K"}))
