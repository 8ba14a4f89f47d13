from typing import Any

from django.contrib import admin, messages
from django.db.models import Model
from django.http import HttpRequest, HttpResponseBase
from unfold.decorators import action, display

from core.admin.base import ReadOnlyAdmin, operation
from core.admin.imports import import_button
from core.admin.panels import Panel, number
from core.downloads import csv_download
from experiments.admin.assays import AssayAdmin
from experiments.models import Assay
from modelling.admin import blind_reports
from modelling.blind_forms import (
    CancelForm,
    CandidateForm,
    CandidatesForm,
    CompoundsForm,
    DropForm,
    RivalForm,
    SetUpForm,
)
from modelling.models import BlindTest
from modelling.services import blind_tests, candidates, ordering, sealing
from registry.services import lookup

PROPOSE, CHANGE, SEAL = "modelling.add_blindtest", "modelling.change_blindtest", "modelling.add_sealedprediction"


@admin.register(BlindTest)
class BlindTestAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "shown_state", "rmse", "strategy", "catalogue", "created_at"]
    list_filter = ["assay", "state"]
    list_select_related = ["assay", "catalogue"]
    actions_list = ["import_predictions"]
    actions_detail = [
        "order_list",
        "mark_ordered",
        "set_up",
        "download",
        "add_compounds",
        "drop",
        "unmark_insoluble",
        "seal_model",
        "cancel",
    ]
    import_predictions = import_button(
        "predictions",
        "Your own predictions for a blind test: a row for each unmeasured candidate, with the columns compound and "
        "prediction, and low and high for an 80 % interval. They can never be changed, and are scored beside Eudio's.",
    )

    @display(description="State", label={"scored": "success", "measured": "warning", "ordered": "info"})
    def shown_state(self, test: BlindTest) -> str:
        return test.state

    @display(description="RMSE")
    def rmse(self, test: BlindTest) -> str:
        return number(test.scores and test.scores["rmse"])

    def offers(self, name: str, test: BlindTest) -> bool:
        """The others are linked from the panels that they belong to."""
        if name == "mark_ordered":
            return test.state == BlindTest.State.PROPOSED
        return name == "download" or (name in ("order_list", "set_up", "cancel") and test.state in BlindTest.OPEN)

    def panels(self, request: HttpRequest, test: BlindTest) -> list[Panel]:
        return blind_reports.page(test, request.user)

    @action(description="Download", icon="download")
    def download(self, request: HttpRequest, object_id: str) -> HttpResponseBase:
        test = self.found(request, object_id)
        return csv_download(str(test), blind_tests.HEADER, blind_tests.table(test))

    @action(description="Order list", icon="shopping_cart", url_path="order-list")
    def order_list(self, request: HttpRequest, object_id: str) -> HttpResponseBase:
        test = self.found(request, object_id)
        return csv_download(f"{test} order list", ordering.HEADER, ordering.order_list(test))

    @operation("Mark as ordered", permission=CHANGE, icon="local_shipping")
    def mark_ordered(self, request: HttpRequest, test: BlindTest) -> Model:
        ordering.mark_ordered(test=test)
        return test

    @operation(
        "Set up experiments",
        permission="experiments.add_experiment",
        icon="science",
        form=SetUpForm,
        explanation="Each experiment gets its references, and empty flasks for the replicates of its compounds.",
    )
    def set_up(self, request: HttpRequest, test: BlindTest, **choices: Any) -> Model:
        made = ordering.set_up_experiments(test=test, **choices)
        messages.success(request, f"Set up {', '.join(map(str, made))}.")
        return test

    @operation("Add candidates", permission=PROPOSE, icon="add", form=CompoundsForm)
    def add_compounds(self, request: HttpRequest, test: BlindTest, **choices: Any) -> Model:
        return sealing.request_by_hand(assay=test.assay, test=test, **choices)

    @operation("Drop a candidate", permission=CHANGE, icon="block", form=DropForm)
    def drop(self, request: HttpRequest, test: BlindTest, *, compound: str, **choices: Any) -> Model:
        successor = blind_tests.drop(test=test, compound=lookup.compound(compound), **choices)
        messages.success(request, f"{successor} takes its place." if successor else "No reserve takes its place.")
        return test

    @operation(
        "Remove the mark 'insoluble'",
        permission=CHANGE,
        icon="undo",
        form=CandidateForm,
        explanation="The candidate stays dropped, but blind tests can take the compound again.",
    )
    def unmark_insoluble(self, request: HttpRequest, test: BlindTest, *, compound: str) -> Model:
        blind_tests.unmark_insoluble(test=test, compound=lookup.compound(compound))
        return test

    @operation(
        "Cancel the test",
        permission=PROPOSE,
        icon="cancel",
        form=CancelForm,
        explanation="It stays on record with its predictions, and is never scored. Its unmeasured compounds are free "
        "for other tests, and their empty flasks are removed.",
    )
    def cancel(self, request: HttpRequest, test: BlindTest, *, reason: str) -> Model:
        blind_tests.cancel(test=test, reason=reason)
        return test

    @operation("Seal another model's predictions", permission=SEAL, icon="lock", form=RivalForm)
    def seal_model(self, request: HttpRequest, test: BlindTest, **choices: Any) -> Model:
        return sealing.request_rival(test=test, **choices)


@operation(
    "Select candidates",
    permission=PROPOSE,
    icon="explore",
    form=CandidatesForm,
    explanation="This picks untested compounds from a catalogue, and seals the model's predictions as a blind test. "
    "A catalogue's first selection takes longer, as its descriptors are computed.",
)
def select_candidates(self: Any, request: HttpRequest, assay: Assay, **choices: Any) -> Model:
    return candidates.request_blind_test(assay=assay, **choices)


_page = admin.site.get_model_admin(Assay)
assert isinstance(_page, AssayAdmin)
_page.add_operation(select_candidates)
