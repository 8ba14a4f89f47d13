from django.contrib import admin
from django.contrib.auth.decorators import login_required
from django.urls import include, path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView
from rest_framework.permissions import IsAuthenticated
from rest_framework.routers import DefaultRouter

from core import health
from core.api import imports, jobs
from experiments.api import assays, bench, results
from modelling.api import blind_tests, descriptors, schedules, trained_models, versions
from registry.api import batches, compounds

router = DefaultRouter()
router.include_format_suffixes = False
router.APIRootView.permission_classes = [IsAuthenticated]
for prefix, viewset in {
    "compounds": compounds.CompoundViewSet,
    "batches": batches.BatchViewSet,
    "catalogues": batches.CatalogueViewSet,
    "materials": assays.MaterialViewSet,
    "protocols": assays.ProtocolViewSet,
    "assays": assays.AssayViewSet,
    "experiments": bench.ExperimentViewSet,
    "runs": bench.RunViewSet,
    "attachments": bench.AttachmentViewSet,
    "results": results.ResultViewSet,
    "descriptor-tables": descriptors.DescriptorTableViewSet,
    "geometries": descriptors.GeometryViewSet,
    "datasets": versions.DatasetViewSet,
    "feature-sets": versions.FeatureSetViewSet,
    "models": trained_models.TrainedModelViewSet,
    "schedules": schedules.ScheduleViewSet,
    "blind-tests": blind_tests.BlindTestViewSet,
    "imports": imports.ImportViewSet,
    "jobs": jobs.JobViewSet,
}.items():
    router.register(prefix, viewset)

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
    path("api/v1/", include(router.urls)),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", login_required(SpectacularSwaggerView.as_view(url_name="schema")), name="api-docs"),
    path("health/", health.view),
]
