"""Rules that only a trigger can hold.

SQLite drops a table's triggers when a migration rebuilds it, so such a migration must add them again.
"""

from typing import Any

from django.db import migrations

# An event gets its number once, after commit. Nothing else about it may change.
CONTENT = (
    "id, uuid, type, at, actor_id, reason, record_id, version, dispute_id, former_source_id, routine, payload"
)

FORBIDDEN = {
    "event_never_updated": f"UPDATE OF {CONTENT} ON records_event FOR EACH ROW",
    "event_never_renumbered": "UPDATE OF number ON records_event FOR EACH ROW WHEN (OLD.number IS NOT NULL)",
    "event_never_deleted": "DELETE ON records_event FOR EACH ROW",
    "record_never_deleted": "DELETE ON records_record FOR EACH ROW",
    "handover_never_updated": "UPDATE ON records_handover FOR EACH ROW",
    "handover_never_deleted": "DELETE ON records_handover FOR EACH ROW",
    "handover_line_never_updated": "UPDATE ON records_handoverline FOR EACH ROW",
    "handover_line_never_deleted": "DELETE ON records_handoverline FOR EACH ROW",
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
        editor.execute(f"CREATE TRIGGER {name} BEFORE {statement} {action}")


class Migration(migrations.Migration):
    dependencies = [("records", "0001_initial")]
    operations = [migrations.RunPython(forbid)]
