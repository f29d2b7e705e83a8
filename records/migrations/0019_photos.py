from typing import Any

from django.conf import settings
from django.db import migrations, models

FORBIDDEN = {"photo_never_updated": "UPDATE", "photo_never_deleted": "DELETE"}


def forbid(apps: Any, editor: Any) -> None:
    for name, statement in FORBIDDEN.items():
        action = (
            "EXECUTE FUNCTION counterfoil_refuse()"
            if editor.connection.vendor == "postgresql"
            else f"BEGIN SELECT RAISE(ABORT, '{name}'); END"
        )
        editor.execute(f"CREATE TRIGGER {name} BEFORE {statement} ON records_photo FOR EACH ROW {action}")


def person() -> models.ForeignKey:
    return models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)


class Migration(migrations.Migration):
    dependencies = [("records", "0018_fields_and_places")]
    operations = [
        migrations.CreateModel(
            name="Photo",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                (
                    "sha256",
                    models.CharField(
                        help_text="Of the bytes that were sent, which are not kept.", max_length=64
                    ),
                ),
                ("collector", person()),
                ("added_by", person()),
                ("added_at", models.DateTimeField()),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("checksum", models.CharField(help_text="Of the thumbnail and the image.", max_length=64)),
                ("thumbnail", models.BinaryField()),
                ("image", models.BinaryField()),
            ],
        ),
        migrations.RunPython(forbid, migrations.RunPython.noop),
    ]
