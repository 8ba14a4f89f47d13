"""Searches the registry. The admin, REST and the command all come here with a `SearchForm`."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from math import inf
from operator import attrgetter
from typing import Any

from django import forms
from django.contrib.postgres.search import TrigramSimilarity, TrigramWordSimilarity
from django.db import OperationalError, transaction
from django.db.models import Exists, Max, Min, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.functions import Lower
from psycopg.errors import QueryCanceled

from core.errors import Refusal
from core.forms import cleaned
from registry import cartridge
from registry.chemistry import queries, structures, substances
from registry.models import Batch, Catalogue, CatalogueEntry, Compound, Structure, Synonym
from registry.services import lookup

ALL = 2**31
TIME_LIMIT_S = 15
MOST_NAME_HITS = 5000
MOST_NEIGHBOURS = 10_000
USUAL_NEIGHBOURS = 50
SIMILARITY_SAMPLE = 20_000
SORTED_HITS = 200
MOST_TWINS = 50

MODES = {
    "any": "Name, id, CAS, InChIKey or SMILES",
    "substructure": "Substructure",
    "smarts": "SMARTS",
    "similar": "Similar",
    "exact": "Exact structure",
}


class SearchForm(forms.Form):
    """Higher apps add their filters with `add_filter`."""

    q = forms.CharField(label="Query", required=False, strip=False, max_length=200_000)
    mode = forms.ChoiceField(choices=MODES.items(), required=False)
    min_similarity = forms.FloatField(label="Similarity from", min_value=0, max_value=1, required=False)


Condition = Callable[[dict[str, Any]], Q | Exists]
_CONDITIONS: dict[str, Condition] = {}


def add_filter(name: str, field: forms.Field, condition: Condition) -> None:
    """`condition` gets all of the form's values, and is applied to compounds when this one is filled."""
    field.required = False
    SearchForm.base_fields[name] = field
    _CONDITIONS[name] = condition


def refuse_empty_range(given: dict[str, Any], low: str, high: str) -> None:
    if None not in (given[low], given[high]) and given[low] > given[high]:
        raise Refusal(f"Nothing can be from {given[low]:g} to {given[high]:g}: swap the two.")


for _name, _field, _condition in (
    ("min_weight", forms.FloatField(label="Weight from"), lambda given: Q(weight__gte=given["min_weight"])),
    ("max_weight", forms.FloatField(label="Weight to"), lambda given: Q(weight__lte=given["max_weight"])),
    (
        "with_elements",
        forms.CharField(label="With elements", help_text="All of these, such as 'N S'."),
        lambda given: Q(elements__contains=structures.read_elements(given["with_elements"])),
    ),
    (
        "only_elements",
        forms.CharField(label="Only elements", help_text="None but these and hydrogen, such as 'C N O'."),
        lambda given: Q(elements__contained_by=["H", *structures.read_elements(given["only_elements"])]),
    ),
    (
        "catalogue",
        forms.ModelChoiceField(Catalogue.objects.all(), empty_label="Any"),
        lambda given: Exists(CatalogueEntry.objects.filter(compound=OuterRef("id"), catalogue=given["catalogue"])),
    ),
):
    add_filter(_name, _field, _condition)


@dataclass(frozen=True)
class Hit:
    compound: Compound
    similarity: float | None = None
    # Higher comes first.
    rank: float = field(default=0, compare=False)


