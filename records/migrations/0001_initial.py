import uuid

import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Progress",
            fields=[
                ("job", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("number", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Restoration",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lost_from", models.DateTimeField()),
                ("lost_until", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.CharField(
                        help_text="The SHA-256 of its bytes.",
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("data", models.BinaryField()),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Dispute",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("conflict", "Sent twice, differently"),
                            ("reference", "Slip number used again"),
                            ("invalid", "Needs mending"),
                            ("lookalike", "Look-alike"),
                            ("reported", "Change requested"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("decided", "Decided")], default="open", max_length=7
                    ),
                ),
                ("key", models.CharField(max_length=255)),
                ("receipt", models.CharField(max_length=9)),
                ("opened_at", models.DateTimeField()),
                ("version", models.PositiveIntegerField(default=1)),
                ("changed_at", models.DateTimeField(null=True)),
                ("cause", models.TextField(blank=True)),
                (
                    "record_version",
                    models.PositiveIntegerField(help_text="The one that a request was made from.", null=True),
                ),
                ("meant_as_correction", models.BooleanField(default=False)),
                ("submitted", models.TextField(blank=True)),
                ("fingerprint", models.CharField(blank=True, max_length=64)),
                ("quantity", models.BigIntegerField(null=True)),
                ("collected_at", models.DateTimeField()),
                (
                    "decision",
                    models.CharField(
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
                        ],
                        max_length=12,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("decided_at", models.DateTimeField(null=True)),
                ("result_version", models.PositiveIntegerField(null=True)),
                (
                    "collector",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "decided_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "opened_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.CharField(max_length=500)),
                ("secret", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField()),
                ("active", models.BooleanField(default=True)),
            ],
            options={
                "ordering": ["id"],
                "constraints": [models.UniqueConstraint(fields=("secret",), name="endpoint_once_per_secret")],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.UUIDField(default=uuid.uuid4)),
                ("number", models.BigIntegerField(null=True)),
                ("type", models.CharField(max_length=32)),
                ("at", models.DateTimeField()),
                ("reason", models.TextField(blank=True)),
                ("version", models.PositiveIntegerField(null=True)),
                ("routine", models.BooleanField(default=False)),
                ("payload", models.TextField()),
                (
                    "actor",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "dispute",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="records.dispute",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("pending", "Waiting"), ("done", "Delivered"), ("failed", "Failed")],
                        default="pending",
                        max_length=7,
                    ),
                ),
                ("due_at", models.DateTimeField()),
                ("lease", models.BigIntegerField(default=0)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("failing_since", models.DateTimeField(null=True)),
                (
                    "endpoint",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="records.endpoint",
                    ),
                ),
                (
                    "event",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="deliveries",
                        to="records.event",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Handover",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("signed_at", models.DateTimeField()),
                ("expected", models.BigIntegerField()),
                ("counted", models.BigIntegerField()),
                (
                    "held",
                    models.PositiveIntegerField(help_text="How many disputes held content at the time."),
                ),
                ("reason", models.TextField(blank=True)),
                (
                    "collector",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "signed_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Phone",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(help_text="Made up by the phone.", max_length=32)),
                ("device", models.CharField(blank=True, max_length=200)),
                ("last_contact", models.DateTimeField()),
                ("clock_error", models.BigIntegerField(default=0, help_text="Seconds ahead of the server.")),
                ("unsent", models.PositiveIntegerField(default=0)),
                ("oldest_unsent", models.DateTimeField(null=True)),
                ("arrived", models.JSONField(default=list)),
                (
                    "retired",
                    models.BooleanField(
                        default=False, help_text="No longer waited for, until it is heard from."
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Record",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("key", models.CharField(max_length=255)),
                ("receipt", models.CharField(max_length=9)),
                ("quantity", models.BigIntegerField(help_text="In thousandths of the type's unit.")),
                ("collected_at", models.DateTimeField()),
                ("received_at", models.DateTimeField()),
                ("reference", models.CharField(blank=True, max_length=64)),
                ("note", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[("accepted", "Accepted"), ("approved", "Approved"), ("void", "Void")],
                        default="accepted",
                        max_length=8,
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1)),
                (
                    "handover",
                    models.CharField(
                        choices=[("due", "Due"), ("signed", "Signed"), ("changed", "Changed")],
                        default="due",
                        max_length=7,
                    ),
                ),
                ("corrected", models.BooleanField(default=False)),
                ("changed_at", models.DateTimeField(null=True)),
                ("reason", models.TextField(blank=True)),
                (
                    "collector",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "entered_by",
                    models.ForeignKey(
                        db_index=False,
                        help_text="Set on a paper slip.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="HandoverLine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("amount", models.BigIntegerField()),
                ("adjustment", models.BooleanField()),
                (
                    "handover",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="lines",
                        to="records.handover",
                    ),
                ),
                (
                    "record",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="handover_lines",
                        to="records.record",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="event",
            name="record",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="events",
                to="records.record",
            ),
        ),
        migrations.AddField(
            model_name="dispute",
            name="record",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="disputes",
                to="records.record",
            ),
        ),
        migrations.AddField(
            model_name="dispute",
            name="result",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="records.record",
            ),
        ),
        migrations.AddField(
            model_name="dispute",
            name="twin",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="twin_disputes",
                to="records.record",
            ),
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=64)),
                ("name", models.CharField(max_length=200)),
                ("area", models.CharField(blank=True, max_length=200)),
                ("active", models.BooleanField(default=True)),
                (
                    "origin",
                    models.CharField(
                        blank=True,
                        help_text="For a made code, a digest of its row in the file.",
                        max_length=64,
                    ),
                ),
                ("search_text", models.TextField(editable=False)),
                (
                    "merged_into",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="records.source",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="record",
            name="source",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="records",
                to="records.source",
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="former_source",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="records.source",
            ),
        ),
        migrations.AddField(
            model_name="dispute",
            name="source",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="records.source"
            ),
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=255)),
                ("receipt", models.CharField(max_length=9)),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("spent", "Spent")], default="open", max_length=5
                    ),
                ),
                ("minted_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField()),
                ("spent_at", models.DateTimeField(null=True)),
                (
                    "channel",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("form", "Form"),
                            ("console", "Console"),
                            ("phone", "Phone queue"),
                            ("recovered", "Recovered from a phone"),
                            ("rescue", "Rescue file"),
                            ("api", "API"),
                        ],
                        max_length=10,
                    ),
                ),
                ("device", models.CharField(blank=True, max_length=200)),
                ("fingerprint", models.CharField(blank=True, max_length=64)),
                ("target", models.CharField(blank=True, max_length=200)),
                (
                    "version",
                    models.PositiveIntegerField(
                        help_text="Of the record, if the action changed one.", null=True
                    ),
                ),
                (
                    "dispute",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="records.dispute",
                    ),
                ),
                (
                    "record",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tokens",
                        to="records.record",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Try",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(db_index=True)),
                ("result", models.CharField(max_length=200)),
                (
                    "delivery",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tries",
                        to="records.delivery",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Type",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=32)),
                ("name", models.CharField(max_length=100)),
                ("unit", models.CharField(max_length=16)),
                (
                    "decimals",
                    models.PositiveSmallIntegerField(choices=[(0, "0"), (1, "1"), (2, "2"), (3, "3")]),
                ),
                ("low", models.BigIntegerField(blank=True, null=True)),
                ("high", models.BigIntegerField(blank=True, null=True)),
                (
                    "lookalike_minutes",
                    models.PositiveSmallIntegerField(
                        default=10, validators=[django.core.validators.MaxValueValidator(1440)]
                    ),
                ),
                ("active", models.BooleanField(default=True)),
            ],
            options={
                "ordering": ["name"],
                "constraints": [
                    models.UniqueConstraint(fields=("code",), name="type_code_unique"),
                    models.CheckConstraint(
                        condition=models.Q(("decimals__lte", 3)), name="type_decimals_0_to_3"
                    ),
                ],
            },
        ),
        migrations.AddField(
            model_name="record",
            name="type",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="records",
                to="records.type",
            ),
        ),
        migrations.AddField(
            model_name="handover",
            name="type",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="records.type"
            ),
        ),
        migrations.AddField(
            model_name="dispute",
            name="type",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="records.type"
            ),
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=255)),
                ("at", models.DateTimeField()),
                (
                    "answer",
                    models.CharField(
                        choices=[
                            ("repeat", "Repeat: given the first answer"),
                            ("conflict", "Other content: held as a conflict"),
                            ("reused", "Other content: refused"),
                            ("invalid", "Not valid: refused"),
                            ("stale", "Changed meanwhile: refused"),
                            ("expired", "Expired: asked to confirm"),
                            ("too-many", "Too many disputes: refused"),
                            ("in-flight", "Still running: told to send again"),
                            ("unconfirmed", "Not confirmed: told to send again"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "channel",
                    models.CharField(
                        choices=[
                            ("form", "Form"),
                            ("console", "Console"),
                            ("phone", "Phone queue"),
                            ("recovered", "Recovered from a phone"),
                            ("rescue", "Rescue file"),
                            ("api", "API"),
                        ],
                        max_length=10,
                    ),
                ),
                ("device", models.CharField(blank=True, max_length=200)),
                ("times", models.PositiveIntegerField(default=1)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["key", "user"], name="attempt_by_key"),
                    models.Index(fields=["at"], name="attempt_by_time"),
                ],
            },
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("state", "pending")), fields=["endpoint", "due_at"], name="delivery_due"
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("state", "done"), _negated=True),
                fields=["endpoint", "state", "id"],
                name="delivery_undone",
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["endpoint", "id"], name="delivery_by_endpoint"),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(fields=("event", "endpoint"), name="event_once_per_endpoint"),
        ),
        migrations.AddConstraint(
            model_name="phone",
            constraint=models.UniqueConstraint(fields=("user", "name"), name="phone_once_per_user"),
        ),
        migrations.AddConstraint(
            model_name="handoverline",
            constraint=models.UniqueConstraint(
                fields=("handover", "record"), name="record_once_per_handover"
            ),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.UniqueConstraint(fields=("code",), name="source_code_unique"),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.CheckConstraint(
                condition=models.Q(("code", ""), _negated=True), name="source_has_code"
            ),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.CheckConstraint(
                condition=models.Q(("merged_into", None), ("active", False), _connector="OR"),
                name="merged_source_is_retired",
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("dispute__isnull", False)), fields=["dispute"], name="event_by_dispute"
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(condition=models.Q(("number", None)), fields=["id"], name="event_unnumbered"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(condition=models.Q(("routine", False)), fields=["id"], name="event_activity"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("former_source__isnull", False)),
                fields=["former_source"],
                name="event_moved",
            ),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(fields=("record", "version"), name="event_once_per_version"),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(
                condition=models.Q(("number__isnull", False)), fields=("number",), name="event_number_once"
            ),
        ),
        migrations.AddIndex(
            model_name="token",
            index=models.Index(fields=["receipt"], name="token_by_receipt"),
        ),
        migrations.AddIndex(
            model_name="token",
            index=models.Index(fields=["user", "id"], name="token_by_user"),
        ),
        migrations.AddIndex(
            model_name="token",
            index=models.Index(condition=models.Q(("state", "open")), fields=["id"], name="token_open"),
        ),
        migrations.AddIndex(
            model_name="token",
            index=models.Index(
                condition=models.Q(("channel", "recovered")), fields=["spent_at"], name="token_recovered"
            ),
        ),
        migrations.AddConstraint(
            model_name="token",
            constraint=models.UniqueConstraint(fields=("key", "user"), name="token_once_per_user"),
        ),
        migrations.AddConstraint(
            model_name="token",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("dispute", None),
                        ("fingerprint", ""),
                        ("record", None),
                        ("spent_at", None),
                        ("state", "open"),
                        ("target", ""),
                    ),
                    models.Q(
                        models.Q(("fingerprint", ""), _negated=True),
                        models.Q(("target", ""), _negated=True),
                        ("spent_at__isnull", False),
                        ("state", "spent"),
                    ),
                    _connector="OR",
                ),
                name="token_open_or_wholly_spent",
            ),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["collected_at", "id"], name="record_by_time"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["collector", "collected_at"], name="record_by_collector"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["source", "collected_at", "id"], name="record_by_source"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("status", "void")), fields=["collected_at", "id"], name="record_void"
            ),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["source", "quantity", "collected_at"], name="record_twins"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("handover", "signed"), _negated=True),
                fields=["collector", "handover", "collected_at"],
                name="record_unsigned",
            ),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("changed_at__isnull", False)),
                fields=["collector", "changed_at"],
                name="record_changed",
            ),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["receipt"], name="record_by_receipt"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                django.db.models.functions.text.Upper("reference"),
                condition=models.Q(("reference", ""), _negated=True),
                name="record_by_slip",
            ),
        ),
        migrations.AddConstraint(
            model_name="record",
            constraint=models.CheckConstraint(
                condition=models.Q(("quantity__gte", 0), ("quantity__lt", 1000000000000000)),
                name="record_quantity_in_range",
            ),
        ),
        migrations.AddConstraint(
            model_name="record",
            constraint=models.CheckConstraint(
                condition=models.Q(("status__in", ["accepted", "approved", "void"])),
                name="record_status_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="record",
            constraint=models.UniqueConstraint(
                models.F("collector"),
                models.F("type"),
                django.db.models.functions.text.Upper("reference"),
                condition=models.Q(
                    models.Q(("status", "void"), _negated=True), models.Q(("reference", ""), _negated=True)
                ),
                name="record_reference_once",
            ),
        ),
        migrations.AddIndex(
            model_name="handover",
            index=models.Index(fields=["signed_at", "id"], name="handover_by_time"),
        ),
        migrations.AddConstraint(
            model_name="handover",
            constraint=models.CheckConstraint(
                condition=models.Q(("signed_by", models.F("collector")), _negated=True),
                name="handover_signed_by_another",
            ),
        ),
        migrations.AddConstraint(
            model_name="handover",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("expected", models.F("counted")), ("held", 0)),
                    models.Q(("reason", ""), _negated=True),
                    _connector="OR",
                ),
                name="handover_explained",
            ),
        ),
        migrations.AddIndex(
            model_name="dispute",
            index=models.Index(fields=["state", "opened_at", "id"], name="dispute_queue"),
        ),
        migrations.AddIndex(
            model_name="dispute",
            index=models.Index(fields=["opened_at", "id"], name="dispute_by_time"),
        ),
        migrations.AddIndex(
            model_name="dispute",
            index=models.Index(fields=["collector", "state", "decided_at"], name="dispute_by_collector"),
        ),
        migrations.AddIndex(
            model_name="dispute",
            index=models.Index(fields=["collector", "changed_at"], name="dispute_changed"),
        ),
        migrations.AddIndex(
            model_name="dispute",
            index=models.Index(fields=["receipt"], name="dispute_by_receipt"),
        ),
        migrations.AddConstraint(
            model_name="dispute",
            constraint=models.UniqueConstraint(
                condition=models.Q(("fingerprint", ""), _negated=True),
                fields=("key", "collector", "fingerprint"),
                name="dispute_once_per_content",
            ),
        ),
        migrations.AddConstraint(
            model_name="dispute",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "lookalike")), fields=("record",), name="record_flagged_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="dispute",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "reported"), ("state", "open")),
                fields=("record",),
                name="one_open_request_per_record",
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
                    _connector="OR",
                ),
                name="dispute_open_or_wholly_decided",
            ),
        ),
    ]
