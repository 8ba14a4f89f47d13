from django.apps import AppConfig


class ExperimentsConfig(AppConfig):
    name = "experiments"
    verbose_name = "Bench"

    def ready(self) -> None:
        from experiments.services import compound_filters, result_import, results, run_import  # noqa: F401
        from registry.services.curation import compounds_merged

        compounds_merged.connect(results.follow_merge)
        compound_filters.register()
