from typing import Any

from django.db import migrations, models
from django.utils import timezone

import records.models.source_links


def make_key(apps: Any, schema_editor: Any) -> None:
    """Now, so that every backup has it."""
    keys = apps.get_model("records", "LinkKey").objects
    keys.using(schema_editor.connection.alias).create(made_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [("records", "0025_exception_indexes")]

    operations = [
        migrations.CreateModel(
            name="LinkKey",
            fields=[
                (
                    "key",
                    models.CharField(
                        default=records.models.source_links.new_key,
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("made_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="ReplacedLink",
            fields=[
                (
                    "code",
                    models.CharField(
                        help_text="A restore may change a source's id.",
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("generation", models.BigIntegerField()),
            ],
        ),
        migrations.RunPython(make_key, migrations.RunPython.noop),
    ]
