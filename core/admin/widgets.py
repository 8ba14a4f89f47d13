"""Dresses plain Django forms in the admin's widgets."""

from collections.abc import Sequence
from typing import Any

from django import forms
from unfold import widgets

WIDGETS: dict[type[forms.Widget], type[forms.Widget]] = {
    forms.TextInput: widgets.UnfoldAdminTextInputWidget,
    forms.NumberInput: widgets.UnfoldAdminIntegerFieldWidget,
    forms.Textarea: widgets.UnfoldAdminTextareaWidget,
    forms.Select: widgets.UnfoldAdminSelectWidget,
    forms.CheckboxInput: widgets.UnfoldBooleanSwitchWidget,
    forms.CheckboxSelectMultiple: widgets.UnfoldAdminCheckboxSelectMultipleWidget,
    forms.ClearableFileInput: widgets.UnfoldAdminFileFieldWidget,
}


def styled(form: forms.BaseForm) -> forms.BaseForm:
    for field in form.fields.values():
        if widget := WIDGETS.get(type(field.widget)):
            plain, field.widget = field.widget, widget(attrs=field.widget.attrs)
            field.widget.is_required = field.required
            if isinstance(field, forms.ChoiceField):
                field.widget.choices = plain.choices
    return form


def folded(form: forms.BaseForm, title: str, rare_title: str, rare: Sequence[str]) -> list[tuple[str, list[Any], bool]]:
    """A form's `sections`. The rarely used fields show only if they hold anything."""
    usual, others = ([field for field in form if (field.name in rare) == is_rare] for is_rare in (False, True))
    return [(title, usual, True), (rare_title, others, any(one.value() not in (None, "") for one in others))]
