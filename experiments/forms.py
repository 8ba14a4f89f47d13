"""The choices of the operations that the admin and REST share."""

from django import forms


class ReopenForm(forms.Form):
    reason = forms.CharField(help_text="It is kept in the experiment's history.")


class AttachmentForm(forms.Form):
    file = forms.FileField()
    flask = forms.CharField(required=False, help_text="Its label, if the file concerns one flask.")
