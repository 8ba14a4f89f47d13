from typing import Any

from django.contrib import admin, messages
from django.db.models import Model
from django.http import HttpRequest, HttpResponseBase
from unfold.decorators import display

from core.admin import extensions
from core.admin.base import ReadOnlyAdmin
from core.admin.imports import import_button
from core.admin.operations import link, never, operation
from core.admin.panels import Panel, figure
from core.downloads import csv_download, typed_download
from experiments.models import Assay
from modelling.admin import blind_reports
from modelling.admin.assays import of_compounds
from modelling.blind_forms import (
    CancelForm,
    CandidateForm,
    CompoundsForm,
    DropForm,
    RivalForm,
    SetUpForm,
    candidates_form_for,
)
from modelling.models import BlindTest
from modelling.services.archives import exporting
from modelling.services.blind_tests import lifecycle, manifests, ordering, sealing
from modelling.services.discovery import candidates
from registry.services import lookup

PROPOSE, CHANGE, SEAL = "modelling.add_blindtest", "modelling.change_blindtest", "modelling.add_sealedprediction"


def _is_open(test: BlindTest) -> bool:
    return test.state in BlindTest.OPEN


@admin.register(BlindTest)
class BlindTestAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "shown_state", "rmse", "strategy", "catalogue", "created_at"]
    list_filter = ["assay", "state"]
    list_select_related = ["assay", "catalogue"]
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
        return figure(test.scores and test.scores["rmse"])

    def panels(self, request: HttpRequest, test: BlindTest) -> list[Panel]:
        return blind_reports.page(test, request.user)

    @link("Download", icon="download")
    def download(self, request: HttpRequest, test: BlindTest) -> HttpResponseBase:
        return csv_download(str(test), *lifecycle.table(test))

    @link("Order list", icon="shopping_cart", offered=_is_open)
    def order_list(self, request: HttpRequest, test: BlindTest) -> HttpResponseBase:
        return csv_download(f"{test} order list", ordering.HEADER, ordering.order_list(test))

    @link("Manifest", icon="fingerprint", offered=never)
    def manifest(self, request: HttpRequest, test: BlindTest) -> HttpResponseBase:
        return typed_download(f"{test} manifest", "json", [manifests.of(test)[-1].content.encode()])

    @link("Archive", icon="folder_zip", offered=lambda test: bool(test.scores), main=True)
    def archive(self, request: HttpRequest, test: BlindTest) -> HttpResponseBase:
        return typed_download(str(test), "zip", exporting.of_blind_test(test).zipped())

    @operation(
        "Mark as ordered",
        permission=CHANGE,
        icon="local_shipping",
        offered=lambda test: test.state == BlindTest.State.PROPOSED,
        explanation="This only notes that the compounds are on their way.",
    )
    def mark_ordered(self, request: HttpRequest, test: BlindTest) -> Model:
        ordering.mark_ordered(test=test)
        return test

    @operation(
        "Set up experiments",
        permission="experiments.add_experiment",
        icon="science",
        form=SetUpForm,
        offered=lambda test: _is_open(test) and test.assay.measures_efficiency,
        main=True,
        explanation="Each experiment gets its references, and empty flasks for the replicates of its compounds.",
    )
    def set_up(self, request: HttpRequest, test: BlindTest, **choices: Any) -> Model:
        made = ordering.set_up_experiments(test=test, **choices)
        messages.success(request, f"Set up {', '.join(map(str, made))}.")
        return test

    @operation("Add candidates", permission=PROPOSE, icon="add", form=CompoundsForm, offered=never)
    def add_compounds(self, request: HttpRequest, test: BlindTest, **choices: Any) -> Model:
        return sealing.request_by_hand(assay=test.assay, test=test, **choices)

    @operation("Drop a candidate", permission=CHANGE, icon="block", form=DropForm, offered=never)
    def drop(self, request: HttpRequest, test: BlindTest, *, compound: str, **choices: Any) -> Model:
        successor = lifecycle.drop(test=test, compound=lookup.compound(compound), **choices)
        messages.success(request, f"{successor} takes its place." if successor else "No reserve takes its place.")
        return test

    @operation(
        "Remove the mark 'insoluble'",
        permission=CHANGE,
        icon="undo",
        form=CandidateForm,
        offered=never,
        explanation="The candidate stays dropped, but blind tests can take the compound again.",
    )
    def unmark_insoluble(self, request: HttpRequest, test: BlindTest, *, compound: str) -> Model:
        lifecycle.unmark_insoluble(test=test, compound=lookup.compound(compound))
        return test

    @operation(
        "Cancel the test",
        permission=PROPOSE,
        icon="cancel",
        form=CancelForm,
        offered=_is_open,
        explanation="It stays on record with its predictions, and is never scored. Its unmeasured compounds are free "
        "for other tests, and their empty flasks are removed.",
    )
    def cancel(self, request: HttpRequest, test: BlindTest, *, reason: str) -> Model:
        lifecycle.cancel(test=test, reason=reason)
        return test

    @operation("Seal another model's predictions", permission=SEAL, icon="lock", form=RivalForm, offered=never)
    def seal_model(self, request: HttpRequest, test: BlindTest, **choices: Any) -> Model:
        return sealing.request_rival(test=test, **choices)


@operation(
    "Select candidates",
    permission=PROPOSE,
    icon="explore",
    form=candidates_form_for,
    offered=of_compounds,
    explanation="This picks untested compounds from a catalogue, and seals the model's predictions as a blind test. "
    "A catalogue's first selection takes longer, as its descriptors are computed.",
)
def select_candidates(self: Any, request: HttpRequest, assay: Assay, **choices: Any) -> Model:
    return candidates.request_blind_test(assay=assay, **choices)


extensions.add_operations(Assay, select_candidates)
