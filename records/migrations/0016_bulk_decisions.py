import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("records", "0015_daily_backup"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="BulkDecision",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("choice", models.CharField(max_length=16)),
                ("made_at", models.DateTimeField()),
                (
                    "query",
                    models.TextField(
                        blank=True, help_text="The filter of the list that they were chosen from."
                    ),
                ),
                ("ticked", models.BooleanField(help_text="Otherwise it was all that the filter found.")),
                (
                    "items",
                    models.TextField(
                        blank=True, help_text="What to decide, as JSON, until its job takes that over."
                    ),
                ),
                ("foreseen", models.TextField(help_text="The preview's tally, as JSON.")),
                (
                    "achieved",
                    models.TextField(blank=True, help_text="The tally of what its job has done, as JSON."),
                ),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="dispute",
            name="dispute_open_or_wholly_decided",
        ),
        migrations.AlterField(
            model_name="dispute",
            name="decision",
            field=models.CharField(
                blank=True,
                choices=[
                    ("record", "Recorded"),
                    ("correct", "Used as a correction"),
                    ("discard", "Discarded"),
                    ("both-real", "Both are real"),
                    ("void-record", "The second was a duplicate"),
                    ("void-twin", "The first was a duplicate"),
                    ("apply", "Request applied"),
                    ("decline", "Request declined"),
                    ("taken-back", "Request taken back"),
                    ("unlike", "Closed: no longer alike"),
                    ("one-void", "Closed: one is void"),
                    ("shared", "Closed: the source is shared"),
                ],
                max_length=12,
            ),
        ),
        migrations.AddConstraint(
            model_name="dispute",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("decided_at", None),
                        ("decided_by", None),
                        ("decision", ""),
                        ("result", None),
                        ("state", "open"),
                    ),
                    models.Q(
                        models.Q(("decision", ""), _negated=True),
                        ("decided_at__isnull", False),
                        ("decided_by__isnull", False),
                        ("state", "decided"),
                    ),
                    models.Q(
                        ("decided_at__isnull", False),
                        ("decision__in", ["unlike", "one-void", "shared"]),
                        ("kind", "lookalike"),
                        ("state", "decided"),
                    ),
                    _connector="OR",
                ),
                name="dispute_open_or_wholly_decided",
            ),
        ),
        migrations.AddField(
            model_name="bulkdecision",
            name="job",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="records.job"
            ),
        ),
        migrations.AddField(
            model_name="bulkdecision",
            name="made_by",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
    ]
