"""Whether a result answers the question that was sealed: that compound, concentration and conditions, afterwards."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from datetime import date

from django.utils import timezone

from experiments.efficiency.conditions import is_same_amount
from experiments.models import Result
from experiments.models.setup import Setup
from experiments.services import results as result_services
from modelling.kinds.compounds import rows as compound_rows
from modelling.models import Candidate
from registry.services import lookup


@dataclass(frozen=True)
class Listing:
    """One of a candidate's results, as `Candidate.results` stores it."""

    id: int
    value: float
    concentration_M: float | None
    reported: bool
    # How the assay differed from the sealed one when the result was entered. A later edit cannot change that.
    other_conditions: list[str]
    # Why it does not score. Empty for the one that does.
    fault: str = ""


def match(candidate: Candidate, results: Iterable[Result], today: Setup) -> bool:
    """Fills in the candidate's results, and the one that scores. Says whether any scores, or will once signed off."""
    earlier = {one["id"]: Listing(**one) for one in candidate.results}
    changes = candidate.blind_test.sealed_conditions.changes_to(today)
    listings, first_days = {}, {}
    for result in results:
        other_conditions = earlier.pop(result.id).other_conditions if result.id in earlier else changes
        first_days[result] = _first_day(result)
        reported = result.origin == Result.Origin.REPORTED
        fault = _fault(candidate, result, other_conditions, first_days[result])
        listings[result] = Listing(result.id, result.value, result.concentration_M, reported, other_conditions, fault)

    answers = [result for result, listing in listings.items() if not listing.fault]
    taken, left_out = compound_rows.one_per_compound(
        answers, candidate.concentration_M, candidate.blind_test.asked_conditions
    )
    scoring = taken.get(candidate.compound_id)
    for result in answers:
        if result != scoring:
            listings[result] = replace(listings[result], fault=left_out.get(result, "Another result is taken."))
    # An average is made anew at each sign-off, so only a reported result that is gone has been deleted.
    deleted = [replace(one, fault="It has been deleted.") for one in earlier.values() if one.reported]
    candidate.results = [asdict(one) for one in (*deleted, *listings.values())]
    candidate.measured, candidate.measured_on = (scoring.value, first_days[scoring]) if scoring else (None, None)
    return scoring is not None or any(one.origin == Result.Origin.MEASURED and not one.signed_off for one in answers)


def _first_day(result: Result) -> date | None:
    if result.origin == Result.Origin.REPORTED:
        return result.date
    counted = [run for run in result_services.runs_of(result) if run.has_readings and not run.excluded_because]
    return min((run.experiment.date for run in counted), default=None)


def _fault(candidate: Candidate, result: Result, other_conditions: list[str], first_day: date | None) -> str:
    sealed, asked = candidate.prediction, candidate.blind_test.asked_conditions
    if result.is_mixture:
        return "It is of a mixture, and the prediction is for the compound alone."
    if sealed.structure != candidate.compound.smiles and lookup.by_structure(sealed.structure) != [
        candidate.compound_id
    ]:
        return "The compound's structure has been corrected since the prediction was sealed."
    if not is_same_amount(result.concentration_M or 0, candidate.concentration_M):
        return f"It is at {result.amount}, and the prediction is for {candidate.concentration_M:g} M."
    if other_conditions:
        return f"It was entered with {' and '.join(other_conditions)}."
    if stray := result.conditions.differences(asked):
        return f"It is at {result.conditions.only(stray)}, and the prediction is for {asked.only(stray)}."
    if first_day and first_day < (sealed_on := timezone.localdate(sealed.sealed_at)):
        return f"It is dated {first_day}, before the prediction was sealed on {sealed_on}."
    return ""
