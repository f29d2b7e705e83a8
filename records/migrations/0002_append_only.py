"""Rules that only a trigger can hold.

SQLite drops a table's triggers when a migration rebuilds it, so such a migration must add them again.
"""

from typing import Any

from django.db import migrations

FORBIDDEN = {
    "event_never_updated": "UPDATE ON records_event",
    "event_never_deleted": "DELETE ON records_event",
    "record_never_deleted": "DELETE ON records_record",
}

REFUSE = """
CREATE OR REPLACE FUNCTION counterfoil_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN RAISE integrity_constraint_violation USING MESSAGE = TG_NAME; END $$
"""


def forbid(apps: Any, editor: Any) -> None:
    postgres = editor.connection.vendor == "postgresql"
    if postgres:
        editor.execute(REFUSE)
    for name, statement in FORBIDDEN.items():
        action = (
            "EXECUTE FUNCTION counterfoil_refuse()"
            if postgres
            else f"BEGIN SELECT RAISE(ABORT, '{name}'); END"
        )
        editor.execute(f"CREATE TRIGGER {name} BEFORE {statement} FOR EACH ROW {action}")


class Migration(migrations.Migration):
    dependencies = [("records", "0001_initial")]
    operations = [migrations.RunPython(forbid)]
