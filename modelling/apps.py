from django.apps import AppConfig


class ModellingConfig(AppConfig):
    name = "modelling"

    def ready(self) -> None:
        from experiments.services.evaluation import results_changed
        from modelling.services import import_undoing  # noqa: F401 (its rules)
        from modelling.services.blind_tests import lifecycle, prediction_import, scoring  # noqa: F401 (its importer)
        from modelling.services.discovery import candidates, landscapes  # noqa: F401 (its job)
        from modelling.services.features import table_import  # noqa: F401 (its importer)
        from modelling.services.training import retraining  # noqa: F401 (its job)
        from registry.services.curation import structure_corrected
        from registry.services.merging import compounds_merged, merge_undone

        results_changed.handled_by(scoring.rescore)
        results_changed.handled_by(landscapes.follow_results)
        compounds_merged.handled_by(lifecycle.follow_merge)
        structure_corrected.handled_by(lifecycle.follow_correction)
        merge_undone.handled_by(lifecycle.follow_undone_merge)
