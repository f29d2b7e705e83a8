"""A new record's event is stored short, and told whole."""

import json
from datetime import UTC, datetime
from uuid import UUID

import pytest

from records.history import events
from records.models import Event, Source, Token
from records.values import payloads
from tests.helpers import FAT, give_fields

ROW = {"id": UUID(int=7), "receipt": "ABCD-EFGH", "key": "k"}
AT = datetime(2026, 3, 30, 9, 0, 0, 250_000, UTC)
PLAIN = {
    **{"id": str(ROW["id"]), "receipt": "ABCD-EFGH", "key": "k", "collector": "amina", "type": "milk"},
    **{"source": "00417", "quantity": "12.5", "collected_at": "2026-03-30T11:59:00+03:00", "unit": "L"},
    **{"reference": "", "note": "", "status": "accepted", "version": 1},
    "received_at": "2026-03-30T12:00:00.250000+03:00",
}


def test_the_stored_form_is_frozen():
    assert payloads.short(PLAIN) == '["amina","milk","00417","12.5","2026-03-30T11:59:00+03:00","L"]'


@pytest.mark.parametrize(
    "unusual",
    [
        {},
        {"note": "\0 é", "reference": "[1]", "extra": {}, "phone": "+254712345678", "imported": True},
        {"collected_at": "2026-03-01T11:59:00+02:00"},  # Before the clocks went forward.
        {"collected_at": "1900-03-01T11:59:00+02:27:16"},
    ],
)
def test_nothing_is_lost(unusual):
    data = PLAIN | unusual
    assert payloads.whole(payloads.short(data), at=AT, **ROW) == data


def test_programs_are_told_the_record_as_it_was_made_whatever_has_changed(amina, olive, settings):
    give_fields("milk", FAT)
    record = amina.record(x_fat="3.9", note="Sour")
    made, event = events.record_data(record), Event.objects.filter(type="record.created")
    told = events.body(event.get())
    assert json.loads(told)["data"] == made and record.key not in event.get().payload
    olive.send(olive.correction(record, quantity="2", source="417"))
    Source.objects.update(name="Renamed")
    settings.TIME_ZONE = "America/Lima"
    assert events.body(event.get()) == told


def test_a_token_is_stored_short_and_read_whole(amina):
    record = amina.record()
    [(fingerprint, target)] = Token.objects.values_list("fingerprint", "target")
    assert (len(fingerprint), len(target)) == (43, 1)
    token = Token.objects.get()
    assert (len(bytes.fromhex(token.fingerprint)), token.target) == (32, f"/records/{record.id}/")


def test_a_token_can_be_read_in_part(amina):
    record = amina.record()
    token = Token.objects.only("key").get()
    assert (token.target, len(token.fingerprint)) == (f"/records/{record.id}/", 64)
