from django.db import models


class Receipt(models.Model):
    """Proof that a form has been acted on, so that a double click or a reload does nothing twice."""

    key = models.CharField(primary_key=True, max_length=64, help_text="A hash of the form's ticket and its values.")
    address = models.TextField(help_text="The page that it led to.")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Receipt for {self.address}"
