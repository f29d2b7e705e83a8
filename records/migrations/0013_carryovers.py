import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("records", "0012_source_revisions"),
    ]

    operations = [
        migrations.CreateModel(
            name="Carryover",
            fields=[
                (
                    "restoration",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="records.restoration",
                    ),
                ),
                (
                    "highest_version",
                    models.PositiveIntegerField(help_text="No lost version of a record was above it."),
                ),
                ("whole", models.BooleanField(help_text="It knew all that had happened since the backup.")),
                (
                    "access_in_doubt",
                    models.BooleanField(help_text="Until an admin has reviewed who may sign in."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LostRecord",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
            ],
        ),
    ]
