"""Every setting that an operator may change comes from the environment; docs/running.md lists them."""

import os
from importlib.resources import files
from operator import attrgetter
from pathlib import Path
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from pulseline.data_folder import secret_key

env = environ.Env()

DATA_FOLDER = Path(env.str("PULSELINE_DATA", "") or "~/.local/share/pulseline").expanduser().resolve()
DATA_FOLDER.mkdir(mode=0o700, parents=True, exist_ok=True)
SECRET_KEY = os.environ.get("PULSELINE_SECRET_KEY") or secret_key(DATA_FOLDER)
DEBUG = env.bool("PULSELINE_DEBUG", False)

PUBLIC_URL = env.str("PULSELINE_URL", "").rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *env.list("PULSELINE_ALLOWED_HOSTS", default=[])]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    ALLAUTH_TRUSTED_PROXY_COUNT = 1

CORES = os.cpu_count() or 1
WEB_PROCESSES = env.int("PULSELINE_WEB_PROCESSES", 2)
WORKER_PROCESSES = env.int("PULSELINE_WORKER_PROCESSES", min(max(CORES, 2), 8))
TRAINING_THREADS = env.int("PULSELINE_TRAINING_THREADS", min(max(CORES // 2, 1), 4))
MAX_UPLOAD_BYTES = env.int("PULSELINE_MAX_UPLOAD_MB", 4096) * 2**20
DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 2**20

if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db("DATABASE_URL")}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_FOLDER / "pulseline.sqlite3"}}
DATABASES["default"] |= {"CONN_MAX_AGE": 300, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # Otherwise an erased athlete would stay readable in the file's free pages.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
BROKER_URL = env.str("BROKER_URL", "") or f"sqla+sqlite:///{DATA_FOLDER / 'broker.sqlite3'}"
# In the database, so that limits on failed sign-ins hold across processes
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "pulseline_cache",
        # A full cache drops counts that are still running.
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

MEDIA_ROOT = DATA_FOLDER / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
STATIC_URL = "/static/"
STATICFILES_DIRS = [("plotly", str(files("plotly") / "package_data"))]
WHITENOISE_USE_FINDERS = True

INSTALLED_APPS = [
    "frontend",
    "worker",
    "coaching",
    "forecasting",
    "physiology",
    "athletes",
    "pulseline.jobs",
    "pulseline.teams",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "pulseline.middleware.limit_request_size",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "pulseline.middleware.unscope_admin",
]
ROOT_URLCONF = "frontend.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]
TILE_URL, TILE_CREDIT = env.str("PULSELINE_TILE_URL", ""), env.str("PULSELINE_TILE_CREDIT", "")
TILE_ORIGINS = ["{0.scheme}://{0.netloc}".format(urlsplit(TILE_URL))] if urlsplit(TILE_URL).netloc else []
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "style-src": ["'self'", "'unsafe-inline'"],
        "img-src": ["'self'", "data:", "blob:", *TILE_ORIGINS],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    },
}
LANGUAGE_CODE = "en-gb"
TIME_ZONE = "UTC"
USE_I18N = False

AUTH_USER_MODEL = "teams.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_ADAPTER = "pulseline.teams.accounts.InvitationOnlyAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "Pulseline: "
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
ACCOUNT_SESSION_REMEMBER = True
# A whole team may join or sign in from one network.
ACCOUNT_RATE_LIMITS = {"signup": "60/m/ip", "login": "60/m/ip"}
ACCOUNT_USER_DISPLAY = attrgetter("email")
MFA_ADAPTER = "pulseline.teams.accounts.TwoFactorAdapter"
MFA_TOTP_ISSUER = "Pulseline"
MFA_TOTP_TOLERANCE = 1
# A server without email can verify no address.
MFA_ALLOW_UNVERIFIED_EMAIL = True

NEW_TEAMS = env.str("PULSELINE_NEW_TEAMS", "").lower() or "operator"
if NEW_TEAMS not in ("operator", "coaches", "anyone"):
    raise ImproperlyConfigured("PULSELINE_NEW_TEAMS must be operator, coaches or anyone.")
SENDS_EMAIL = bool(env.str("EMAIL_URL", ""))
vars().update(env.email_url_config(env.str("EMAIL_URL", "") or "dummymail://"))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str("PULSELINE_FROM_EMAIL", "pulseline@localhost")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "pulseline.api.authentication.BearerAuthentication",
        "pulseline.api.authentication.BrowserAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["pulseline.api.formats.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["pulseline.api.formats.JsonRenderer"],
    "DEFAULT_PAGINATION_CLASS": "pulseline.api.formats.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "pulseline.api.errors.explain_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Pulseline API",
    "VERSION": "1",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`. Field names end in their unit, and a missing value is null.",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "ENUM_NAME_OVERRIDES": {
        "ModelledSportEnum": "athletes.models.ModelledSport",
        "DeliveryEnum": "coaching.models.Delivery",
        "RoleEnum": "pulseline.teams.models.Role",
        "StatusEnum": "pulseline.jobs.models.Status",
        "HeartRateModelEnum": "physiology.drift.api.MODEL_NAMES",
        "GasModelEnum": "physiology.oxygen.api.GAS_MODELS",
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {
        # /healthz answers 503 at every start.
        "not_503": {"()": "django.utils.log.CallbackFilter", "callback": lambda r: getattr(r, "status_code", 0) != 503}
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["not_503"]}},
    "root": {"handlers": ["console"], "level": env.str("PULSELINE_LOG_LEVEL", "WARNING").upper()},
    # Django would log every 404 with its path, and the paths of one-time links are secrets.
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
