"""A site's only operator may sign for their own records."""

from typing import Any

from django.db import migrations, models
from django.db.models import F, Q

FORBIDDEN = {"handover_never_updated": "UPDATE", "handover_never_deleted": "DELETE"}


def forbid_again(apps: Any, editor: Any) -> None:
    """SQLite rebuilt the table to change its constraint, and that dropped its triggers."""
    if editor.connection.vendor == "sqlite":
        for name, statement in FORBIDDEN.items():
            editor.execute(
                f"CREATE TRIGGER {name} BEFORE {statement} ON records_handover FOR EACH ROW "
                f"BEGIN SELECT RAISE(ABORT, '{name}'); END"
            )


class Migration(migrations.Migration):
    dependencies = [("records", "0009_fold_sources")]
    operations = [
        migrations.RemoveConstraint("handover", "handover_signed_by_another"),
        migrations.AddField(
            "handover",
            "only_operator",
            models.BooleanField(default=False, help_text="Nobody else could have signed."),
        ),
        migrations.AddConstraint(
            "handover",
            models.CheckConstraint(
                condition=~Q(signed_by=F("collector")) | Q(only_operator=True),
                name="handover_signed_by_another",
            ),
        ),
        migrations.RunPython(forbid_again),
    ]
