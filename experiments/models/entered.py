from django.db import models


class Entered(models.Model):
    """A row that remembers what else its file said, and which of its values nobody gave."""

    extra = models.JSONField("other columns", default=dict, db_default={}, editable=False)
    defaults = models.JSONField(
        default=dict, db_default={}, editable=False, help_text="The fields that were not given, with the values taken."
    )

    class Meta:
        abstract = True

    def fill(self, field: str, default: float | None) -> None:
        """Takes the default if the field is empty. A value that has since been changed is no default any more."""
        if getattr(self, field) is None and default is not None:
            setattr(self, field, default)
            self.defaults = self.defaults | {field: default}
        elif self.defaults.get(field) != getattr(self, field):
            self.mark_given(field)

    def mark_given(self, field: str) -> None:
        self.defaults = {name: value for name, value in self.defaults.items() if name != field}

    def shown(self, field: str) -> str:
        return f"{getattr(self, field):g}" + (" (default)" if field in self.defaults else "")
