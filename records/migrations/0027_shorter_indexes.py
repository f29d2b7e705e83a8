"""Few records share an instant, so both databases order those by id without its being in the index."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("records", "0026_source_links")]

    operations = [
        migrations.RemoveIndex("record", "record_by_time"),
        migrations.RemoveIndex("record", "record_by_source"),
        migrations.AddIndex("record", models.Index(fields=["collected_at"], name="record_by_time")),
        migrations.AddIndex(
            "record", models.Index(fields=["source", "collected_at"], name="record_by_source")
        ),
    ]
