"""A source may be shared, and the database numbers every change to one, so that no writer can forget to."""

from typing import Any

from django.db import migrations, models

# The last is for a row that was loaded before a change and saved after it.
CHANGED = """(NEW.code, NEW.name, NEW.area, NEW.active, coalesce(NEW.merged_into_id, 0))
    <> (OLD.code, OLD.name, OLD.area, OLD.active, coalesce(OLD.merged_into_id, 0))
    OR NEW.revision < OLD.revision"""

# The lock lasts until commit, so a lower number can never appear after a higher one was read.
NUMBER = """
CREATE OR REPLACE FUNCTION counterfoil_number_source() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(TG_RELID::integer, 0);
    NEW.revision := nextval('records_source_revision');
    RETURN NEW;
END $$
"""
HIGHEST = "(SELECT max(revision) FROM records_source)"

STATEMENTS = {
    "postgresql": [
        "CREATE SEQUENCE records_source_revision OWNED BY records_source.revision",
        "SELECT setval('records_source_revision', coalesce(max(revision), 1)) FROM records_source",
        NUMBER,
        """CREATE TRIGGER source_numbered_when_added BEFORE INSERT ON records_source
        FOR EACH ROW EXECUTE FUNCTION counterfoil_number_source()""",
        f"""CREATE TRIGGER source_numbered_when_changed BEFORE UPDATE ON records_source
        FOR EACH ROW WHEN ({CHANGED}) EXECUTE FUNCTION counterfoil_number_source()""",
    ],
    "sqlite": [
        f"""CREATE TRIGGER source_numbered_when_added AFTER INSERT ON records_source
        BEGIN UPDATE records_source SET revision = {HIGHEST} + 1 WHERE id = NEW.id; END""",
        f"""CREATE TRIGGER source_numbered_when_changed AFTER UPDATE ON records_source WHEN {CHANGED}
        BEGIN UPDATE records_source SET revision = max(OLD.revision, {HIGHEST}) + 1 WHERE id = NEW.id; END""",
    ],
}


def number(apps: Any, editor: Any) -> None:
    editor.execute("UPDATE records_source SET revision = id")
    editor.connection.check_constraints()  # PostgreSQL alters no table that has checks pending.
    for statement in STATEMENTS[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [
        ("records", "0011_flags_follow_records"),
    ]

    operations = [
        migrations.AddField(
            model_name="source",
            name="revision",
            field=models.BigIntegerField(
                db_default=0,
                default=0,
                editable=False,
                help_text="A trigger numbers each change that phones need, in the order of commit.",
            ),
        ),
        migrations.AddField(
            model_name="source",
            name="shared",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="It stands for many people, so its records are not look-alikes.",
            ),
        ),
        migrations.AddIndex(
            model_name="source",
            index=models.Index(fields=["revision"], name="source_by_revision"),
        ),
        migrations.RunPython(number),
    ]
