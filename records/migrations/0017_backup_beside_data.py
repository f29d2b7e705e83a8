from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("records", "0016_bulk_decisions"),
    ]

    operations = [
        migrations.AddField(
            model_name="dailybackup",
            name="beside_data",
            field=models.BooleanField(default=False, help_text="It is on the data directory's own disk."),
        ),
    ]
