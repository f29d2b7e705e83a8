from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("records", "0019_photos"),
    ]

    operations = [
        migrations.AddField(
            model_name="type",
            name="photo_required_at",
            field=models.DateTimeField(
                blank=True, help_text="Records that were received before this need no photo.", null=True
            ),
        ),
    ]
