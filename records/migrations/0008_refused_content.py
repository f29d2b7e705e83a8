"""An attempt that was not valid keeps its fingerprint."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("records", "0007_dispute_problems"),
    ]

    operations = [
        migrations.AddField(
            model_name="attempt",
            name="refused",
            field=models.CharField(
                blank=True, help_text="The fingerprint of what was not valid.", max_length=64
            ),
        ),
    ]
