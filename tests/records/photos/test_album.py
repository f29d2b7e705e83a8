"""One photo for each record, by the API and from a phone."""

import hashlib
import json
from functools import partial

import pytest
from django.db import IntegrityError

from records.history import feed
from records.models import Dispute, Event, Photo, Record, Type
from records.photos import album, pictures
from records.site import consistency
from tests.helpers import MILK, at_once, entry, form_in, without_triggers
from tests.pictures import from_phone, opened, picture, put

RED, BLUE = picture("red"), picture("blue")


@pytest.fixture
def consistent(cast):
    yield
    assert list(consistency.problems()) == []


def name(data):
    return hashlib.sha256(data).hexdigest()


def photo_of(record):
    """Its name, and each that its history has."""
    told = [event.data["photo"]["sha256"] for event in record.events.filter(type=album.ADDED)]
    return Photo.objects.filter(id=record.id).values_list("sha256", flat=True).first(), told


def has(record, data):
    return photo_of(record) == (name(data), [name(data)])


def sent(person, *content, **more):
    return person.sync(entry(*content, **{"photo": True} | more)).json()["entries"][0]


def test_the_first_stands(amina, brian, olive, consistent):
    Type.objects.update(photo="required")
    record = amina.record()
    address = f"records/{record.id}"
    assert amina.api("GET", address).json()["photo"] == {"state": "waiting"}
    assert amina.api("GET", f"{address}/photo").status_code == put(brian, record, RED).status_code == 404
    replies = [put(olive, record, RED), put(amina, record, RED), put(amina, record, BLUE)]
    assert [reply.status_code for reply in replies] == [201, 200, 409]
    assert replies[0].json() == replies[1].json() == amina.api("GET", "records").json()["records"][0]["photo"]
    assert has(record, RED) and opened(amina.api("GET", f"{address}/photo").content).size == (64, 48)
    assert brian.api("GET", f"{address}/photo").status_code == 404
    feed.number()
    last = olive.api("GET", "events").json()["events"][-1]
    assert (last["type"], last["data"]["photo"]) == (album.ADDED, replies[0].json())
    assert record.events.get(type=album.ADDED).actor == olive.user
    for change in (partial(Photo.objects.update, width=1), Photo.objects.all().delete):
        with pytest.raises(IntegrityError):
            change()


def test_of_two_at_once_one_is_kept(amina, consistent):
    record = amina.secret and amina.record()
    replies = at_once(*(partial(put, amina, record, data) for data in (RED, BLUE)))
    assert sorted(reply.status_code for reply in replies) == [201, 409]
    assert has(record, RED if replies[0].status_code == 201 else BLUE)


def test_a_refusal_keeps_nothing_and_only_a_photo_may_be_large(amina):
    record = amina.record()
    bad = (b"<script>", RED[:-200], RED + bytes(10 * 2**20))
    assert [put(amina, record, data).status_code for data in bad] == [415, 422, 413]
    assert amina.api("POST", "records", json.dumps(MILK) + " " * 2**19, "k").status_code == 413
    assert put(amina, record, RED.ljust(10 * 2**20)).status_code == 201


def test_while_the_decoder_is_taken_a_repeat_is_answered_and_a_new_one_is_told_to_wait(amina, monkeypatch):
    first, second = amina.record(), amina.record()
    put(amina, first, RED)
    monkeypatch.setattr(pictures, "PATIENCE", 0)
    with pictures._in_turn():
        repeat, new = put(amina, first, RED), put(amina, second, RED)
    assert (repeat.status_code, new.status_code, new.json()["retry"]) == (200, 503, True)
    assert put(amina, second, RED).status_code == 201


def test_a_phone_is_told_what_became_of_its_photo(amina, brian, consistent):
    line = sent(amina)
    check = {name: line[name] for name in ("key", "fingerprint")}
    assert line["photo"] == "waiting" and "photo" not in sent(amina, photo=False)
    assert from_phone(brian, line, RED, owner=amina.user.uuid).status_code == 401
    assert from_phone(brian, line, RED).json()["photo"] == "unknown"
    for wrong in ({"key": "\0"}, {"fingerprint": "\0"}, {"fingerprint": "ab"}):
        assert from_phone(amina, line, RED, **wrong).json()["photo"] == "unknown"
    for data, reason in ((b"x", "not-a-picture"), (bytes(11 * 2**20), "too-large")):
        assert from_phone(amina, line, data).json() == check | {"photo": "refused", "reason": reason}
    answers = [from_phone(amina, line, data).json() for data in (RED, RED, BLUE)]
    assert answers == [check | {"photo": word} for word in ("kept", "kept", "other")]
    assert amina.sync(checks=[check]).json()["entries"][0]["photo"] == "kept"
    assert has(Record.objects.get(key=line["key"]), RED)


def reverse(olive, dispute):
    form = form_in(olive.get(f"/ops/disputes/{dispute.id}/")) | {"reason": "wrong"}
    assert olive.send(form).status_code == 303


@pytest.mark.parametrize("order", ["photo first", "decision first", "at once"])
@pytest.mark.parametrize("kind", ["invalid", "conflict", "correction"])
def test_a_held_photo_reaches_its_record(amina, olive, consistent, kind, order):
    if kind == "invalid":
        line = sent(amina, clock_went_back=True)
    else:
        line = sent(amina, MILK | {"quantity": "15"}, key=sent(amina, photo=False)["key"])
    dispute = Dispute.objects.get()
    form = olive.decision(dispute, "correct" if kind == "correction" else "record")
    steps = [partial(from_phone, amina, line, RED), partial(olive.send, form)]
    if order == "at once":
        at_once(*steps)
    else:
        for step in steps if order == "photo first" else reversed(steps):
            step()
    dispute.refresh_from_db()
    assert has(dispute.result, RED) and from_phone(amina, line, RED).json()["photo"] == "kept"
    assert Event.objects.filter(type=album.ADDED).count() == 1


def test_a_correction_leaves_room_for_the_records_own_photo(amina, olive, consistent):
    first = sent(amina)
    from_phone(amina, sent(amina, MILK | {"quantity": "15"}, key=first["key"]), BLUE)
    dispute = Dispute.objects.get()
    olive.decide(dispute, "correct")
    assert from_phone(amina, first, RED).json()["photo"] == "kept" and has(dispute.record, RED)


def test_it_outlives_decisions_that_are_reversed(amina, olive, consistent):
    from_phone(amina, sent(amina, clock_went_back=True), RED)
    dispute = Dispute.objects.get()
    for decision in ("discard", "record"):
        olive.decide(dispute, decision)
        reverse(olive, dispute)
    olive.decide(dispute, "record")
    assert has(Record.objects.live().get(), RED)


def test_a_retyped_slip_gives_its_photo_to_the_record_that_has_the_slip(amina, consistent):
    record = amina.record(reference="A1")
    assert from_phone(amina, sent(amina, MILK | {"reference": "A1"}), RED).json()["photo"] == "kept"
    assert has(record, RED) and Record.objects.count() == 1


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda cast: Photo.objects.update(image=b"x"), "is damaged"),
        (lambda cast: Photo.objects.update(sha256="0"), "does not agree with its history"),
        (lambda cast: Photo.objects.update(collector=cast.brian.user), "another collector"),
        (lambda cast: Photo.objects.all().delete(), "has lost its photo"),
        (lambda cast: Event.objects.filter(type=album.ADDED).delete(), "does not agree with its history"),
    ],
)
def test_verify_finds_damage(cast, damage, said):
    put(cast.amina, cast.amina.record(), RED)
    with without_triggers():
        damage(cast)
    [problem] = consistency.problems()
    assert said in problem
