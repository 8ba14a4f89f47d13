"""ExChem: chooses the next compounds to test from a catalogue."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import partial

import numpy as np
from django.db.models import Q, QuerySet
from django.db.models.functions import Left

from core import jobs
from core.errors import Refusal
from core.models import Job
from core.parallel import batched, parallel_map
from core.progress import Progress
from experiments.models import Assay, Run
from modelling.exchem import soap, strategies
from modelling.models import BlindTest, Candidate, SealedPrediction, TrainedModel
from modelling.services import datasets, predicting, promotion, versions
from modelling.services.computing import Store
from modelling.services.predicting import Prediction, Query
from registry.models import Catalogue, Compound

STRATEGIES = {"exchem": "exchem: the paper's random parents and children"}


@dataclass(frozen=True)
class Proposal:
    compound: Compound
    parent: Compound
    similarity: float
    prediction: Prediction


def new_seed() -> int:
    return secrets.randbelow(10**6)


def _ruled_out(model: TrainedModel) -> set[str]:
    """The keys without stereo of all that is tested, on the bench, insoluble or awaiting another blind test."""
    assay = model.assay
    on_bench = Run.objects.filter(Q(experiment__assay=assay) | Q(deviation=Run.Deviation.INSOLUBLE))
    proposed = Candidate.objects.filter(blind_test__assay=assay)
    return {
        *model.dataset.scored_rows.values_list("group", flat=True),
        *assay.results.values_list(Left("compound__inchikey", 14), flat=True),
        *on_bench.exclude(batch=None).values_list(Left("batch__compound__inchikey", 14), flat=True),
        *proposed.values_list(Left("compound__inchikey", 14), flat=True),
    }


def _by_skeleton(compounds: QuerySet[Compound], without: set[str]) -> list[tuple[int, str]]:
    """The id and SMILES of one compound for each skeleton, in an order that database ids do not affect."""
    found: dict[str, tuple[int, str]] = {}
    for key, compound_id, smiles in compounds.order_by("inchikey").values_list("inchikey", "id", "smiles").iterator():
        if key[:14] not in without:
            found.setdefault(key[:14], (compound_id, smiles))
    return list(found.values())


def _with_geometry(compounds: Sequence[tuple[int, str]], ids: list[int], progress: Progress) -> Iterator[str]:
    """The molblocks of the compounds that have a geometry, whose ids are added to `ids` along the way."""
    geometries = Store([soap.GEOMETRY]).read([smiles for _, smiles in compounds], progress)
    for (compound_id, _), found in zip(compounds, geometries, strict=True):
        if not found[soap.GEOMETRY].failure:
            ids.append(compound_id)
            yield bytes(found[soap.GEOMETRY].content).decode()


def propose(
    model: TrainedModel, catalogue: Catalogue, count: int, seed: int, progress: Progress
) -> tuple[list[Proposal], list[str]]:
    """The picks, and notes on what could not be considered."""
    assay, random = model.assay, np.random.default_rng(seed)
    taken, _ = datasets.one_per_compound(assay.results.all(), assay.protocol.concentration_M)
    tested = _by_skeleton(Compound.objects.filter(id__in=taken), set())
    offered = _by_skeleton(Compound.objects.filter(id__in=catalogue.entries.values("compound")), _ruled_out(model))
    parent_ids: list[int] = []
    drawn = [tested[at] for at in strategies.draw_parents(len(tested), random)]
    parents = list(_with_geometry(drawn, parent_ids, progress.part(0, 0.02, "Building the parents' geometries")))
    if not offered or not parents:
        raise Refusal(f"{catalogue} has no untested compounds." if parents else f"{assay} has no tested compounds.")

    ids: list[int] = []
    molblocks = _with_geometry(offered, ids, progress.part(0.02, 0.75, f"Building {len(offered):,} geometries"))
    blocks = []
    for block in parallel_map(partial(soap.similarities, parents), batched(molblocks, 400)):
        blocks.append(block)
        progress.part(0.75, 0.95, "Comparing structures")(sum(map(len, blocks)) / len(offered))
    if not blocks:
        raise Refusal(f"No compound of {catalogue} could be given a geometry.")
    picks = strategies.shuffled_children(np.concatenate(blocks), random)
    compounds = Compound.objects.in_bulk([*parent_ids, *(ids[pick.candidate] for pick in picks)])

    notes = [f"{len(offered) - len(ids):,} compounds have no geometry and were passed over."] * (
        len(ids) < len(offered)
    )
    proposals: list[Proposal] = []
    while picks and (wanted := count - len(proposals)):
        batch, picks = picks[:wanted], picks[wanted:]
        chosen = [compounds[ids[pick.candidate]] for pick in batch]
        predictions = predicting.predict(model, [Query(one.smiles) for one in chosen], progress.part(0.95, 1))
        for pick, compound, prediction in zip(batch, chosen, predictions, strict=True):
            if prediction.prediction is None:
                notes.append(f"{compound} was passed over. {prediction.message}")
            else:
                proposals.append(Proposal(compound, compounds[parent_ids[pick.parent]], pick.similarity, prediction))
    if not proposals:
        raise Refusal(f"{model} can predict none of the candidates. {notes[-1]}")
    if len(proposals) < count:
        notes.append(f"The parents have only {len(proposals)} children between them.")
    return proposals, notes


def request_blind_test(
    *, assay: Assay, catalogue: Catalogue, strategy: str = "exchem", count: int = 20, seed: int | None = None
) -> Job:
    return jobs.enqueue(
        select_candidates,
        title=f"Select candidates for {assay} from {catalogue}",
        model_id=promotion.model_of(assay).id,
        catalogue_id=catalogue.id,
        strategy=strategy,
        count=count,
        seed=new_seed() if seed is None else seed,
    )


@jobs.kind("Select candidates")
def select_candidates(
    progress: Progress, *, model_id: int, catalogue_id: int, strategy: str, count: int, seed: int
) -> jobs.Finish:
    model, catalogue = TrainedModel.objects.get(id=model_id), Catalogue.objects.get(id=catalogue_id)
    proposals, notes = propose(model, catalogue, count, seed, progress)

    def finish() -> jobs.Outcome:
        number = versions.next_number(model.assay.blind_tests.all(), "round")
        if {proposal.compound.inchikey[:14] for proposal in proposals} & _ruled_out(model):
            raise Refusal("A candidate was tested or proposed while this selection ran: run it again.")
        test = BlindTest.objects.create(
            assay=model.assay, round=number, catalogue=catalogue, model=model, strategy=strategy, seed=seed
        )
        for proposal in proposals:
            candidate = test.candidates.create(
                compound=proposal.compound, parent=proposal.parent, similarity=proposal.similarity
            )
            smiles, value, low, high, in_domain = astuple(proposal.prediction)[:5]
            SealedPrediction.objects.create(
                candidate=candidate, structure=smiles, value=value, low=low, high=high, in_domain=in_domain
            )
        return jobs.Outcome("\n".join([f"Sealed the {len(proposals)} predictions of {test}.", *notes]), test)

    return finish
