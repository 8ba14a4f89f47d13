from experiments.admin import assays, experiments, reaction_results, results, runs  # noqa: F401 (register their pages)
