"""Registers reactions, and finds them by their id."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db import transaction

from core import locks, made
from core.errors import Refusal
from registry import cartridge
from registry.chemistry import identifiers
from registry.chemistry.reactions import condensed, paths, reading
from registry.chemistry.reactions.reading import Drawn
from registry.models import Reaction, ReactionStructure


@dataclass(frozen=True)
class RegisteredReaction:
    reaction: Reaction
    is_new: bool


def register(*, smiles: str, name: str = "") -> RegisteredReaction:
    return register_all([(reading.analyse(smiles), name)])[0]


@transaction.atomic
def register_all(named: Sequence[tuple[Drawn, str]]) -> list[RegisteredReaction]:
    """A reaction that is known keeps its first drawing, and gains the name if it has none."""
    locks.registration()
    known = {one.key.hex: one for one in Reaction.objects.filter(key__in=[drawn.key for drawn, _ in named])}
    new, done = {}, []
    for drawn, name in named:
        if is_new := drawn.key not in known:
            new[drawn] = Reaction(smiles=drawn.smiles, transformation=drawn.transformation, key=drawn.key)
            known[drawn.key] = new[drawn]
        reaction = known[drawn.key]
        if name and not reaction.name:
            reaction.name = name
            if reaction.id:
                reaction.save(update_fields=["name"])
        done.append(RegisteredReaction(reaction, is_new))
    if new:
        made.note(Reaction, [reaction.id for reaction in Reaction.objects.bulk_create(new.values(), 500)])
        searched = [
            ReactionStructure(
                reaction=reaction,
                reactants=cartridge.mol_of(drawn.reactants),
                products=cartridge.mol_of(drawn.products),
                fingerprint=cartridge.fingerprint_of(bits),
            )
            for (drawn, reaction), bits in zip(new.items(), fingerprints(list(new)), strict=True)
        ]
        ReactionStructure.objects.bulk_create(searched, 500)
    return done


def fingerprints(drawn: Sequence[Drawn]) -> list[bytes]:
    return [row.tobytes() for row in np.packbits(paths.fingerprints([condensed.of(one.smiles) for one in drawn]), 1)]


def by_code(text: str) -> Reaction | None:
    """None if the text is no id at all."""
    if not (code := identifiers.REACTION_CODE.fullmatch(text.strip())):
        return None
    if found := Reaction.objects.filter(id=int(code[1])).first():
        return found
    raise Refusal(f"There is no reaction {text.strip()}.")


def drawn(text: str) -> Drawn:
    """From an id, a reaction SMILES or an RXN block."""
    known = by_code(text)
    return reading.analyse(known.smiles if known else text)
