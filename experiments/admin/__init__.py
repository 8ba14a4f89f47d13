from experiments.admin import assays, experiments, results, runs  # noqa: F401 (register their pages)
