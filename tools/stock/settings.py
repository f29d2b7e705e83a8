"""What `django-admin startproject` gives, with debug off and the database connection kept open."""

import os

import environ

SECRET_KEY = "only-for-measuring"
ALLOWED_HOSTS = ["127.0.0.1"]
ROOT_URLCONF = "tools.stock.views"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
INSTALLED_APPS = [
    *(f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions", "messages")),
    "tools.stock",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
_PAGES = {
    "form": '<!doctype html><form method="post">{% csrf_token %}{{ form }}<button>Save</button></form>',
    "receipt": "<!doctype html>{{ it.id }} {{ it.quantity }} {{ it.type }} {{ it.source }} {{ it.note }}",
}
_LOADER = ("django.template.loaders.cached.Loader", [("django.template.loaders.locmem.Loader", _PAGES)])
TEMPLATES = [
    {"BACKEND": "django.template.backends.django.DjangoTemplates", "OPTIONS": {"loaders": [_LOADER]}}
]
if url := os.environ["DATABASE_URL"]:
    _database = environ.Env.db_url_config(url)
else:
    _options = {
        "transaction_mode": "IMMEDIATE",
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": "stock.sqlite3", "OPTIONS": _options}
DATABASES = {"default": _database | {"CONN_MAX_AGE": None}}
