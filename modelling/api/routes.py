from modelling.api import (
    archives,
    blind_tests,
    descriptors,
    landscapes,
    rankings,
    relations,
    schedules,
    trained_models,
    versions,
)

ROUTES = {
    "descriptor-tables": descriptors.DescriptorTableViewSet,
    "geometries": descriptors.GeometryViewSet,
    "related-assays": relations.RelatedAssaysViewSet,
    "assay-archives": archives.AssayArchiveViewSet,
    "datasets": versions.DatasetViewSet,
    "feature-sets": versions.FeatureSetViewSet,
    "models": trained_models.TrainedModelViewSet,
    "schedules": schedules.ScheduleViewSet,
    "landscapes": landscapes.LandscapeViewSet,
    "rankings": rankings.RankingViewSet,
    "blind-tests": blind_tests.BlindTestViewSet,
}
