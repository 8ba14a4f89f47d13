"""The choices of the operations that the admin and REST share."""

from django import forms


class ReopenForm(forms.Form):
    reason = forms.CharField(help_text="It is kept in the experiment's history.")


class AttachmentForm(forms.Form):
    file = forms.FileField()
    flask = forms.CharField(required=False, help_text="Its label, if the file concerns one flask.")


class NewAssayForm(forms.Form):
    metal = forms.CharField(required=False, help_text="Such as Mg. Assays on one metal learn from each other.")
    alloy = forms.CharField(required=False)
    method = forms.CharField(required=False, help_text="Without a method and a medium, it has the paper's protocol.")
    medium = forms.CharField(required=False)
    quantity = forms.CharField(required=False, help_text="Such as voltage. If empty, inhibition efficiency.")
    unit = forms.CharField(required=False)
    better = forms.ChoiceField(choices=[("higher", "Higher"), ("lower", "Lower")], initial="higher")
