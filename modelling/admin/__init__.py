from modelling.admin import (  # noqa: F401
    assays,
    blind_tests,
    datasets,
    descriptors,
    feature_sets,
    landscapes,
    schedules,
    trained_models,
)