class Search:
    def __init__(self, given: Any) -> None:
        values = cleaned(SearchForm(given))
        self.query: str = values["q"]
        self.mode: str = (values["mode"] or "any") if self.query.strip() else ""
        refuse_empty_range(values, "min_weight", "max_weight")
        self.least_similarity: float | None = values["min_similarity"]
        if self.least_similarity is not None and self.mode != "similar":
            raise Refusal("A least similarity goes with a search in the mode 'similar'.")
        used = dict.fromkeys(make for name, make in _CONDITIONS.items() if values[name] not in (None, ""))
        self.conditions = [make(values) for make in used]
        self.compounds = lookup.living().filter(*self.conditions)

    def page(self, offset: int, limit: int, ordering: tuple[str, ...] = ("id",)) -> list[Hit]:
        """`ordering` applies when there is no query; hits have an order of their own."""
        with time_limit():
            if not self.mode:
                return [Hit(compound) for compound in self.compounds.order_by(*ordering)[offset : offset + limit]]
            return self._hits(list(self._first(offset + limit).items())[offset:])

    def following(self, after: tuple[int, float] | None, offset: int, limit: int) -> list[Hit]:
        """The hits behind the one with this id and rank. They come by rank and id, an order that no write upsets."""
        last_id, last_rank = after or (0, inf)
        count = offset + limit
        with time_limit():
            if not self.mode:
                return [
                    Hit(compound) for compound in self.compounds.filter(id__gt=last_id).order_by("id")[offset:count]
                ]
            if self.mode == "similar":
                ranked = self._nearest(count, Q(score__lt=last_rank) | Q(score=last_rank, pk__gt=last_id))
            elif self.mode in ("substructure", "smarts"):
                ranked = [
                    (found, 0) for found in self._containing_after(patterns(self.query, self.mode), last_id, count)
                ]
            else:
                ranked = [hit for hit in self._first(ALL).items() if (-hit[1], hit[0]) > (-last_rank, last_id)]
            return self._hits(ranked[offset:count])

    def _hits(self, ranked: list[tuple[int, float]]) -> list[Hit]:
        compounds = Compound.objects.in_bulk([compound_id for compound_id, _ in ranked])
        return [Hit(compounds[found], rank if self.mode == "similar" else None, rank) for found, rank in ranked]

    def everything(self) -> QuerySet[Compound]:
        if not self.mode:
            return self.compounds
        with time_limit():
            ids = list(self._first(ALL))
        return Compound.objects.filter(id__in=RawSQL("SELECT unnest(%s::bigint[])", [ids]))

    def most_similar(self) -> dict[int, float]:
        """Every compound is similar to some degree, so without a least similarity this gives only the best."""
        with time_limit():
            return self._first(USUAL_NEIGHBOURS if self.least_similarity is None else ALL)

    def _first(self, count: int) -> dict[int, float]:
        if self.mode == "similar":
            return dict(self._nearest(min(count, MOST_NEIGHBOURS)))
        if self.mode in ("substructure", "smarts"):
            return dict.fromkeys(self._containing(patterns(self.query, self.mode), count), 0)
        ranked = dict.fromkeys(lookup.by_structure(self.query), 0.0) if self.mode == "exact" else _named(self.query)
        allowed = set(self.compounds.filter(id__in=ranked).values_list("id", flat=True))
        return {found: ranked[found] for found in sorted(allowed, key=lambda one: (-ranked[one], one))[:count]}

    def _structures(self) -> QuerySet[Structure]:
        everything = Structure.objects.all()
        return everything.filter(compound__in=self.compounds) if self.conditions else everything

    def _containing(self, smarts: list[str], count: int) -> list[int]:
        """Few hits come in the order of registration. Many come as the index yields them, since sorting needs all.

        A cursor and no LIMIT, so that every page gets the same plan, and with it the same order.
        """
        first, *others = (self._structures().filter(mol__matches=one).values_list("pk", flat=True) for one in smarts)
        cartridge.set_for_transaction({"enable_seqscan": "off", "enable_bitmapscan": "off"})
        wanted = max(count, SORTED_HITS + 1)
        found: dict[int, None] = {}
        hits: Any = first.union(*others, all=True).iterator(min(wanted, 10**7))
        with closing(hits):
            for compound_id in hits:
                found[compound_id] = None
                if len(found) == wanted:
                    break
        return (sorted(found) if len(found) <= SORTED_HITS else list(found))[:count]

    def _containing_after(self, smarts: list[str], last_id: int, count: int) -> list[int]:
        """In the order of ids. The stretches grow, so that a common pattern is not matched against everything."""
        matching = (
            self._structures().filter(Q(*(("mol__matches", one) for one in smarts), _connector=Q.OR)).order_by("pk")
        )
        end = Structure.objects.aggregate(end=Max("pk", default=0))["end"]
        found: list[int] = []
        stretch = 10 * count
        while len(found) < count and last_id < end:
            inside = matching.filter(pk__gt=last_id, pk__lte=last_id + stretch)
            found += inside.values_list("pk", flat=True)[: count - len(found)]
            last_id, stretch = last_id + stretch, 8 * stretch
        return found

    def _nearest(self, count: int, *conditions: Q) -> list[tuple[int, float]]:
        """Exact, in one pass of the index: a sample's worst good score is a threshold that no true hit misses.

        The index's own nearest-neighbour order misses about half of the true top ten.
        """
        bits = substances.analyse(self.query).parent.fingerprint
        scored = self._structures().annotate(score=cartridge.Tanimoto("fingerprint", bits)).order_by("-score", "pk")
        best = scored.filter(*conditions, score__gte=self.least_similarity or 0).values_list("pk", "score")
        ids = Structure.objects.aggregate(first=Min("pk", default=0), last=Max("pk", default=0))
        if ids["last"] - ids["first"] > 2 * SIMILARITY_SAMPLE:
            sample = list(best.filter(pk__lt=ids["first"] + SIMILARITY_SAMPLE)[:count])
            if len(sample) == count:
                threshold = max(sample[-1][1] - 1e-6, 0)
                cartridge.set_for_transaction({"rdkit.tanimoto_threshold": threshold, "enable_seqscan": "off"})
                best = best.filter(fingerprint__similar=bits)
        return list(best[:count])


