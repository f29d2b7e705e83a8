"""Hand-written statements store and load what the ORM would, whatever the field."""

import uuid
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from django.db import Error, connection, models
from django.test.utils import isolate_apps

from records.db import bulk, rows, sql
from records.models import Event

VALUES = {
    "data": {"fat": "3.9", "list": [1, None, 'a"\\b']},
    "blob": b"\0\xff",
    "amount": Decimal("12.50"),
    "day": date(2025, 3, 30),
    "at": datetime(2025, 3, 30, 9, 40, 1, 5, UTC),
    "span": timedelta(days=1, microseconds=5),
    "uuid": uuid.uuid4(),
    "flag": True,
    "ratio": 0.1,
    "text": 'é \U0001f404 "%s" \\',
}


@pytest.fixture
def model(transactional_db):
    with isolate_apps("records"):

        class Sample(models.Model):
            key = models.CharField(max_length=3)
            number = models.IntegerField(default=1)
            data = models.JSONField(null=True)
            blob = models.BinaryField(null=True)
            amount = models.DecimalField(max_digits=5, decimal_places=2, null=True)
            day = models.DateField(null=True)
            at = models.DateTimeField(null=True)
            span = models.DurationField(null=True)
            uuid = models.UUIDField(null=True)
            flag = models.BooleanField(null=True)
            ratio = models.FloatField(null=True)
            text = models.TextField(blank=True)

            class Meta:
                app_label = "records"
                constraints = [models.UniqueConstraint(fields=["key"], name="sample_key")]

        with connection.schema_editor() as editor:
            editor.create_model(Sample)
        yield Sample
        with connection.schema_editor() as editor:
            editor.delete_model(Sample)


CLAUSE = "ON CONFLICT (key) DO NOTHING RETURNING key, number"


def test_every_kind_of_column_goes_in_and_comes_out_as_through_the_orm(model):
    rows = [(("a", 1), model(key="b", **VALUES)), (("a", 1), model(key="c"))]
    assert bulk.insert_behind([(("a", 1), model(key="a", **VALUES))], CLAUSE, rows) == {("a", 1)}
    by_hand = [row for [row] in sql.Select("FROM records_sample s ORDER BY s.key", s=model)()]
    for loaded in (by_hand, list(model.objects.order_by("key"))):
        found = [{name: getattr(row, name) for name in VALUES} for row in loaded]
        assert found == [VALUES, VALUES, dict.fromkeys(VALUES) | {"text": ""}]


def test_a_row_goes_in_only_behind_its_own_gate(model):
    model.objects.create(key="a")
    rows = [(("a", 1), model(key="a2")), (("b", 1), model(key="b2"))]
    gates = [((key, 1), model(key=key)) for key in "ab"]
    assert bulk.insert_behind(gates, CLAUSE, rows) == {("b", 1)}
    assert sorted(model.objects.values_list("key", flat=True)) == ["a", "b", "b2"]


@pytest.mark.skipif(connection.vendor == "sqlite", reason="it has no lengths")
def test_a_text_that_is_too_long_is_refused_and_not_cut(model):
    with pytest.raises(Error, match="too long"):
        bulk.insert_behind([(("long", 1), model(key="long"))], CLAUSE, [])


def test_a_row_that_is_made_quickly_is_the_one_that_django_would_make(amina):
    record = amina.record()
    given = {"type": "x", "actor": None, "record": record, "former_source_id": 7}
    quick, other, usual = rows.new(Event, **given), rows.new(Event, **given), Event(**given)
    assert quick.uuid != other.uuid and quick.record is record and quick._state.adding
    usual.uuid = quick.uuid
    assert sql.cells([quick]) == sql.cells([usual])
