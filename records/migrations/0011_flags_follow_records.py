"""A record may be flagged more than once, and a flag may close with nobody deciding it."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("records", "0010_only_operator_signs"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="dispute",
            name="record_flagged_once",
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
                ],
                max_length=12,
            ),
        ),
        migrations.AddConstraint(
            model_name="dispute",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "lookalike"), ("state", "open")),
                fields=("record", "twin"),
                name="one_open_flag_per_pair",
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
                        ("decision__in", ["unlike", "one-void"]),
                        ("kind", "lookalike"),
                        ("state", "decided"),
                    ),
                    _connector="OR",
                ),
                name="dispute_open_or_wholly_decided",
            ),
        ),
    ]
