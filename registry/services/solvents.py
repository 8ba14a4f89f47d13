"""Finds solvents by any of their names, and keeps those names unambiguous."""

from typing import Any

from django.db import transaction

from core import locks
from core.errors import Refusal
from core.tables.columns import plain
from registry.chemistry import solvents
from registry.chemistry.solvents import SCALES, Directory
from registry.models import Solvent

LONGEST_NAME = 200


def add_standard(model: Any = Solvent) -> None:
    """Fills a new database. The migration passes its own version of the model."""
    rows = [
        model(
            name=liquid.name,
            synonyms=synonyms,
            weight=liquid.weight,
            density=liquid.density,
            **dict(zip(SCALES, liquid.scales, strict=True)),
        )
        for liquid, synonyms in solvents.standard().items()
    ]
    model.objects.bulk_create(rows, ignore_conflicts=True)


def directory() -> Directory:
    return Directory({plain(name): one.liquid for one in Solvent.objects.all() for name in (one.name, *one.synonyms)})


@transaction.atomic
def save_solvent(solvent: Solvent) -> None:
    locks.registration()
    if solvent.name != solvents.WATER:
        _spare_water(solvent)
    others = Solvent.objects.exclude(id=solvent.id)
    taken = {plain(name): other for other in others for name in (other.name, *other.synonyms)}
    own: dict[str, str] = {}
    for name in (solvent.name, *solvent.synonyms):
        if len(name) > LONGEST_NAME or not any(map(str.isalpha, name)):
            raise Refusal(f"A solvent's name needs a letter, and has {LONGEST_NAME} characters at most.")
        if plain(name) in taken:
            raise Refusal(f"'{name}' is already a name of {taken[plain(name)]}.")
        own.setdefault(plain(name), name)
    solvent.synonyms = list(own.values())[1:]
    solvent.save()


@transaction.atomic
def add_synonym(*, name: str, synonym: str) -> Solvent:
    locks.registration()
    solvent = Solvent.objects.get(name=directory().named(name).name)
    solvent.synonyms.append(synonym.strip())
    save_solvent(solvent)
    return solvent


def delete_solvent(solvent: Solvent) -> None:
    _spare_water(solvent)
    solvent.delete()


def _spare_water(solvent: Solvent) -> None:
    if Solvent.objects.filter(id=solvent.id, name=solvents.WATER).exists():
        raise Refusal("Every mixture is with water, so it stays, under this name.")
