from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("records", "0014_jobs"),
    ]

    operations = [
        migrations.CreateModel(
            name="DailyBackup",
            fields=[
                ("id", models.PositiveSmallIntegerField(default=1, primary_key=True, serialize=False)),
                ("wanted_since", models.DateTimeField(null=True)),
                ("tried_at", models.DateTimeField(null=True)),
                ("made_at", models.DateTimeField(null=True)),
                ("file", models.TextField(blank=True)),
                ("disk", models.TextField(blank=True)),
                ("failure", models.TextField(blank=True)),
                ("failing_since", models.DateTimeField(null=True)),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="daily_backup_has_one_row")
                ],
            },
        ),
    ]
