"""Imports of past collections, whose records are due in no handover. No table is rebuilt."""

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("records", "0020_photo_required_at"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("digest", models.CharField(help_text="Of the file and of how it was read.", max_length=64)),
                ("zone", models.CharField(help_text="In which its times were read.", max_length=64)),
                ("at", models.DateTimeField()),
                ("new", models.PositiveIntegerField()),
                ("known", models.PositiveIntegerField()),
                ("edited", models.PositiveIntegerField()),
                ("repeated", models.PositiveIntegerField()),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "summed",
                    models.TextField(
                        blank=True,
                        help_text="Each type's id, records and quantity when it finished, as JSON.",
                    ),
                ),
                ("voided_at", models.DateTimeField(null=True)),
                ("reason", models.TextField(blank=True)),
            ],
        ),
        migrations.RemoveIndex(
            model_name="record",
            name="record_unsigned",
        ),
        migrations.AlterField(
            model_name="attempt",
            name="channel",
            field=models.CharField(
                choices=[
                    ("form", "Form"),
                    ("console", "Console"),
                    ("phone", "Phone queue"),
                    ("recovered", "Recovered from a phone"),
                    ("rescue", "Rescue file"),
                    ("api", "API"),
                    ("import", "Import"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="record",
            name="handover",
            field=models.CharField(
                choices=[("due", "Due"), ("signed", "Signed"), ("changed", "Changed"), ("none", "None")],
                default="due",
                max_length=7,
            ),
        ),
        migrations.AlterField(
            model_name="token",
            name="channel",
            field=models.CharField(
                blank=True,
                choices=[
                    ("form", "Form"),
                    ("console", "Console"),
                    ("phone", "Phone queue"),
                    ("recovered", "Recovered from a phone"),
                    ("rescue", "Rescue file"),
                    ("api", "API"),
                    ("import", "Import"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="made_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="voided_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="dispute",
            name="imported",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="%(class)ss",
                to="records.import",
            ),
        ),
        migrations.AddField(
            model_name="record",
            name="imported",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="%(class)ss",
                to="records.import",
            ),
        ),
        migrations.AddIndex(
            model_name="dispute",
            index=models.Index(
                condition=models.Q(("imported__isnull", False)), fields=["imported"], name="dispute_imported"
            ),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(
                    models.Q(("handover", "signed"), _negated=True),
                    models.Q(("handover", "none"), _negated=True),
                ),
                fields=["collector", "handover", "collected_at"],
                name="record_unsigned",
            ),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("imported__isnull", False)),
                fields=["imported", "status"],
                name="record_imported",
            ),
        ),
        migrations.AddConstraint(
            model_name="import",
            constraint=models.UniqueConstraint(
                condition=models.Q(("finished_at", None), ("voided_at", None)),
                fields=("digest",),
                name="import_unfinished_once",
            ),
        ),
    ]
