"""The site's settings, read from the environment. Bad ones stop the start and say how to mend them."""

import functools
import ipaddress
import os
import secrets
import tempfile
import zoneinfo
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import environ
import platformdirs
import tzlocal
from django.core.exceptions import ImproperlyConfigured

from records.values import regions

env = environ.Env()

PREFERENCES = {
    "time_zone": "COUNTERFOIL_TIME_ZONE",
    "locale": "COUNTERFOIL_LOCALE",
    "currency": "COUNTERFOIL_CURRENCY",
}


@dataclass(frozen=True)
class Environment:
    demo: bool
    data_dir: Path
    secret_key: str
    database: dict[str, Any]
    url: SplitResult | None
    time_zone: str
    locale: str
    currency: str
    fixed_preferences: dict[str, str]  # Those that a variable sets, and its name.
    token_ttl: int
    backup_dir: Path | None
    backups_kept: int
    webhook_networks: list[ipaddress.IPv4Network | ipaddress.IPv6Network]


@functools.cache
def read() -> Environment:
    demo = bool(_text("COUNTERFOIL_DEMO"))
    data_dir = Path(_text("COUNTERFOIL_DATA_DIR") or platformdirs.user_data_dir("counterfoil"))
    data_dir = data_dir.expanduser().resolve()
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        if demo:
            data_dir /= "demo"
            data_dir.mkdir(mode=0o700, exist_ok=True)
        secret_key = _text("COUNTERFOIL_SECRET_KEY") or _stored_secret(data_dir / "secret-key")
        database = _database("" if demo else _text("DATABASE_URL"), data_dir)
    except OSError as error:
        raise _wrong("COUNTERFOIL_DATA_DIR", f"a directory that this user can write ({error})") from None
    if len(secret_key) < 50:
        raise _wrong(
            "COUNTERFOIL_SECRET_KEY", "at least 50 random characters, or unset to have one generated"
        )
    return Environment(
        demo=demo,
        data_dir=data_dir,
        secret_key=secret_key,
        database=database,
        url=_url(),
        time_zone=_time_zone(),
        locale=_locale(),
        currency=_currency(),
        fixed_preferences={name: variable for name, variable in PREFERENCES.items() if _text(variable)},
        token_ttl=_whole_number("COUNTERFOIL_TOKEN_TTL", 14 * 24 * 3600),
        backup_dir=_folder("COUNTERFOIL_BACKUP_DIR"),
        backups_kept=_whole_number("COUNTERFOIL_BACKUPS_KEPT", 7, least=0),
        webhook_networks=_networks("COUNTERFOIL_WEBHOOK_NETWORKS"),
    )


def _text(name: str) -> str:
    return str(env.ENVIRON.get(name, "")).strip()


def _wrong(name: str, wanted: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"{name} must be {wanted}.")


def _stored_secret(path: Path) -> str:
    if not path.exists():
        # Linked into place whole, so that two processes starting at once agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    return path.read_text().strip()


def _database(url: str, data_dir: Path) -> dict[str, Any]:
    if not url:
        path = data_dir / "counterfoil.sqlite3"
        if not path.exists():
            path.touch(mode=0o600)  # SQLite gives its other files the same permissions.
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": path,
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                # Writers queue at BEGIN; one that upgraded a read lock would fail at once instead.
                "transaction_mode": "IMMEDIATE",
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
                "timeout": 5,
            },
        }
    if not url.startswith(("postgres://", "postgresql://")):
        raise _wrong("DATABASE_URL", "like postgres://user:password@host/name, or unset for SQLite")
    try:
        database: dict[str, Any] = env.db_url_config(url)
    except ValueError:
        raise _wrong(
            "DATABASE_URL", "a valid URL; percent-encode special characters in the password"
        ) from None
    return database | {
        "CONN_MAX_AGE": None,
        "ENGINE": "counterfoil.postgresql",
        "CONN_HEALTH_CHECKS": True,
        "DISABLE_SERVER_SIDE_CURSORS": True,  # PgBouncer's transaction mode breaks them.
        "OPTIONS": {"connect_timeout": 5, "keepalives_idle": 30, "tcp_user_timeout": 30_000}
        | database.get("OPTIONS", {}),
    }


def _url() -> SplitResult | None:
    if not (text := _text("COUNTERFOIL_URL")):
        return None
    with suppress(ValueError):
        url = urlsplit(text.lower().rstrip("/"))
        if url.scheme in ("http", "https") and url.hostname and url.port != 0 and not any(url[2:]):
            return url
    raise _wrong("COUNTERFOIL_URL", "the site's address with no path, like https://milk.example.org")


def _time_zone() -> str:
    with suppress(zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        name = _text("COUNTERFOIL_TIME_ZONE") or regions.zone(tzlocal.get_localzone_name() or "UTC")
        if (present := regions.zone(name)) and regions.on_this_machine(name):
            return present
        if present and present != name:
            raise _wrong("COUNTERFOIL_TIME_ZONE", f"{present}, since this machine lacks the name {name}")
    raise _wrong("COUNTERFOIL_TIME_ZONE", "a zone name that this machine knows, like Africa/Nairobi")


def _currency() -> str:
    name = PREFERENCES["currency"]
    if _text(name) and not regions.currency(_text(name)):
        raise _wrong(name, "a currency's code, like KES")
    return _text(name).upper()


def _locale() -> str:
    if locale := regions.locale(_text("COUNTERFOIL_LOCALE") or "en"):
        return locale
    raise _wrong("COUNTERFOIL_LOCALE", "a locale like en, fr or sw_KE")


def _whole_number(name: str, default: int, *, least: int = 1) -> int:
    text = _text(name) or str(default)
    if not (text.isdecimal() and least <= int(text) < 10**10):
        raise _wrong(name, f"a whole number, {least} or more, like {default}")
    return int(text)


def _folder(name: str) -> Path | None:
    """It need not be there: a disk that is away must not stop the site."""
    if not (text := _text(name)):
        return None
    if not (path := Path(os.path.expanduser(text))).is_absolute():
        raise _wrong(name, "a folder's whole path, like /mnt/disk/counterfoil")
    return path


def _networks(name: str) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    try:
        return [ipaddress.ip_network(part) for part in _text(name).replace(",", " ").split()]
    except ValueError:
        raise _wrong(name, "address ranges, like 10.1.0.0/16,127.0.0.0/8") from None