def patterns(query: str, mode: str) -> list[str]:
    return {"substructure": queries.from_structure, "smarts": queries.from_smarts}.get(mode, lambda _: [])(query)


def _named(query: str) -> dict[int, float]:
    """Ranks exact matches first, then names that contain the text; failing both, names spelt nearly like it."""
    text = query.strip()
    if (ids := lookup.by_identifier(text)) is not None:
        return dict.fromkeys(ids or _through_the_dictionary(text), 0)
    listed = Batch.objects.filter(supplier_code=text).values_list("compound_id", flat=True)[:MOST_NAME_HITS]
    # A likeness is 2 at most.
    ranks: dict[int, float] = dict.fromkeys(listed, 4) | dict.fromkeys(lookup.by_name(text), 5)
    with suppress(Refusal):
        if drawn := lookup.by_structure(query):
            return dict.fromkeys(drawn, 3) | ranks
    likeness = TrigramWordSimilarity(text, "name") + TrigramSimilarity("name", text)
    names = Synonym.objects.alias(lower=Lower("name")).annotate(likeness=likeness).order_by("-likeness", "id")
    # Low enough for two swapped letters in a word of seven.
    cartridge.set_for_transaction({"pg_trgm.word_similarity_threshold": 0.35})
    for condition in (Q(lower__contains=text.lower()), Q(lower__trigram_word_similar=text.lower())):
        for compound_id, rank in names.filter(condition).values_list("compound_id", "likeness")[:MOST_NAME_HITS]:
            ranks.setdefault(compound_id, rank)
        if ranks or (ranks := dict.fromkeys(_through_the_dictionary(text), 3)):
            break
    return ranks


def _through_the_dictionary(text: str) -> list[int]:
    with suppress(Refusal):
        return lookup.by_structure(entry.smiles) if (entry := lookup.in_dictionary(text)) else []
    return []


@contextmanager
def time_limit() -> Iterator[None]:
    try:
        with transaction.atomic():
            cartridge.set_for_transaction({"statement_timeout": round(TIME_LIMIT_S * 1000)})
            yield
            # Undoes the settings even inside a caller's transaction.
            transaction.set_rollback(True)
    except OperationalError as error:
        if isinstance(error.__cause__, QueryCanceled):
            raise Refusal(f"The search was stopped after {TIME_LIMIT_S} s: make the query more specific.") from error
        raise


def twins(compound: Compound) -> list[Compound]:
    """The other compounds with the same atoms and bonds."""
    return twins_of([compound])[0]


def twins_of(compounds: Sequence[Compound]) -> list[list[Compound]]:
    skeletons: dict[str, list[Compound]] = {compound.skeleton: [] for compound in compounds}
    alike = Q(*(("inchikey__startswith", skeleton) for skeleton in skeletons if skeleton), _connector=Q.OR)
    for found in lookup.living().filter(alike) if alike else ():
        skeletons[found.skeleton].append(found)
    return [
        sorted((one for one in skeletons[compound.skeleton] if one != compound), key=attrgetter("id"))[:MOST_TWINS]
        for compound in compounds
    ]


def relatives(compound: Compound, neighbours: int = 6) -> list[tuple[Compound, str]]:
    """Stereoisomers and isotopic forms, then the most similar other compounds, each with how it is related."""
    if not compound.smiles:
        return []
    related = {twin.id: (twin, "Same skeleton: stereo, isotopes or charge differ") for twin in twins(compound)}
    for hit in Search({"q": compound.smiles, "mode": "similar"}).page(0, neighbours + len(related) + 1):
        if hit.compound != compound and (hit.similarity or 0) >= 0.4:
            related.setdefault(hit.compound.id, (hit.compound, f"Similarity {hit.similarity:.2f}"))
    return list(related.values())


def of_compounds(text: str) -> Q:
    """For rows whose `compound` the search box would find."""
    return Q(compound__in=Search({"q": text}).everything()) if text.strip() else Q()


def of_batches(text: str) -> Q:
    """By the compound, or by what stands on the bottle."""
    text = text.strip()
    lot = re.sub(r"(?i)^lot[\s.:#]+", "", text)
    on_label = Q(lot__iexact=lot) | Q(supplier__icontains=text) | Q(supplier_code__iexact=text)
    with time_limit():
        found = list(Batch.objects.filter(on_label).values_list("id", flat=True)[:1]) if text else []
    # A lot is no misspelt name, so its batches are not drowned in those.
    return on_label | Q(compound__in=lookup.by_name(text)) if found else of_compounds(text)
