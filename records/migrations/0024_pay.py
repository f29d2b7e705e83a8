from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def forbid(apps: Any, editor: Any) -> None:
    for table in ("period", "periodline", "payment"):
        for verb, statement in (("updated", "UPDATE"), ("deleted", "DELETE")):
            name = f"{table}_never_{verb}"
            action = (
                "EXECUTE FUNCTION counterfoil_refuse()"
                if editor.connection.vendor == "postgresql"
                else f"BEGIN SELECT RAISE(ABORT, '{name}'); END"
            )
            editor.execute(
                f"CREATE TRIGGER {name} BEFORE {statement} ON records_{table} FOR EACH ROW {action}"
            )


class Migration(migrations.Migration):
    dependencies = [
        ("records", "0023_balances"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="LostPeriod",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("since", models.DateField()),
                ("through", models.DateField()),
                ("closed_at", models.DateTimeField()),
                (
                    "listed",
                    models.TextField(help_text="What it said to pay, by each source's code, as JSON."),
                ),
            ],
            options={
                "ordering": ["closed_at"],
            },
        ),
        migrations.CreateModel(
            name="Period",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("since", models.DateField()),
                ("through", models.DateField()),
                ("zone", models.CharField(max_length=64)),
                ("starts_at", models.DateTimeField()),
                ("ends_at", models.DateTimeField(help_text="The first moment after it.")),
                (
                    "events_read",
                    models.BigIntegerField(help_text="Its figures reflect every event up to this number."),
                ),
                (
                    "currency_code",
                    models.CharField(
                        blank=True, help_text="Blank if it closed quantities alone.", max_length=3
                    ),
                ),
                ("decimals", models.PositiveSmallIntegerField()),
                (
                    "records",
                    models.PositiveIntegerField(help_text="How many of its lines are no adjustment."),
                ),
                ("adjustments", models.PositiveIntegerField()),
                ("to_pay", models.BigIntegerField()),
                ("closed_at", models.DateTimeField()),
                ("reason", models.TextField(blank=True)),
                (
                    "closed_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["since"],
            },
        ),
        migrations.CreateModel(
            name="Payment",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        help_text="The same, if its period is lost and closed again.",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("account", models.CharField(blank=True, max_length=64)),
                ("earned", models.BigIntegerField()),
                ("adjustments", models.BigIntegerField()),
                ("brought_forward", models.BigIntegerField()),
                ("to_pay", models.BigIntegerField()),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="payments",
                        to="records.source",
                    ),
                ),
                (
                    "period",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="payments",
                        to="records.period",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PeriodLine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("quantity", models.BigIntegerField()),
                ("rate", models.BigIntegerField(help_text="Null where none applies.", null=True)),
                ("amount", models.BigIntegerField()),
                (
                    "cause",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("late", "Arrived after its period was closed"),
                            ("corrected", "Corrected"),
                            ("voided", "Voided"),
                            ("reinstated", "Reinstated"),
                        ],
                        help_text="Of an adjustment.",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True, help_text="The office's, for the change.")),
                (
                    "period",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="lines",
                        to="records.period",
                    ),
                ),
                (
                    "record",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="period_lines",
                        to="records.record",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="records.source",
                    ),
                ),
                (
                    "type",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="records.type",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rate",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("since", models.DateField()),
                (
                    "field",
                    models.CharField(
                        blank=True, help_text="Its code. Blank for the fallback.", max_length=64
                    ),
                ),
                (
                    "value",
                    models.TextField(
                        blank=True, help_text="A choice, or a number's threshold, as records store it."
                    ),
                ),
                ("amount", models.BigIntegerField()),
                (
                    "type",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rates",
                        to="records.type",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="period",
            constraint=models.UniqueConstraint(fields=("since",), name="period_follows_one"),
        ),
        migrations.AddConstraint(
            model_name="period",
            constraint=models.UniqueConstraint(fields=("through",), name="period_ends_once"),
        ),
        migrations.AddConstraint(
            model_name="period",
            constraint=models.CheckConstraint(
                condition=models.Q(("through__gte", models.F("since"))), name="period_has_a_day"
            ),
        ),
        migrations.AddConstraint(
            model_name="payment",
            constraint=models.UniqueConstraint(
                fields=("period", "source"), name="source_paid_once_per_period"
            ),
        ),
        migrations.AddConstraint(
            model_name="payment",
            constraint=models.CheckConstraint(
                condition=models.Q(("brought_forward__lte", 0), ("to_pay__gte", 0)),
                name="debt_is_carried_not_paid",
            ),
        ),
        migrations.AddIndex(
            model_name="periodline",
            index=models.Index(fields=["period", "source"], name="line_by_statement"),
        ),
        migrations.AddConstraint(
            model_name="periodline",
            constraint=models.UniqueConstraint(
                fields=("record", "period", "source", "type"), name="line_once_per_period"
            ),
        ),
        migrations.AddConstraint(
            model_name="rate",
            constraint=models.UniqueConstraint(fields=("type", "since", "value"), name="rate_once_per_band"),
        ),
        migrations.AddConstraint(
            model_name="rate",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("field", ""), ("value", "")),
                    models.Q(models.Q(("field", ""), _negated=True), models.Q(("value", ""), _negated=True)),
                    _connector="OR",
                ),
                name="band_is_whole",
            ),
        ),
        migrations.RunPython(forbid, migrations.RunPython.noop),
    ]
