"""Indexes that every collection paid for and nothing needs."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("records", "0004_preferences"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="record",
            name="record_by_receipt",
        ),
        migrations.AlterField(
            model_name="token",
            name="dispute",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="records.dispute",
            ),
        ),
        migrations.AlterField(
            model_name="token",
            name="record",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="tokens",
                to="records.record",
            ),
        ),
    ]
