import hashlib
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path

from counterfoil import environment
from records.values import regions

_site = environment.read()
_package = Path(__file__).resolve().parent
# A wheel carries templates and static files inside the package; a checkout has them beside it.
ASSETS = _package if (_package / "templates").is_dir() else _package.parent

DEMO = _site.demo
DATA_DIR = _site.data_dir
SITE_URL = _site.url.geturl() if _site.url else ""
TOKEN_TTL = timedelta(seconds=_site.token_ttl)
BACKUP_DIR = _site.backup_dir
BACKUPS_KEPT = _site.backups_kept
WEBHOOK_NETWORKS = _site.webhook_networks

DEBUG = False
SECRET_KEY = _site.secret_key
DATABASES = {"default": _site.database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
ROOT_URLCONF = "counterfoil.urls"
WSGI_APPLICATION = "counterfoil.wsgi.application"

# django.contrib.admin is left out: it would write past the guard.
INSTALLED_APPS = [
    "counterfoil",
    "ops_console",
    "records",
    "accounts",
    "axes",
    "django_htmx",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "counterfoil.middleware.log_line",
    "counterfoil.lean_answers.middleware",
    "django.middleware.security.SecurityMiddleware",
    "counterfoil.middleware.Compression",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "counterfoil.lean_scripts.middleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "counterfoil.middleware.own_headers",
    "django.middleware.locale.LocaleMiddleware",
    "counterfoil.middleware.reader",
    "counterfoil.wording.middleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "accounts.middleware.UserMiddleware",
    "counterfoil.middleware.whole_body",
    "accounts.middleware.SignInMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "records.templatetags.components",
                "records.templatetags.display",
                "records.templatetags.money",
                "records.templatetags.names",
                "records.templatetags.photos",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
                "records.web.pages.site",
                "records.web.letterhead.variables",
            ],
        },
    }
]
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"

# A digest of all that a phone keeps. Static addresses hold it, so a browser may keep each for good.
_kept = [
    path.read_bytes() for folder in ("static", "templates") for path in sorted((ASSETS / folder).rglob("*.*"))
]
_sent = [
    path
    for name in ("web/words", "values")
    for path in sorted((_package.parent / "records" / name).glob("*.py"))
]
_kept += [path.read_bytes() for path in [*_sent, *sorted(_package.rglob("*.mo"))]]
_kept.append(f"{DEMO} {version('counterfoil')} {version('django-htmx')}".encode())
BUILD = hashlib.sha256(b"".join(_kept)).hexdigest()[:12]
STATIC_URL = f"/static/{BUILD}/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_ALLOW_ALL_ORIGINS = False
WHITENOISE_IMMUTABLE_FILE_TEST = "."

DEFAULT_PREFERENCES = {"time_zone": _site.time_zone, "locale": _site.locale, "currency": _site.currency}
FIXED_PREFERENCES = _site.fixed_preferences
# records/site/preferences.py replaces these while a process runs, so read them at each use.
TIME_ZONE = _site.time_zone
SITE_LOCALE = _site.locale
SITE_NAME = SITE_CONTACT = ""
SOURCE_WORD = "source"
RELEASE = regions.release(BUILD, TIME_ZONE, SITE_LOCALE)

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("fr", "Français"), ("es", "Español"), ("sw", "Kiswahili")]
CONSOLE_LANGUAGES = ["en"]
LOCALE_PATHS = [_package / "locale"]

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"
SESSION_ENGINE = "counterfoil.sessions"
SESSION_COOKIE_AGE = 30 * 24 * 3600

# The name and the address together, so that a stranger cannot lock a collector out everywhere.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_VERBOSE = False
# A mistyped sign-in code is nearly the real one.
AXES_SENSITIVE_PARAMETERS = ["username", "ip_address", "code", "draft"]
AXES_USERNAME_CALLABLE = "accounts.throttle.username"
AXES_CLIENT_IP_CALLABLE = "accounts.throttle.address"
AXES_LOCKOUT_CALLABLE = "accounts.throttle.locked_out"

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _site.url:
    ALLOWED_HOSTS.append(_site.url.netloc.removesuffix(f":{_site.url.port}"))
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
BEHIND_PROXY = SITE_URL.startswith("https:")  # serve speaks plain HTTP, so a proxy holds the certificate.
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = BEHIND_PROXY
if BEHIND_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST, SECURE_REDIRECT_EXEMPT = (
        True,
        SITE_URL.removeprefix("https://"),
        ["^healthz$"],
    )
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
# HSTS for subdomains, and preloading, are for the domain's owner to decide.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
CSRF_FAILURE_VIEW = "records.web.refill.csrf_failure"
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 2**20 + 2**16  # A file and its form. See whole_body for the rest.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 12_000  # A sheet of 500 stops, with twelve fields and a tick on each row.
CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'self'",
        "img-src 'self' data:",  # The stylesheet's icons.
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'none'",
    ]
)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    # Every request has its line already.
    "filters": {
        "only_crashes": {
            "()": "django.utils.log.CallbackFilter",
            "callback": lambda record: record.exc_info and record.status_code >= 500,
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": []},
        "django.request": {"filters": ["only_crashes"]},
        "counterfoil": {"level": "INFO"},
    },
}
