from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest

from core.admin import panels
from core.admin.base import ReadOnlyAdmin
from core.admin.operations import operation
from core.admin.panels import Panel
from modelling.admin import charts
from modelling.admin.assays import TRAIN, training_form
from modelling.models import FeatureSet
from modelling.science.selection.vote import METHODS
from modelling.services.training import fitting, selection


@admin.register(FeatureSet)
class FeatureSetAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "chosen", "won", "created_at"]
    list_filter = ["assay"]
    list_select_related = ["assay"]

    @admin.display(description="Descriptors")
    def chosen(self, feature_set: FeatureSet) -> str:
        return ", ".join(feature_set.descriptors[:8]) + (", …" if len(feature_set.descriptors) > 8 else "")

    @admin.display(description="Share of the runs")
    def won(self, feature_set: FeatureSet) -> str:
        return f"{feature_set.share:.1%}"

    def panels(self, request: HttpRequest, feature_set: FeatureSet) -> list[Panel]:
        vote, settings, chosen = feature_set.vote, feature_set.selection, feature_set.descriptors
        target = selection.TARGETS[settings["target"]]
        details = {
            "Descriptors": ", ".join(chosen),
            "Share": f"{feature_set.share:.1%} of {vote['runs']:,} runs",
            "Dataset": panels.link(feature_set.dataset),
            "Pool": f"{settings['pool']}, with {vote['candidates']:,} descriptors that vary and are never missing",
            "Method": f"{METHODS[settings['method']].label}, seed {settings['seed']}",
            "Target": target,
            **_changes(feature_set),
        }
        others = [
            (f"{share:.1%}", ", ".join(name for name in group if name not in chosen), ", ".join(set(chosen) - {*group}))
            for group, share in vote["groups"][1:]
        ]
        frequent = vote["frequencies"][: max(20, len(chosen) + 5)]
        return [
            Panel("Feature set", panels.join(panels.facts(details), panels.notices(vote["notes"]))),
            Panel("Frequency", charts.frequencies(frequent, chosen), "The descriptors chosen most often.", wide=False),
            Panel("Correlations", charts.correlations([*chosen, target], vote["correlations"]), "Pearson's r.", False),
            Panel("Runners-up", panels.table(["Share", "With", "Instead of"], others, "The vote was unanimous.")),
        ]

    @operation(
        "Train a model",
        permission=TRAIN,
        icon="neurology",
        form=training_form,
        main=True,
        explanation="On this feature set and its dataset, with the networks of the recipe: by default, paper.",
    )
    def train(self, request: HttpRequest, feature_set: FeatureSet, **choices: Any) -> Model:
        return fitting.request_training(assay=feature_set.assay, feature_set=feature_set, **choices)


def _changes(feature_set: FeatureSet) -> dict[str, str]:
    before = FeatureSet.objects.filter(assay=feature_set.assay, version=feature_set.version - 1).first()
    if before is None:
        return {}
    return {
        "Version before": panels.link(before),
        "Gained since": ", ".join(name for name in feature_set.descriptors if name not in before.descriptors) or "None",
        "Lost since": ", ".join(name for name in before.descriptors if name not in feature_set.descriptors) or "None",
    }
