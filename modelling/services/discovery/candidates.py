"""Chooses the next compounds to test from a catalogue."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from itertools import islice
from typing import Any, Self

import numpy as np

from core import jobs
from core.errors import Refusal
from core.models import Job
from core.progress import Progress
from experiments.models import Assay
from modelling.kinds.compounds.domain import CompoundQuery
from modelling.models import Candidate, TrainedModel
from modelling.science import threads
from modelling.science.acquisition import strategies
from modelling.science.acquisition.strategies import Aim, Solutions
from modelling.science.validation.scores import HIGHEST_IE
from modelling.services.blind_tests import blindness, proposals, sealing
from modelling.services.blind_tests.proposals import Proposal
from modelling.services.discovery import screening
from modelling.services.discovery.catalogue_columns import CatalogueColumns
from modelling.services.discovery.screening import CatalogueFilters
from modelling.services.features import matrices, preparing
from modelling.services.features.computing import Store
from modelling.services.training import predicting, promotion
from registry.models import Catalogue, Compound

CHEAP_DESCRIPTORS = "solution+2d"
# Processor time: for one prediction besides its descriptors, and for all that a strategy may ask of the model.
PREDICTION_S, BUDGET_S = 0.002, 60
# A model may cost this many predictions for each pick in any case.
SHORTLIST_PER_PICK = 3
# Compounds in a row that the model cannot predict, after which the rest are not tried.
MOST_UNPREDICTED = 3000
NAMED_IN_NOTES = 5


@dataclass(frozen=True)
class SelectionChoices:
    strategy: str
    aim: Aim
    filters: CatalogueFilters
    count: int
    reserve: int
    seed: int

    @classmethod
    def of(
        cls,
        strategy: str = strategies.DEFAULT_STRATEGY,
        aim: str = "inhibitors",
        target_ie: float | None = None,
        count: int = 20,
        reserve: int = 5,
        seed: int | None = None,
        **filters: Any,
    ) -> Self:
        if (aim == "target") != (target_ie is not None):
            raise Refusal("The aim 'target' and a target IE go together: give both or neither.")
        seed = secrets.randbelow(10**6) if seed is None else seed
        given = {name: value for name, value in filters.items() if value is not None}
        return cls(strategy, Aim(aim, target_ie or 0), CatalogueFilters(**given), count, reserve, seed)

    def aim_in(self, assay: Assay) -> Aim:
        if assay.measures_efficiency and self.aim.target > HIGHEST_IE:
            raise Refusal("An efficiency above 100 % is impossible.")
        return replace(self.aim, sign=assay.sign, quantity=assay.quantity)

    def options(self) -> dict[str, Any]:
        """What `of` takes."""
        own = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "filters"}
        target = self.aim.target if self.aim.kind == "target" else None
        return own | {"aim": self.aim.kind, "target_ie": target} | asdict(self.filters)


def solutions_of(structures: Sequence[str], molar: float, progress: Progress) -> np.ndarray:
    x = preparing.descriptors(structures, matrices.names_in(CHEAP_DESCRIPTORS), True, progress).values
    return np.column_stack([x, np.full(len(x), molar)])


class _Inputs:
    """A strategy's view of the assay and the screened catalogue."""

    def __init__(
        self,
        model: TrainedModel,
        offered: CatalogueColumns,
        places: np.ndarray,
        choices: SelectionChoices,
        progress: Progress,
    ):
        self.model, self.offered, self.places, self.progress = model, offered, places, progress
        self.wanted = choices.count + choices.reserve
        self.structures = [offered.structures[place] for place in places]
        self.tested = proposals.tested(model.assay)
        if not self.tested:
            raise Refusal(f"{model.assay} has no tested compounds.")
        self.aim, self.random = choices.aim_in(model.assay), np.random.default_rng(choices.seed)
        self.values = np.array([result.value for result in self.tested])

    def solutions(self) -> Solutions:
        pending = sorted(blindness.pending(self.model.assay).values_list("compound__smiles", flat=True))
        everything = [*(result.compound.smiles for result in self.tested), *pending, *self.structures]
        progress = self.progress.part(0, 0.6, f"Computing the descriptors of {len(everything):,} compounds")
        x = solutions_of(everything, self.model.assay.usual_concentration_m, progress)
        return Solutions(*np.split(x, np.cumsum([len(self.tested), len(pending)])))

    def similarities(self, parents: Sequence[int]) -> np.ndarray:
        references = [self.tested[at].compound.smiles for at in parents]
        return np.concatenate(list(self.offered.similarities(references, self.progress)))[self.places]

    def predictions(self, ranking: Callable[[], np.ndarray]) -> np.ndarray:
        each_s = PREDICTION_S + Store(list(matrices.method_versions(self.model.descriptors))).typical_s
        affordable = max(int(BUDGET_S / each_s), SHORTLIST_PER_PICK * self.wanted)
        asked = np.arange(len(self.places)) if len(self.places) <= affordable else ranking()[:affordable]
        molar = self.model.assay.usual_concentration_m
        queries = [CompoundQuery(self.structures[at], molar) for at in asked]
        found = np.full(len(self.places), np.nan)
        found[asked] = [one.prediction for one in predicting.predict(self.model, queries, self.progress.part(0.6, 1))]
        return found


