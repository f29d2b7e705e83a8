"""The time zone and the locale were in a file on one node. They move to the database."""

import json
from typing import Any

from django.conf import settings
from django.db import migrations, models


def take_in(apps: Any, editor: Any) -> None:
    def rows(model: str) -> Any:
        return apps.get_model("records", model).objects.using(editor.connection.alias)

    # The file is what was in force. A backup, or a node with no file, has the last choice in its history.
    file = settings.DATA_DIR / "preferences.json"
    if file.exists():
        chosen = json.loads(file.read_text())
    elif last := rows("Event").filter(routine=False, type="setup.site").order_by("id").last():
        chosen = json.loads(last.payload)["preferences"]
    else:
        return
    for name in ("time_zone", "locale"):
        if chosen.get(name):
            rows("Preference").create(name=name, value=chosen[name])


class Migration(migrations.Migration):
    dependencies = [("records", "0003_split_progress")]
    operations = [
        migrations.CreateModel(
            "Preference",
            [
                ("name", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("value", models.TextField()),
            ],
        ),
        migrations.RunPython(take_in),
    ]
