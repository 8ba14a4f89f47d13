from typing import Any

from django import forms

from core.errors import Refusal


def cleaned(form: forms.Form) -> dict[str, Any]:
    """For callers that have no page on which to show the form's errors."""
    if not form.is_valid():
        raise Refusal(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    return form.cleaned_data


class LinesField(forms.CharField):
    """A list of names, one on each line. Commas cannot divide them, since chemical names contain commas."""

    widget = forms.Textarea({"rows": 4})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        if "\0" in (value or ""):
            raise forms.ValidationError("Null characters are not allowed.")
        return [line.strip() for line in (value or "").splitlines() if line.strip()]
