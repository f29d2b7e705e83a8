"""Progress held cursors, counters, times and the catalog's version. Each gets a table of its own."""

from datetime import UTC, datetime
from typing import Any

from django.db import migrations, models


def sort_out(apps: Any, editor: Any) -> None:
    def rows(model: str) -> Any:
        return apps.get_model("records", model).objects.using(editor.connection.alias)

    for row in rows("Cursor").all():
        if row.job == "catalog":
            rows("Catalog").create(id=1, version=row.position)
        elif row.job.startswith("count "):
            rows("Counter").create(name=row.job.removeprefix("count "), value=row.position)
        elif row.job in ("backup begun", "backup made", "worker seen"):
            rows("Milestone").create(name=row.job, at=datetime.fromtimestamp(row.position, UTC))
        else:
            continue
        rows("Cursor").filter(job=row.job).delete()


class Migration(migrations.Migration):
    dependencies = [("records", "0002_append_only")]
    operations = [
        migrations.RenameModel("Progress", "Cursor"),
        migrations.RenameField("Cursor", "number", "position"),
        migrations.CreateModel(
            "Catalog",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.BigIntegerField(default=0, help_text="It differs after every change.")),
            ],
        ),
        migrations.CreateModel(
            "Counter",
            [
                ("name", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("value", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            "Milestone",
            [
                ("name", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.RunPython(sort_out),
    ]
