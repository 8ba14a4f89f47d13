"""Ranks a whole catalogue by a model's predictions."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from django import forms
from django.db.models import F, Q, QuerySet
from django.db.models.fields.json import KeyTransform

from core import bulk, jobs, locks
from core.errors import Refusal
from core.models import Job
from core.parallel import batched
from core.progress import Progress
from core.tables import values
from experiments.models import Assay
from experiments.models.assays import CONCENTRATION
from modelling.kinds.compounds.domain import CompoundQuery
from modelling.models import RankedCompound, Ranking
from modelling.science.acquisition import water
from modelling.services.blind_tests import blindness, proposals, sealing, supply
from modelling.services.discovery.catalogue_columns import CatalogueColumns
from modelling.services.training import predicting, promotion
from registry.chemistry.hazards import Hazards
from registry.chemistry.identifiers import SKELETON
from registry.models import Batch, Catalogue, Compound
from registry.services import completing, prices, safety

# Compounds at a time, which bounds the memory; and the rankings that an assay keeps.
AT_A_TIME, KEPT = 10_000, 10
STORED = (
    *("compound_id", "batch_id", "prediction", "low", "high", "in_domain", "message", "known_results", "tested"),
    *("dissolves", "hazards", "dangerous", "cost", "cells", "numbers"),
)
HEADER = (
    *("compound", "name", "smiles", "prediction", "low", "high", "in_domain", "rank", "message", "known_results"),
    *("tested", "dissolves", "hazards", "cost", "cas", "supplier", "catalogue_number"),
)
SORTED_BY = {name: name for name in ("rank", "prediction", "low", "high", "cost")} | {"name": "compound__name"}


def request_ranking(
    *, assay: Assay, catalogue: Catalogue, model: int | None = None, concentration_M: float | None = None
) -> Job:
    CONCENTRATION.check(concentration_M)
    predictor = sealing.predictor_for(assay, model)
    return jobs.enqueue_once(
        rank_catalogue,
        title=f"Rank {catalogue} for {assay}",
        model_id=predictor.id,
        catalogue_id=catalogue.id,
        concentration_m=concentration_M or assay.usual_concentration_m,
    )


def _numbers(cells: dict[str, str]) -> dict[str, float]:
    found = {}
    for heading, cell in cells.items():
        with suppress(Refusal):
            found[heading] = values.number(prices.without_currency(cell))[0]
    return found


@jobs.kind("rank_catalogue", "Rank a catalogue", jobs.Rights.of("modelling.ranking"))
def rank_catalogue(progress: Progress, *, model_id: int, catalogue_id: int, concentration_m: float) -> jobs.Finish:
    model, catalogue = promotion.all_models().get(id=model_id), Catalogue.objects.filter(id=catalogue_id).first()
    if catalogue is None or not len((offered := CatalogueColumns(catalogue)).ids):
        raise Refusal("The catalogue has been deleted, or has no structures.")
    assay, tested = model.assay, blindness.not_to_propose(model)
    estimating = progress.part(0, 0.3, "Estimating solubilities")
    log_solubility, _, explosive = offered.in_water(proposals.usual_ph(assay), estimating).T.tolist()
    rows, headings = list[tuple[Any, ...]](), dict[str, None]()
    for places in batched(range(len(offered.ids)), AT_A_TIME):
        ids = offered.ids[places].tolist()
        part = progress.part(0.3, 1).part(places[0] / len(offered.ids), (places[-1] + 1) / len(offered.ids))
        completing.add_missing_names(ids)
        queries = [CompoundQuery(offered.structures[at], concentration_m) for at in places]
        batches, stated = supply.choices(ids, catalogue), safety.stated_for(Compound.objects.filter(id__in=ids))
        for at, key, one in zip(places, ids, predicting.predict(model, queries, part), strict=True):
            listed = [batch for batch in batches.get(key, ()) if vars(batch)["listed"]]
            bought = supply.best(listed, concentration_m, assay.protocol)
            cells, known = bought.batch.extra if bought else {}, stated.get(key, Hazards())
            hazards = Hazards(known.codes, known.words, by_structure=explosive[at] > 0)
            headings |= dict.fromkeys(cells)
            rows.append(
                (
                    *(key, bought and bought.batch.id, one.prediction, one.low, one.high, one.in_domain, one.message),
                    *("; ".join(map(str, one.known_results)), offered.inchikeys[at][:SKELETON] in tested),
                    *(bool(log_solubility[at] + water.DOUBT >= np.log10(concentration_m)), str(hazards)),
                    *(bool(hazards.classes), bought and bought.cost, json.dumps(cells), json.dumps(_numbers(cells))),
                )
            )
    rows.sort(key=lambda row: np.inf if row[2] is None else -assay.sign * row[2])

    def finish() -> jobs.Outcome:
        locks.beside_others()
        if Batch.objects.filter(id__in=(wanted := {row[1] for row in rows} - {None})).count() < len(wanted):
            raise Refusal(f"{catalogue} has changed meanwhile: rank it again.")
        ranking = Ranking.objects.create(
            model=model, catalogue=catalogue, concentration_M=concentration_m, headings=list(headings), size=len(rows)
        )
        numbered = ((ranking.id, rank, *row) for rank, row in enumerate(rows, 1))
        bulk.copy_rows(RankedCompound, ", ".join(["ranking_id", "rank", *STORED]), list(numbered))
        Ranking.objects.filter(id__in=Ranking.objects.filter(model__assay=assay).values("id")[KEPT:]).delete()
        return jobs.Outcome(f"Ranked {len(rows):,} compounds.", ranking)

    return finish


class RankingFilters(forms.Form):
    text = forms.CharField(
        label="Search", required=False, max_length=200, help_text="In names and the catalogue's columns."
    )
    at_least = forms.FloatField(label="Prediction from", required=False)
    at_most = forms.FloatField(label="Prediction up to", required=False)
    max_cost = forms.FloatField(label="Cost up to", required=False)
    in_domain = forms.BooleanField(label="Inside the domain", required=False)
    untested = forms.BooleanField(required=False)
    dissolves = forms.BooleanField(label="Likely to dissolve", required=False)
    not_dangerous = forms.BooleanField(label="Not known to be explosive or fatal", required=False)
    sort = forms.CharField(
        required=False, max_length=500, widget=forms.HiddenInput, help_text="A column, with - in front for descending."
    )


def rows_of(ranking: Ranking, *, text: str = "", sort: str = "", **asked: Any) -> QuerySet[RankedCompound]:
    """With the values of `RankingFilters`."""
    lookups = {"at_least": "prediction__gte", "at_most": "prediction__lte", "max_cost": "cost__lte"}
    rows = ranking.rows.filter(
        **{lookup: asked[name] for name, lookup in lookups.items() if asked.get(name) is not None}
    )
    switches = {"in_domain": Q(in_domain=True), "untested": Q(tested=False), "dissolves": Q(dissolves=True)}
    rows = rows.filter(
        *(one for name, one in (switches | {"not_dangerous": Q(dangerous=False)}).items() if asked.get(name))
    )
    if text:
        rows = rows.filter(Q(compound__name__icontains=text) | Q(batch__cas=text) | Q(cells__icontains=text))
    column = sort.removeprefix("-") or "rank"
    if column not in (*SORTED_BY, *ranking.headings):
        raise Refusal(f"There is no column '{column}' to sort by.")
    keys = (
        [F(SORTED_BY[column])] if column in SORTED_BY else [KeyTransform(column, one) for one in ("numbers", "cells")]
    )
    order = (key.desc(nulls_last=True) if sort.startswith("-") else key.asc(nulls_last=True) for key in keys)
    return rows.select_related("compound", "batch").order_by(*order, "rank")


def table(ranking: Ranking, rows: QuerySet[RankedCompound]) -> tuple[Sequence[str], Iterator[tuple[Any, ...]]]:
    """A column of the catalogue that is named like one of Eudio's says whose it is."""
    own = [f"catalogue: {heading}" if heading.lower() in HEADER else heading for heading in ranking.headings]
    lines = (
        (
            *(row.compound.code, row.compound.name, row.compound.smiles, row.prediction, row.low, row.high),
            *(
                row.in_domain,
                row.rank,
                row.message,
                row.known_results,
                row.tested,
                row.dissolves,
                row.hazards,
                row.cost,
            ),
            *((row.batch.cas, row.batch.supplier, row.batch.supplier_code) if row.batch else ("", "", "")),
            *map(row.cells.get, ranking.headings),
        )
        for row in rows.iterator(2000)
    )
    return [*HEADER, *own], lines


def request_blind_test(*, ranking: Ranking, picked: Sequence[RankedCompound], test: Any = None) -> Job:
    """Seals what the ranking shows: its model's predictions at its concentration."""
    model = promotion.all_models().get(id=ranking.model_id)
    compounds = [row.compound for row in picked]
    question: dict[str, Any] = {"version": model.version, "concentration_M": ranking.concentration_M}
    return sealing.request_by_hand(
        assay=model.assay, compounds=compounds, test=test, catalogue=ranking.catalogue, **question
    )
