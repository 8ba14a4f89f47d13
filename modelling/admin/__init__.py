from modelling.admin import (  # noqa: F401
    assays,
    blind_tests,
    datasets,
    descriptors,
    feature_sets,
    landscapes,
    rankings,
    schedules,
    trained_models,
)
