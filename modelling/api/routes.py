from modelling.api import blind_tests, descriptors, schedules, trained_models, versions

ROUTES = {
    "descriptor-tables": descriptors.DescriptorTableViewSet,
    "geometries": descriptors.GeometryViewSet,
    "datasets": versions.DatasetViewSet,
    "feature-sets": versions.FeatureSetViewSet,
    "models": trained_models.TrainedModelViewSet,
    "schedules": schedules.ScheduleViewSet,
    "blind-tests": blind_tests.BlindTestViewSet,
}
