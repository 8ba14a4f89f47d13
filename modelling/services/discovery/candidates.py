"""Chooses the next compounds to test from a catalogue."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from core import jobs
from core.errors import Refusal
from core.models import Job
from core.progress import Progress
from experiments.models import Assay
from modelling.kinds import KINDS
from modelling.models import Candidate, TrainedModel
from modelling.science import threads
from modelling.science.acquisition import aims, strategies
from modelling.science.acquisition.strategies import Pick
from modelling.science.learners.solutions import Solutions
from modelling.science.validation.recipes import DEFAULT_RECIPE
from modelling.services.blind_tests import proposals, sealing
from modelling.services.blind_tests.proposals import Proposal
from modelling.services.discovery import screening
from modelling.services.discovery.catalogue_columns import CatalogueColumns
from modelling.services.discovery.choices import SelectionChoices
from modelling.services.discovery.inputs import Inputs, describe
from modelling.services.training import promotion
from registry.models import Catalogue, Compound

# Compounds in a row that the model cannot predict, after which the rest are not tried.
MOST_UNPREDICTED = 3000
NAMED_IN_NOTES = 5


def _affordable_picks(inputs: Inputs) -> Iterator[Pick]:
    for pick in strategies.STRATEGIES[inputs.choices.strategy].picks(inputs):
        if inputs.affordable()[pick.candidate]:
            inputs.taken.append(pick.candidate)
            yield pick


def propose(
    model: TrainedModel, catalogue: Catalogue, choices: SelectionChoices, progress: Progress
) -> tuple[list[Proposal], list[str]]:
    """The picks and then the reserve, and notes on what was passed over."""
    offered, estimating = CatalogueColumns(catalogue), progress.part(0, 0.15, "Estimating solubilities")
    screened = screening.screen(offered, model, choices.filters, min(choices.dilutions), estimating)
    inputs = Inputs(model, offered, screened, choices, progress.part(0.15, 0.85))
    picks, wanted = _affordable_picks(inputs), choices.count + choices.reserve
    chosen: list[Proposal] = []
    unpredicted: list[str] = []
    while len(chosen) < wanted and len(unpredicted) < MOST_UNPREDICTED:
        with threads.blas(small=True):
            batch = list(islice(picks, wanted - len(chosen)))
        if not batch:
            break
        ids = inputs.ids[[pick.candidate for pick in batch]].tolist()
        compounds = list(map(Compound.objects.in_bulk(ids).__getitem__, ids))
        asked = [(compound, pick.molar or inputs.molar) for compound, pick in zip(compounds, batch, strict=True)]
        answers = proposals.predictions(model, asked, progress.part(0.85, 0.95))
        for pick, (compound, molar), answer in zip(batch, asked, answers, strict=True):
            if isinstance(answer, str):
                unpredicted.append(f"{compound} was passed over. {answer}")
            else:
                parent = None if pick.parent is None else inputs.tested[pick.parent].compound
                reserve = len(chosen) >= choices.count
                candidate = Candidate(
                    compound=compound, concentration_M=molar, parent=parent, reason=pick.reason, reserve=reserve
                )
                chosen.append(Proposal(candidate, answer))
    if not chosen and not unpredicted and choices.budget is not None:
        raise Refusal(f"The budget buys no candidate: the cheapest costs {inputs.costs.min():g}.")
    if not chosen:
        raise Refusal(" ".join([f"{model} can predict none of the candidates.", *unpredicted[:1]]))
    finding = progress.part(0.95, 1, "Finding each pick's nearest tested compound")
    proposals.describe(model.assay, catalogue, [one.candidate for one in chosen], finding)
    if inputs.assays[1:]:
        _add_trade_off(chosen, inputs)
    notes = [*screened.notes, *unpredicted[:NAMED_IN_NOTES]]
    notes += [f"So were {len(unpredicted) - NAMED_IN_NOTES:,} more."] if len(unpredicted) > NAMED_IN_NOTES else []
    if choices.budget is not None and (unknown := int(np.isinf(inputs.costs).sum())):
        notes.append(f"For the budget, {unknown:,} more were left out, whose price or pack size is not known.")
    notes += [f"Only {len(chosen)} candidates were found."] if len(chosen) < choices.count else []
    return chosen, notes


def _add_trade_off(chosen: Sequence[Proposal], inputs: Inputs) -> None:
    """Notes what is expected of each in the other assays, and whether another candidate is better in all of them."""
    candidates = [one.candidate for one in chosen]
    x = describe([one.compound.smiles for one in candidates])
    solutions = Solutions.of(x, np.array([one.concentration_M for one in candidates]))
    utilities = [inputs.aim.utility(np.array([one.prediction.value for one in chosen]))]
    for assay, process in list(zip(inputs.assays, inputs.processes, strict=True))[1:]:
        scale, found = KINDS[assay.kind].recipe(assay, DEFAULT_RECIPE).scale, process.predict_fully(solutions)
        table = scale.capped(np.c_[found.values, found.intervals])
        utilities.append(inputs.choices.aim_in(assay).utility(table[:, 0]))
        for candidate, (value, low, high) in zip(candidates, table.tolist(), strict=True):
            named = {"assay": assay.name, "quantity": assay.quantity_label}
            candidate.elsewhere.append(named | {"prediction": value, "low": low, "high": high})
    for candidate, is_unbeaten in zip(candidates, aims.unbeaten(np.column_stack(utilities)).tolist(), strict=True):
        candidate.unbeaten = is_unbeaten


def request_blind_test(*, assay: Assay, catalogue: Catalogue, model: int | None = None, **options: Any) -> Job:
    """Without a seed the job draws one, so that the same request made twice is one job."""
    choices = SelectionChoices.of(**options)
    for one in choices.assays(assay):
        choices.aim_in(one)
    return jobs.enqueue_once(
        select_candidates,
        title=f"Select candidates for {assay} from {catalogue}",
        model_id=sealing.predictor_for(assay, model).id,
        catalogue_id=catalogue.id,
        options=choices.options() | {"seed": options.get("seed")},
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
