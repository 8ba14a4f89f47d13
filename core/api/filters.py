"""Every list can be filtered by the columns that it shows."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import django_filters
from django import forms
from django.db import models
from django_filters import rest_framework as filters
from rest_framework.request import Request

from core.api.paging import PageSerializer
from core.errors import Refusal

LOOKUPS: dict[type[models.Field], list[str]] = {
    models.BooleanField: ["exact"],
    models.CharField: ["exact", "icontains"],
    models.TextField: ["exact", "icontains"],
    models.IntegerField: ["exact", "gte", "lte"],
    models.FloatField: ["exact", "gte", "lte"],
    models.DateTimeField: ["gte", "lte"],
    models.DateField: ["exact", "gte", "lte"],
    models.ForeignKey: ["exact"],
}


def refuse_unknown(request: Request, known: Iterable[str]) -> None:
    """A misspelt or empty filter would otherwise answer with every row, as if they all matched."""
    known = set(known)
    if unknown := request.query_params.keys() - known - {"format", *PageSerializer().fields}:
        raise Refusal(f"There is no filter '{min(unknown)[:100]}'; there are {', '.join(sorted(known))}.")
    for name, values in request.query_params.lists():
        if len(values) > 1 or not (values[0].strip() or name in ("q", "mode")):
            raise Refusal(f"Give '{name}' one value, or leave it out.")


class WholeNumberFilter(filters.NumberFilter):
    field_class = forms.IntegerField


WHOLE_NUMBERS = {
    kind: {"filter_class": WholeNumberFilter}
    for kind in (models.IntegerField, models.PositiveIntegerField, models.PositiveSmallIntegerField, models.AutoField)
}


class YesOrNoField(forms.Field):
    """Django's own takes any other word for "either"."""

    def __init__(self, *, widget: Any = None, **options: Any) -> None:
        super().__init__(**options)

    def to_python(self, value: Any) -> bool | None:
        if value is not None and value.lower() not in ("true", "false"):
            raise forms.ValidationError("Enter true or false.")
        return value and value.lower() == "true"


class Filters(filters.DjangoFilterBackend):
    """A view adds more with `filterset_fields` or `filterset_class`, and names its own as `other_parameters`."""

    def get_filterset_class(self, view: Any, queryset: Any = None) -> Any:
        return _filterset(view.__class__)

    def filter_queryset(self, request: Request, queryset: Any, view: Any) -> Any:
        if view.detail or request.method != "GET" or not request.query_params:
            return queryset
        refuse_unknown(request, [*_filterset(view.__class__).base_filters, *getattr(view, "other_parameters", ())])
        return super().filter_queryset(request, queryset, view)


@cache
def _filterset(view: Any) -> Any:
    model = view.queryset.model
    shown = {field.source for field in view.serializer_class().fields.values() if not field.write_only}
    offered = {name: ["exact"] for name in getattr(view, "filterset_fields", ())}
    for field in model._meta.concrete_fields:
        if field.name in shown:
            offered |= _lookups(field)
    declared: Any = getattr(view, "filterset_class", filters.FilterSet)
    meta = type("Meta", (), {"model": model, "fields": offered, "filter_overrides": WHOLE_NUMBERS})
    made: Any = type(f"{model.__name__}Filters", (declared,), {"Meta": meta})
    made.base_filters |= declared.base_filters
    for one in made.base_filters.values():
        if isinstance(one, django_filters.BooleanFilter):
            one.field_class = YesOrNoField
    return made


def _lookups(field: Any) -> dict[str, list[str]]:
    if field.choices:
        return {field.name: ["exact"]}
    if field.name == "id":
        return {"id": ["in"]}
    lookups = next((found for kind, found in LOOKUPS.items() if isinstance(field, kind)), [])
    offered = {field.name: lookups + (["isnull"] if field.null else [])} if lookups else {}
    if field.is_relation and any(other.name == "name" for other in field.related_model._meta.fields):
        offered[f"{field.name}__name"] = ["exact"]
    return offered
