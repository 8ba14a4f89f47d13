"""Lets a compound search filter by what has been measured."""

from typing import Any

from django import forms
from django.db.models import Exists, OuterRef

from core.errors import Refusal
from experiments.models import Assay, Result
from registry.services import search

LOOKUPS = {"assay": "assay", "min_ie": "value__gte", "max_ie": "value__lte"}


def _has_result(given: dict[str, Any]) -> Any:
    """One condition for all four filters, since they describe one and the same result."""
    search.refuse_empty_range(given, "min_ie", "max_ie")
    if given["tested"] == "no" and (given["min_ie"], given["max_ie"]) != (None, None):
        raise Refusal("An untested compound has no efficiency: clear the IE filter, or choose Tested = Yes.")
    wanted = {lookup: given[name] for name, lookup in LOOKUPS.items() if given[name] is not None}
    if wanted.keys() - {"assay"}:
        wanted["assay__quantity"] = ""
    found = Exists(Result.objects.filter(compound=OuterRef("id"), is_mixture=False, **wanted))
    return ~found if given["tested"] == "no" else found


def register() -> None:
    fields = {
        "tested": forms.ChoiceField(label="Tested", choices=[("", "Either"), ("yes", "Yes"), ("no", "No")]),
        "assay": forms.ModelChoiceField(
            Assay.objects.filter(kind=Assay.Kind.COMPOUNDS), label="In assay", empty_label="Any"
        ),
        "min_ie": forms.FloatField(label="IE from (%)"),
        "max_ie": forms.FloatField(label="IE to (%)"),
    }
    for name, field in fields.items():
        search.add_filter(name, field, _has_result)
