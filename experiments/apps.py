from django.apps import AppConfig


class ExperimentsConfig(AppConfig):
    name = "experiments"
    verbose_name = "Bench"

    def ready(self) -> None:
        from experiments.services import (  # noqa: F401 (their jobs and importers)
            bench_upgrade,
            compound_filters,
            import_undoing,
            result_import,
            results,
            run_import,
        )
        from registry.services import curation, merging

        merging.compounds_merged.handled_by(results.follow_merge)
        merging.merge_undone.handled_by(results.follow_undone_merge)
        curation.form_corrected.handled_by(results.follow_form)
        curation.structure_corrected.handled_by(results.follow_structure)
        compound_filters.register()
