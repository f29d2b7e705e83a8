from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("records", "0027_shorter_indexes"),
    ]

    operations = [
        migrations.AddField(
            model_name="dispute",
            name="saved_at",
            field=models.DateTimeField(help_text="When a phone saved it, if its time was typed.", null=True),
        ),
        migrations.AddField(
            model_name="period",
            name="labels",
            field=models.JSONField(
                help_text="The names of the site, types and fields at its closing.", null=True
            ),
        ),
        migrations.AddField(
            model_name="record",
            name="saved_at",
            field=models.DateTimeField(help_text="When a phone saved it, if its time was typed.", null=True),
        ),
        migrations.AddField(
            model_name="round",
            name="made_at",
            field=models.DateTimeField(null=True),
        ),
    ]