def propose(
    model: TrainedModel, catalogue: Catalogue, choices: SelectionChoices, progress: Progress
) -> tuple[list[Proposal], list[str]]:
    """The picks and then the reserve, and notes on what was passed over."""
    offered = CatalogueColumns(catalogue)
    screened = screening.screen(offered, model, choices.filters, progress.part(0, 0.15, "Estimating solubilities"))
    inputs = _Inputs(model, offered, screened.places, choices, progress.part(0.15, 0.85))
    picks = strategies.STRATEGIES[choices.strategy].picks(inputs)
    chosen: list[Proposal] = []
    unpredicted: list[str] = []
    molar = model.assay.usual_concentration_m
    while len(chosen) < inputs.wanted and len(unpredicted) < MOST_UNPREDICTED:
        with threads.blas(small=True):
            batch = list(islice(picks, inputs.wanted - len(chosen)))
        if not batch:
            break
        ids = offered.ids[screened.places[[pick.candidate for pick in batch]]].tolist()
        compounds = list(map(Compound.objects.in_bulk(ids).__getitem__, ids))
        answers = proposals.predictions(model, [(compound, molar) for compound in compounds], progress.part(0.85, 0.95))
        for pick, compound, answer in zip(batch, compounds, answers, strict=True):
            if isinstance(answer, str):
                unpredicted.append(f"{compound} was passed over. {answer}")
            else:
                parent = None if pick.parent is None else inputs.tested[pick.parent].compound
                reserve = len(chosen) >= choices.count
                candidate = Candidate(
                    compound=compound, concentration_M=molar, parent=parent, reason=pick.reason, reserve=reserve
                )
                chosen.append(Proposal(candidate, answer))
    if not chosen:
        raise Refusal(" ".join([f"{model} can predict none of the candidates.", *unpredicted[:1]]))
    finding = progress.part(0.95, 1, "Finding each pick's nearest tested compound")
    proposals.describe(model.assay, catalogue, [one.candidate for one in chosen], finding)
    notes = [*screened.notes, *unpredicted[:NAMED_IN_NOTES]]
    notes += [f"So were {len(unpredicted) - NAMED_IN_NOTES:,} more."] if len(unpredicted) > NAMED_IN_NOTES else []
    notes += [f"Only {len(chosen)} candidates were found."] if len(chosen) < choices.count else []
    return chosen, notes


def request_blind_test(*, assay: Assay, catalogue: Catalogue, model: int | None = None, **options: Any) -> Job:
    """Without a seed the job draws one, so that the same request made twice is one job."""
    SelectionChoices.of(**options).aim_in(assay)
    return jobs.enqueue_once(
        select_candidates,
        title=f"Select candidates for {assay} from {catalogue}",
        model_id=sealing.predictor_for(assay, model).id,
        catalogue_id=catalogue.id,
        options=SelectionChoices.of(**options).options() | {"seed": options.get("seed")},
    )


@jobs.kind("select_candidates", "Select candidates", jobs.Rights.of("modelling.blindtest"))
def select_candidates(progress: Progress, *, model_id: int, catalogue_id: int, options: dict[str, Any]) -> jobs.Finish:
    model, catalogue = promotion.all_models().get(id=model_id), Catalogue.objects.filter(id=catalogue_id).first()
    if catalogue is None:
        raise Refusal("The catalogue has been deleted.")
    choices = SelectionChoices.of(**options)
    chosen, notes = propose(model, catalogue, choices, progress)

    def finish() -> jobs.Outcome:
        how = {"strategy": choices.strategy, "seed": choices.seed, "choices": choices.options()}
        test = sealing.start(model, chosen, catalogue=catalogue, notes="\n".join(notes), **how)
        return jobs.Outcome(f"Sealed the predictions of {test}.", test)

    return finish
