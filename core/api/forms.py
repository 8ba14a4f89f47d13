"""Lets an endpoint take the same Django form as the admin, so that an operation's choices are declared once."""

from functools import partial
from typing import Any

from django import forms
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers

from core.api.base import Strict


def _field(field: forms.Field) -> serializers.Field:
    options: dict[str, Any] = {"help_text": field.help_text or None, "required": field.required}
    if field.initial is not None:
        options |= {"default": field.initial, "required": False}
    match field:
        case forms.ModelMultipleChoiceField():
            return serializers.PrimaryKeyRelatedField(queryset=field.queryset, many=True, **options)
        case forms.ModelChoiceField():
            return serializers.PrimaryKeyRelatedField(queryset=field.queryset, **options)
        case forms.ChoiceField():
            return serializers.ChoiceField(list(field.choices), **options)  # type: ignore[arg-type]
        case forms.NullBooleanField():
            return serializers.BooleanField(allow_null=True, **options)
        case forms.BooleanField():
            return serializers.BooleanField(**options)
        case forms.FloatField():
            return serializers.FloatField(validators=[*field.validators, field.validate], **options)
        case forms.IntegerField():
            return serializers.IntegerField(validators=field.validators, **options)
        case forms.FileField():
            return serializers.FileField(**options)
    trim = getattr(field, "strip", True)
    # The OpenAPI document would demand a pattern that the validator forbids.
    validators = [partial(one) if getattr(one, "inverse_match", False) else one for one in field.validators]
    return serializers.CharField(validators=validators, allow_blank=not field.required, trim_whitespace=trim, **options)


def serializer_for(form: type[forms.Form], name: str = "", **more: serializers.Field) -> type[Strict]:
    fields = {key: _field(field) for key, field in form.base_fields.items()}
    return type(name or form.__name__.removesuffix("Form"), (Strict,), fields | more)


def parameters_for(form: type[forms.Form]) -> list[OpenApiParameter]:
    def kind(field: forms.Field) -> type:
        return float if isinstance(field, forms.FloatField) else int if isinstance(field, forms.IntegerField) else str

    return [
        OpenApiParameter(name, kind(field), description=str(field.help_text or field.label or ""))
        for name, field in form.base_fields.items()
    ]
