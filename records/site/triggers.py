"""The triggers that migrations make. SQLite drops a table's without a word when the table is rebuilt."""

from django.db import connection

EXPECTED = {
    "event_never_updated",
    "event_never_renumbered",
    "event_never_deleted",
    "record_never_deleted",
    "handover_never_updated",
    "handover_never_deleted",
    "handover_line_never_updated",
    "handover_line_never_deleted",
    "photo_never_updated",
    "photo_never_deleted",
    "period_never_updated",
    "period_never_deleted",
    "periodline_never_updated",
    "periodline_never_deleted",
    "payment_never_updated",
    "payment_never_deleted",
    "source_numbered_when_added",
    "source_numbered_when_changed",
}

_IN_FORCE = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
    "postgresql": """SELECT tgname FROM pg_trigger
        WHERE NOT tgisinternal AND tgenabled IN ('O', 'A') AND pg_table_is_visible(tgrelid)""",
}


def in_force() -> set[str]:
    with connection.cursor() as cursor:
        cursor.execute(_IN_FORCE[connection.vendor])
        return {name for (name,) in cursor.fetchall()}
