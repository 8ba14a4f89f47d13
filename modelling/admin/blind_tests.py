from django.contrib import admin
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from unfold.decorators import action, display

from core.admin import panels
from core.admin.base import ReadOnlyAdmin, operation
from core.admin.figures import NEUTRAL
from core.admin.panels import Panel, number
from core.downloads import csv_download
from modelling.admin import charts
from modelling.admin.reports import score_facts
from modelling.forms import DropForm
from modelling.models import BlindTest, Candidate
from modelling.services import blind_tests
from registry.admin.pictures import picture
from registry.services import lookup


@admin.register(BlindTest)
class BlindTestAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "shown_state", "rmse", "catalogue", "created_at"]
    list_filter = ["assay", "state"]
    list_select_related = ["assay", "catalogue"]
    actions_detail = ["download", "drop"]

    @display(description="State", label={"scored": "success", "proposed": "info"})
    def shown_state(self, test: BlindTest) -> str:
        return test.state

    @display(description="RMSE")
    def rmse(self, test: BlindTest) -> str:
        return number(test.scores and test.scores["rmse"])

    def offers(self, name: str, test: BlindTest) -> bool:
        return name != "drop" or test.scores is None

    def panels(self, request: HttpRequest, test: BlindTest) -> list[Panel]:
        candidates = list(blind_tests.candidates_of(test))
        remaining = [one for one in candidates if not one.dropped_because]
        done = [one for one in remaining if one.measured is not None]
        details = {
            "State": f"{test.get_state_display()}: {len(done)} of {len(remaining)} candidates have a result",
            "Assay": panels.link(test.assay),
            "Predicted by": panels.link(test.model),
            "Chosen": f"From {test.catalogue or 'a deleted catalogue'}, by {test.strategy} with seed {test.seed}",
        }
        shown = [Panel("Blind test", panels.facts(details))]
        if test.scores:
            figures = score_facts(test.scores) | {"Inside the interval": f"{test.scores['coverage']:.0%}"}
            sealed = [one.prediction for one in done]
            above, below = [one.high - one.value for one in sealed], [one.value - one.low for one in sealed]
            bars = {"array": above, "arrayminus": below, "color": NEUTRAL, "thickness": 0.6, "width": 0}
            measured = [one.measured or 0 for one in done]
            chart = charts.parity(list(map(str, done)), measured, [one.value for one in sealed], error_y=bars)
            shown += [Panel("Score", panels.facts(figures), wide=False), Panel("Sealed predictions", chart, wide=False)]
        header = ["Structure", "Candidate", "Parent", "Similarity", "Predicted IE (%)", "80 % interval", "Measured"]
        return [*shown, Panel("Candidates", panels.table(header, map(_line, candidates)))]

    @action(description="Download", icon="download")
    def download(self, request: HttpRequest, object_id: str) -> HttpResponseBase:
        test = self.found(request, object_id)
        return csv_download(str(test), blind_tests.HEADER, blind_tests.table(test))

    @operation("Drop a candidate", permission="modelling.change_blindtest", icon="block", form=DropForm)
    def drop(self, request: HttpRequest, test: BlindTest, *, compound: str, reason: str) -> BlindTest:
        blind_tests.drop(test=test, compound=lookup.compound(compound), reason=reason)
        return test


def _line(candidate: Candidate) -> tuple[str, ...]:
    sealed = candidate.prediction
    outcome = number(candidate.measured)
    if candidate.dropped_because:
        outcome = f"Dropped: {candidate.dropped_because}"
    elif candidate.measured is None:
        address = reverse("admin:modelling_blindtest_drop", args=[candidate.blind_test_id])
        outcome = panels.join("Awaited (", panels.anchor(f"{address}?compound={candidate.compound.code}", "drop"), ")")
    return (
        *(picture(sealed.structure), panels.link(candidate.compound), panels.link(candidate.parent)),
        number(candidate.similarity, 3),
        panels.join(number(sealed.value), panels.notices([] if sealed.in_domain else ["Out of domain"])),
        *(f"{number(sealed.low, 0)} to {number(sealed.high, 0)}", outcome),
    )
