from django.contrib import admin
from django.contrib.auth.decorators import login_required
from django.urls import include, path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView

from core import health
from core.api import routes as core
from core.api.router import Router
from eudio import error_pages
from experiments.api import routes as experiments
from modelling.api import routes as modelling
from registry.api import routes as registry

router = Router()
for prefix, viewset in (registry.ROUTES | experiments.ROUTES | modelling.ROUTES | core.ROUTES).items():
    router.register(prefix, viewset)

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
    path("api/v1/", include(router.urls)),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", login_required(SpectacularSwaggerView.as_view(url_name="schema")), name="api-docs"),
    path("health/", health.view),
]
handler403, handler404, handler500 = error_pages.forbidden, error_pages.not_found, error_pages.failed
