"""A type's own fields, place and photo, and a source's details. No large table is rebuilt."""

from django.db import migrations, models

PHOTOS = [("", "No photo"), ("optional", "Optional"), ("required", "Required")]
TAKEN = "The phone has a photo, which follows by itself."


def circumstances(model: str) -> list[migrations.AddField]:
    return [
        migrations.AddField(model, "latitude", models.FloatField(null=True)),
        migrations.AddField(model, "longitude", models.FloatField(null=True)),
        migrations.AddField(model, "accuracy", models.FloatField(help_text="In metres.", null=True)),
        migrations.AddField(model, "photo_taken", models.BooleanField(help_text=TAKEN, null=True)),
    ]


def source_text(name: str, longest: int, about: str) -> migrations.RunSQL:
    """On SQLite, AddField would rebuild the table and so drop its triggers."""
    field: models.Field = models.CharField(
        blank=True, db_default="", default="", help_text=about, max_length=longest
    )
    return migrations.RunSQL(
        f"ALTER TABLE records_source ADD COLUMN {name} varchar({longest}) NOT NULL DEFAULT ''",
        state_operations=[migrations.AddField("source", name, field)],
    )


class Migration(migrations.Migration):
    dependencies = [("records", "0017_backup_beside_data")]

    operations = [
        migrations.AddField(
            "type",
            "own_fields",
            models.TextField(blank=True, help_text="As records/values/own_fields.py stores them."),
        ),
        migrations.AddField("type", "photo", models.CharField(blank=True, choices=PHOTOS, max_length=8)),
        migrations.AddField(
            "type", "place", models.BooleanField(default=False, help_text="The phone attaches where it is.")
        ),
        source_text("phone", 32, "In E.164."),
        source_text("account", 64, "No phone is sent it."),
        migrations.AddField("source", "latitude", models.FloatField(blank=True, null=True)),
        migrations.AddField("source", "longitude", models.FloatField(blank=True, null=True)),
        *circumstances("dispute"),
        *circumstances("record"),
        migrations.AddField(
            "record",
            "extra",
            models.JSONField(help_text="The type's own fields that are filled, by code, as text.", null=True),
        ),
        migrations.AddIndex(
            "record",
            models.Index(
                condition=models.Q(latitude__isnull=False), fields=["collected_at"], name="record_placed"
            ),
        ),
    ]
