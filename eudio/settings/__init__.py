import gc
import os
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path

import django_stubs_ext

from core import folders
from eudio import navigation
from eudio.settings.services import *  # noqa: F403
from eudio.settings.services import HOME
from eudio.settings.tls import *  # noqa: F403

django_stubs_ext.monkeypatch()
# At Python's default of 700, an import's batches outlive the young collections, and so set off full ones that walk
# everything read so far. That took a quarter of the time for a large file of readings.
gc.set_threshold(100_000)


ROOT = Path(__file__).resolve().parents[2]
SECRET_KEY = HOME.secret_key()
DEBUG = False
if not os.access(os.environ.get("HOME", ""), os.W_OK):
    # numba and the installer of PostgreSQL keep caches there, and fail without. A service's account may have no home.
    os.environ.setdefault("XDG_CACHE_HOME", str(HOME.path / "cache"))

INSTALLED_APPS = [
    "eudio",
    "modelling",
    "experiments",
    "registry",
    "core",
    "unfold.apps.BasicAppConfig",
    "unfold.contrib.filters",
    "eudio.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_celery_beat",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "pghistory",
    "pgtrigger",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "eudio.error_pages.refuse_nul",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "pghistory.middleware.HistoryMiddleware",
    "core.audit.middleware",
    "core.waiting.middleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "eudio.urls"
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [folders.TEMPLATES],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
# By name and address together, so that nobody can lock a colleague out from elsewhere.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_HANDLER = "eudio.logins.Throttle"
AXES_CLIENT_IP_CALLABLE = "eudio.logins.client_address"
AXES_LOCKOUT_CALLABLE = "eudio.logins.locked_out"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_VERBOSE = False

USE_I18N = False
FORMAT_MODULE_PATH = "eudio.formats"

STATIC_URL = "/static/"
_plotly = find_spec("plotly")
assert _plotly and _plotly.origin
STATICFILES_DIRS = [("plotly", Path(_plotly.origin).parent / "package_data")]
WHITENOISE_USE_FINDERS = True

DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
# Apart from uploaded files: a thousand molfiles, or a million readings.
DATA_UPLOAD_MAX_MEMORY_SIZE = 25 * 10**6

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "ERROR"},
    # Otherwise each refusal is logged, a lacking permission with its traceback.
    "loggers": {"django.request": {"level": "ERROR"}},
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "core.api.access.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["core.api.access.ModelPermissions"],
    "DEFAULT_PARSER_CLASSES": [
        "core.api.parsing.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "core.api.parsing.Negotiation",
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["core.api.filters.Filters"],
    "DEFAULT_PAGINATION_CLASS": "core.api.paging.Pagination",
    "DEFAULT_SCHEMA_CLASS": "core.api.schema.Schema",
    "EXCEPTION_HANDLER": "core.api.errors.handle_exception",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Eudio",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "docExpansion": "none", "filter": True},
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

UNFOLD = {
    "SITE_TITLE": "Eudio",
    "SITE_HEADER": "Eudio",
    "SITE_SYMBOL": "science",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "href": "data:,"}],
    "DASHBOARD_CALLBACK": "eudio.dashboard.add_loop",
    "STYLES": [f"{STATIC_URL}core/eudio.css"],
    "SIDEBAR": {"navigation": navigation.SIDEBAR},
    "COLORS": {
        "primary": {
            "50": "#f0fdfa",
            "100": "#ccfbf1",
            "200": "#99f6e4",
            "300": "#5eead4",
            "400": "#2dd4bf",
            "500": "#14b8a6",
            "600": "#0f8378",
            "700": "#0f766e",
            "800": "#115e59",
            "900": "#134e4a",
            "950": "#042f2e",
        }
    },
}
