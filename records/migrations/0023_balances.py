"""Handovers stop at a time, and carry what is owed. Those already signed carry nothing."""

from importlib import import_module

from django.db import migrations, models
from django.db.models import F, Q

forbid_again = import_module("records.migrations.0010_only_operator_signs").forbid_again

ALL_DUE = F("expected") + F("brought_forward")


class Migration(migrations.Migration):
    dependencies = [("records", "0022_rounds")]
    operations = [
        migrations.AddField(
            "type",
            "handover",
            models.CharField(
                choices=[
                    ("noted", "Differences are noted"),
                    ("owed", "Differences are owed"),
                    ("none", "Not handed over"),
                ],
                default="noted",
                max_length=5,
            ),
        ),
        migrations.RemoveConstraint("handover", "handover_explained"),
        migrations.AddField(
            "handover",
            "brought_forward",
            models.BigIntegerField(
                help_text="What was owed before it. Null where its difference is only noted.", null=True
            ),
        ),
        migrations.AddField(
            "handover",
            "until",
            models.DateTimeField(
                help_text="What was collected from then on was left for the next.", null=True
            ),
        ),
        migrations.AddField("handover", "written_off", models.BigIntegerField(default=0)),
        migrations.AddConstraint(
            "handover",
            models.CheckConstraint(
                condition=~Q(reason="")
                | Q(
                    Q(counted=F("expected"))
                    | Q(brought_forward__isnull=False, counted__range=(F("expected"), ALL_DUE))
                    | Q(brought_forward__isnull=False, counted__range=(ALL_DUE, F("expected"))),
                    held=0,
                    written_off=0,
                ),
                name="handover_explained",
            ),
        ),
        migrations.RunPython(forbid_again),
    ]
