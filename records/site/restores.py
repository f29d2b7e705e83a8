"""Put a backup in the place of the site's data."""

import sqlite3
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import Error, connection, connections, transaction
from django.db.migrations.loader import MigrationLoader

from records.db import keyset
from records.guard.answers import Invalid
from records.history import events
from records.history.events import Act
from records.models import Event, Milestone, Preference, Restoration
from records.site import backups, preferences
from records.values import times


def restore(path: Path, *, now: datetime, keep: bool = True) -> tuple[Restoration, Path | None]:
    """Replace everything. Returns the period lost, and a copy of what was replaced.

    A SQLite backup can go into PostgreSQL, which is how a site moves.
    """
    chosen = _present_preferences()
    with path.open("rb") as file:
        start = file.read(16)
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as scratch:
        if start.startswith(b"SQLite format 3"):
            copy = _checked_copy(path, Path(scratch, "copy.sqlite3"))
            kept = _make_way(now, keep=keep)
            _copy_rows(copy) if connection.vendor == "postgresql" else _copy_pages(copy)
        elif start.startswith(b"PGDMP") and connection.vendor == "postgresql":
            script = _checked_script(path, Path(scratch, "restore.sql"))
            kept = _make_way(now, keep=keep)
            _run_script(script)
        else:
            raise backups.refusal(
                f"{path} is not a backup that this database can take. One of PostgreSQL needs DATABASE_URL."
            )
    connection.close()
    call_command("migrate", verbosity=0, skip_checks=True)
    # A backup from before they were chosen must not send the site back to the machine's zone.
    Preference.objects.bulk_create(
        [Preference(name, value) for name, value in chosen.items()], ignore_conflicts=True
    )
    preferences.load()
    latest = Event.objects.order_by("-id").values_list("at", flat=True).first() or now
    with transaction.atomic():
        since = Milestone.last(Milestone.Name.BACKUP_BEGUN) or latest
        # A file that was copied by hand may be later than the last backup that it knows of.
        lost = Restoration.objects.create(lost_from=max(since, latest), lost_until=now)
        events.of_setup(
            "restore", f"Restored a backup made at {times.iso(lost.lost_from)}", Act(None, now)
        ).save()
    return lost, kept


def _present_preferences() -> dict[str, str]:
    try:
        return preferences.chosen()
    except Error:  # What is being replaced may be damaged, or from an earlier release.
        return {}


def _make_way(now: datetime, *, keep: bool) -> Path | None:
    kept = _keep_present(now) if keep else None
    # This file of release 0.1.0 belongs to the data that is going. Left here, it would be migrated into an
    # old backup, over the preferences in that backup's own history.
    if (file := settings.DATA_DIR / "preferences.json").exists():
        file.replace(file.with_name("before-restore-preferences.json"))
    return kept


def _keep_present(now: datetime) -> Path:
    path = settings.DATA_DIR / f"before-restore-{now:%Y%m%d-%H%M%S-%f}"
    try:
        backups.write(path)
    except (Error, Invalid, OSError) as error:
        raise backups.refusal(
            f"The present data could not be copied first: {error}. To go on anyway, pass --no-copy."
        ) from None
    return path


def _check_migrations(applied: set[tuple[str, str]], path: Path) -> None:
    if ("records", "0001_initial") not in applied:
        raise backups.refusal(f"{path} is not a Counterfoil backup.")
    if applied - set(MigrationLoader(None).disk_migrations):
        raise backups.refusal(f"{path} is from a newer Counterfoil. Upgrade first.")


def _checked_copy(path: Path, copy: Path) -> Path:
    try:
        with (
            closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            source.backup(target)
            if target.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it fails SQLite's own check")
            _check_migrations(set(target.execute("SELECT app, name FROM django_migrations")), path)
    except sqlite3.Error as error:
        raise backups.refusal(f"{path} is damaged, or is not a Counterfoil backup: {error}.") from None
    return copy


def _copy_pages(copy: Path) -> None:
    """Into the open database, under its lock, so that a running server sees one or the other."""
    live = Path(connection.settings_dict["NAME"])
    connection.close()
    try:
        with closing(sqlite3.connect(copy)) as source, closing(sqlite3.connect(live, timeout=60)) as target:
            source.backup(target)
    except sqlite3.DatabaseError as error:
        raise backups.refusal(
            f"{live} cannot be replaced ({error}). Stop the server, move it aside and try again."
        ) from None


def _copy_rows(copy: Path) -> None:
    source = {"ENGINE": "django.db.backends.sqlite3", "NAME": copy}
    connections.settings["backup"] = connections.configure_settings({"default": source})["default"]
    for alias in ("default", "backup"):
        call_command("migrate", database=alias, verbosity=0, skip_checks=True)
    models = [model for app in ("accounts", "records") for model in apps.get_app_config(app).get_models()]
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"TRUNCATE {', '.join(model._meta.db_table for model in models)}")
        for model in models:
            for rows in keyset.batches(model._base_manager.using("backup")):
                model._base_manager.using("default").bulk_create(rows)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
    connections["backup"].close()


def _checked_script(path: Path, script: Path) -> Path:
    """Unpacked whole before anything is dropped."""
    unpack = ("pg_restore", "--no-owner", "--no-privileges")
    listing = backups.postgres(
        *unpack, "--data-only", "--table=django_migrations", "--file=-", "--", str(path), connect=False
    )
    rows = (line.split("\t") for line in listing.splitlines())
    _check_migrations({(row[1], row[2]) for row in rows if len(row) == 4}, path)
    backups.postgres(*unpack, "--clean", "--if-exists", f"--file={script}", "--", str(path), connect=False)
    return script


def _run_script(script: Path) -> None:
    # The backup drops what it knows of. Tables that a later release added must go too.
    ours = connection.introspection.django_table_names(only_existing=True)
    drop = (
        "".join(f"DROP TABLE IF EXISTS {connection.ops.quote_name(name)} CASCADE;" for name in ours)
        or "SELECT 1"
    )
    connection.close()
    backups.postgres(
        "psql",
        "--no-psqlrc",
        "--single-transaction",
        "--set=ON_ERROR_STOP=1",
        f"--command={drop}",
        f"--file={script}",
    )
