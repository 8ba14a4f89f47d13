from modelling.admin import (  # noqa: F401
    assays,
    blind_tests,
    datasets,
    descriptors,
    feature_sets,
    schedules,
    trained_models,
)
