from django.apps import AppConfig


class ModellingConfig(AppConfig):
    name = "modelling"

    def ready(self) -> None:
        from experiments.services.evaluation import results_changed
        from modelling.services import blind_tests, candidates, retraining, table_import  # noqa: F401 (their jobs)
        from registry.services.curation import compounds_merged

        results_changed.connect(blind_tests.rescore)
        compounds_merged.connect(blind_tests.follow_merge)
