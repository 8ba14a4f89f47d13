from core.api import imports, jobs

ROUTES = {
    "imports": imports.ImportViewSet,
    "jobs": jobs.JobViewSet,
}
