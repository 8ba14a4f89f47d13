from modelling.admin import assays, blind_tests, datasets, descriptors, feature_sets, trained_models  # noqa: F401
