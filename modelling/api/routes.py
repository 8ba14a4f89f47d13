from modelling.api import blind_tests, descriptors, landscapes, relations, schedules, trained_models, versions

ROUTES = {
    "descriptor-tables": descriptors.DescriptorTableViewSet,
    "geometries": descriptors.GeometryViewSet,
    "related-assays": relations.RelatedAssaysViewSet,
    "datasets": versions.DatasetViewSet,
    "feature-sets": versions.FeatureSetViewSet,
    "models": trained_models.TrainedModelViewSet,
    "schedules": schedules.ScheduleViewSet,
    "landscapes": landscapes.LandscapeViewSet,
    "blind-tests": blind_tests.BlindTestViewSet,
}
