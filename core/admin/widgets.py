"""Dresses plain Django forms in the admin's widgets."""

from django import forms
from unfold import widgets

WIDGETS: dict[type[forms.Widget], type[forms.Widget]] = {
    forms.TextInput: widgets.UnfoldAdminTextInputWidget,
    forms.NumberInput: widgets.UnfoldAdminIntegerFieldWidget,
    forms.Textarea: widgets.UnfoldAdminTextareaWidget,
    forms.Select: widgets.UnfoldAdminSelectWidget,
    forms.CheckboxInput: widgets.UnfoldBooleanSwitchWidget,
    forms.ClearableFileInput: widgets.UnfoldAdminFileFieldWidget,
}


def styled(form: forms.BaseForm) -> forms.BaseForm:
    for field in form.fields.values():
        if widget := WIDGETS.get(type(field.widget)):
            field.widget = widget(attrs=field.widget.attrs)
            field.widget.is_required = field.required
            if isinstance(field, forms.ChoiceField):
                field.widget.choices = field.choices
    return form
