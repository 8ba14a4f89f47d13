"""Searches reactions through the cartridge."""

from collections.abc import Iterator, Mapping
from typing import Any

from django import forms
from django.db.models import FloatField, Q, QuerySet, Value

from core.errors import Refusal
from core.forms import cleaned
from registry import cartridge
from registry.chemistry.reactions import queries
from registry.models import Reaction
from registry.services import reactions, search

MODES = {
    "any": "Id, name or structure",
    "substructure": "Substructure",
    "smarts": "SMARTS",
    "similar": "Similar",
    "exact": "Same transformation",
}
HEADER = ("code", "name", "reaction", "transformation", "similarity")
ALL = 2**31


class ReactionSearchForm(forms.Form):
    q = forms.CharField(
        required=False,
        label="Query",
        help_text="An id, a name, a structure on either side, or reactants>>products.",
        widget=forms.TextInput({"placeholder": "RX-000012, a name, a structure, or reactants>>products"}),
    )
    mode = forms.ChoiceField(choices=MODES.items(), required=False, help_text=f"One of: {', '.join(MODES)}.")


def page(
    asked: Mapping[str, Any],
    after: tuple[int, float] | None = None,
    offset: int = 0,
    limit: int = ALL,
    among: Any = None,
) -> list[Reaction]:
    """Each hit has `similarity`, if that is the mode. `after` is the id and the similarity of the hit before."""
    given = cleaned(ReactionSearchForm(asked))
    with search.time_limit():
        found: Any = _matching(Reaction.objects.all() if among is None else among, given["q"], given["mode"] or "any")
        if after:
            later = Q(id__gt=after[0]) & (Q(similarity=None) | Q(similarity=after[1]))
            found = found.filter(later | Q(similarity__lt=after[1]))
        return list(found[offset : offset + limit])


def _matching(among: QuerySet[Reaction], text: str, mode: str) -> QuerySet[Reaction]:
    if text and mode == "similar":
        (bits,) = reactions.fingerprints([reactions.drawn(text)])
        return among.annotate(similarity=cartridge.Tanimoto("structure__fingerprint", bits)).order_by(
            "-similarity", "id"
        )
    among = among.annotate(similarity=Value(None, FloatField()))
    if not text:
        return among
    if mode == "exact":
        return among.filter(transformation=reactions.drawn(text).transformation)
    if mode != "any":
        return among.filter(_containing(text, is_smarts=mode == "smarts"))
    if known := reactions.by_code(text):
        return among.filter(id=known.id)
    try:
        return among.filter(Q(name__icontains=text) | _containing(text, is_smarts=False))
    except Refusal:
        if ">>" in text:
            raise
        return among.filter(name__icontains=text)


def _containing(text: str, *, is_smarts: bool) -> Q:
    if ">" not in text.replace("->", ""):
        pattern = queries.pattern(text, is_smarts=is_smarts)
        return Q(structure__reactants__matches=pattern) | Q(structure__products__matches=pattern)
    query = queries.ReactionPattern.read(text, is_smarts=is_smarts)
    wanted = Q(**{f"structure__{side}__matches": pattern for side, pattern in vars(query).items() if pattern})
    if not query.shared_numbers:
        return wanted
    candidates = Reaction.objects.filter(wanted).values_list("id", "smiles")
    return Q(id__in=[reaction_id for reaction_id, smiles in candidates.iterator() if query.maps_onto(smiles)])


def table(hits: list[Any]) -> Iterator[tuple[Any, ...]]:
    """A line for each hit, with the columns of HEADER."""
    return ((hit.code, hit.name, hit.smiles, hit.transformation, hit.similarity) for hit in hits)
