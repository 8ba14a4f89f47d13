from argparse import ArgumentParser
from typing import Any

from core.commands import Command as Base
from core.commands import add_form, form_values, positive
from core.errors import Refusal
from core.names import named
from experiments.models import Assay
from modelling.forms import TrainingForm
from modelling.models import FeatureSet
from modelling.services.training import fitting, promotion


class Command(Base):
    help = "Freeze an assay's results and train a new version of its model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--assay", required=True)
        parser.add_argument("--feature-set", type=positive, metavar="VERSION", help="train on this, with its dataset")
        add_form(parser, TrainingForm)

    def handle(self, *, assay: str, feature_set: int | None, **options: Any) -> None:
        given: dict[str, Any] = form_values(TrainingForm, options) | {"assay": named(Assay, assay)}
        if feature_set:
            given["feature_set"] = FeatureSet.objects.filter(assay=given["assay"], version=feature_set).first()
            if given["feature_set"] is None:
                raise Refusal(f"{assay} has no feature set {feature_set}.")
        model = self.run_job(lambda: fitting.request_training(**given))
        is_current = promotion.current_model(model.assay) == model
        rmse, of_mean = model.errors
        line = (model.version, model.recipe, rmse, is_current, of_mean, model.split)
        self.table(["version", "recipe", "rmse", "current", "rmse_of_mean", "split"], [line])
