from django.db import models

from core import audit
from experiments.models import Assay


@audit.tracked(creation=True)
class Relation(models.Model):
    """A person's choice of whether one assay's models learn from another. Without one, the default holds."""

    assay = models.ForeignKey(Assay, models.CASCADE, related_name="relations")
    other = models.ForeignKey(Assay, models.CASCADE, related_name="+")
    related = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assay", "other"], name="one_relation_per_pair"),
            models.CheckConstraint(condition=~models.Q(assay=models.F("other")), name="no_relation_to_itself"),
        ]

    def __str__(self) -> str:
        return f"{self.assay} {'learns' if self.related else 'does not learn'} from {self.other}"
