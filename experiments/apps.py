from django.apps import AppConfig


class ExperimentsConfig(AppConfig):
    name = "experiments"
    verbose_name = "Bench"

    def ready(self) -> None:
        from experiments.services import bench_upgrade, compound_filters, result_import, results, run_import  # noqa: F401
        from registry.services import curation, merging

        merging.compounds_merged.connect(results.follow_merge)
        merging.merge_undone.connect(results.follow_undone_merge)
        curation.form_corrected.connect(results.follow_form)
        compound_filters.register()
