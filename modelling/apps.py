from django.apps import AppConfig


class ModellingConfig(AppConfig):
    name = "modelling"

    def ready(self) -> None:
        from experiments.services.evaluation import results_changed
        from modelling.services import (  # noqa: F401 (their jobs and importers)
            blind_tests,
            candidates,
            import_undoing,
            landscapes,
            prediction_import,
            retraining,
            scoring,
            table_import,
        )
        from registry.services.curation import structure_corrected
        from registry.services.merging import compounds_merged, merge_undone

        results_changed.connect(scoring.rescore)
        results_changed.connect(landscapes.follow_results)
        compounds_merged.connect(blind_tests.follow_merge)
        structure_corrected.connect(blind_tests.follow_correction)
        merge_undone.connect(blind_tests.follow_undone_merge)
