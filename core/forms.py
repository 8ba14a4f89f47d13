from typing import Any

from django import forms

from core.errors import Refusal


def cleaned(form: forms.Form) -> dict[str, Any]:
    """For callers that have no page on which to show the form's errors."""
    if not form.is_valid():
        raise Refusal(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    return form.cleaned_data
