"""How the database's tables stand against this release's."""

from django.core.management import call_command
from django.db import connection


def is_new() -> bool:
    """No release has made its tables yet."""
    return "records_event" not in connection.introspection.table_names()


def is_behind() -> bool:
    try:
        call_command("migrate", "--check", verbosity=0, skip_checks=True)
    except SystemExit:  # Its way of saying that there are migrations to apply.
        return True
    return False
