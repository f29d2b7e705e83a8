import json
import subprocess
import sys
import uuid
from functools import partial
from urllib.parse import urlencode

import pytest
from django.db import connection
from django.test import Client

from accounts.models import ApiKey
from records.history import feed
from records.models import Dispute, Event, Record, Source
from tests.helpers import MILK, answer, books, command, failing, form_in, paused, without_triggers
from tests.routes import furnished

ONE = {"milk": (1, 12.5)}


def create(person, key="k", **values):
    return person.api("POST", "records", MILK | values, key)


def problem(reply):
    assert reply["Content-Type"] == "application/problem+json"
    body = reply.json()
    assert body["status"] == reply.status_code and body["retry"] == ("Retry-After" in reply)
    return reply.status_code, body["type"].rpartition(":")[2]


def test_a_repeat_gets_the_first_answer_and_body_whatever_has_happened_since(amina, olive):
    first = create(amina, 'a/b "c"')
    olive.send(olive.correction(Record.objects.get(), quantity="1"))
    Source.objects.update(active=False)
    del amina.secret  # A new API key, and the same idempotency keys.
    again = amina.api(
        "POST",
        "records",
        '{"quantity": 12.50, "source": "00417", "type": "milk", "note": null}',
        r'"a/b \"c\""',
    )
    assert (answer(again), again.content) == ((201, first.json()["url"]), first.content)
    assert (first.get("Idempotent-Replayed"), again["Idempotent-Replayed"]) == (None, "true")
    assert amina.api("GET", 'submissions/a/b "c"').json()["record"]["version"] == 2
    assert books() == {"milk": (1, 1)}


@pytest.mark.parametrize(
    ("type", "sent", "stored"),
    [
        ("gold", '"1.250"', "1.25"),
        ("milk", "1.250", "1.25"),
        ("cash", "15.000", "15"),
        ("gold", "999999999999.999", "999999999999.999"),
    ]
    + [
        ("milk", sent, None)
        for sent in ('"12,5"', '"1,250"', "1e3", "-1", "0.005", "true", "NaN", "[1]", "null")
    ],
)
def test_a_quantity_is_exact_and_has_only_the_dot(amina, settings, type, sent, stored):
    settings.SITE_LOCALE = "de"
    reply = amina.api("POST", "records", f'{{"type": "{type}", "source": "417", "quantity": {sent}}}', "k")
    if stored:
        assert amina.api("GET", f"records/{reply.json()['id']}").json()["quantity"] == stored
    else:
        assert (problem(reply), list(reply.json()["errors"]), books()) == ((422, "invalid"), ["quantity"], {})


@pytest.mark.parametrize(
    ("request_", "wanted"),
    [
        ({"key": None}, (400, "missing-key")),
        ({"key": "k" * 256}, (400, "missing-key")),
        ({"key": "é"}, (400, "missing-key")),
        ({"body": "{"}, (400, "malformed")),
        ({"body": b"\xff\xfe{"}, (400, "malformed")),
        ({"body": "[1]"}, (400, "malformed")),
        ({"body": '{"note": "a", "note": "b"}'}, (400, "malformed")),
        ({"body": '{"note": ' + "[" * 100_000}, (400, "malformed")),
        ({"Authorization": "Bearer wrong"}, (401, "unauthorized")),
        ({"method": "DELETE"}, (405, "method-not-allowed")),
        ({"path": "nowhere"}, (404, "not-found")),
        ({"body": MILK | {"note": "x" * 300_000}}, (413, "too-large")),
        ({"content_type": "text/plain"}, (415, "unsupported-type")),
        ({"body": MILK | {"note": "a\0"}}, (422, "invalid")),
        ({"body": MILK | {"source": "\ud800", "\udfff": 1}}, (422, "invalid")),
        ({"body": MILK | {"source": 417}}, (422, "invalid")),
        ({"body": MILK | {"notes": "misspelt"}}, (422, "invalid")),
    ],
)
def test_a_bad_request_is_named_and_leaves_the_key_usable(amina, request_, wanted):
    assert (
        problem(amina.api(**{"method": "POST", "path": "records", "body": MILK, "key": "k"} | request_))
        == wanted
    )
    assert problem(amina.api("GET", "submissions/k")) == (404, "nothing-yet")
    assert (create(amina).status_code, books()) == (201, ONE)


def test_other_content_is_held_and_named(amina):
    create(amina)
    reply = create(amina, note="\0\ud800")
    assert (problem(reply), reply.json()["dispute"]) == ((422, "key-reused"), str(Dispute.objects.get().id))
    assert amina.api("GET", f"disputes/{reply.json()['dispute']}").json()["submitted"]["note"] == "\0\ud800"
    assert (amina.api("GET", "submissions/k").json()["conflicts"], books()) == (
        [reply.json()["dispute"]],
        ONE,
    )


def test_a_slip_number_is_answered_with_its_record_or_held(amina):
    first, same = create(amina, "a", reference="7"), create(amina, "b", reference="7")
    assert (answer(same), same.json(), same["Idempotent-Replayed"]) == (answer(first), first.json(), "true")
    held, again = (create(amina, "c", reference="7", quantity="1") for _ in range(2))
    assert (held.status_code, held.json()["dispute"], again.json()) == (
        202,
        str(Dispute.objects.get().id),
        held.json(),
    )
    assert books() == ONE


def test_failures_say_to_send_again(amina, short_waits):
    assert amina.secret
    for statement in ("records_event", "accounts_apikey"):
        with failing(statement):
            assert problem(create(amina)) == (503, "unconfirmed")
    with paused(partial(amina.submit, "k")):
        assert problem(create(amina)) == (409, "in-flight")
    assert (create(amina)["Idempotent-Replayed"], books()) == ("true", ONE)


def test_an_operator_corrects_and_voids_by_version(amina, olive):
    path = f"records/{amina.record(note='kept').id}"
    tag = olive.api("GET", path)["ETag"]
    patch = partial(olive.api, "PATCH", path, {"quantity": 3, "reason": "misread"})
    assert problem(patch("a")) == (428, "version-required")
    assert problem(amina.api("PATCH", path, {"reason": "r"}, "a", **{"If-Match": tag})) == (403, "forbidden")
    first = patch("a", **{"If-Match": tag})
    assert (problem(patch("b", **{"If-Match": tag})), books(note="kept")) == (
        (412, "stale"),
        {"milk": (1, 3)},
    )
    olive.api("POST", f"{path}/void", {"reason": "r"}, "b", **{"If-Match": first["ETag"]})
    assert (patch("a", **{"If-Match": tag}).json(), books()) == (first.json(), {})
    assert problem(patch("b", **{"If-Match": '"3"'})) == (422, "key-reused")


def test_records_are_listed_by_filter_and_cursor(amina, brian, olive):
    made = [amina.record(collected_at=f"2025-03-0{n}T10:00") for n in (1, 2, 2, 3, 4)]
    theirs = brian.record()
    olive.send(olive.selection("void", made[0]))

    def listed(person, query, after=""):
        page = person.api("GET", f"records?{urlencode(query | {'limit': 2, 'after': after})}").json()
        return [each["id"] for each in page["records"]] + (
            listed(person, query, page["next"]) if page["next"] else []
        )

    assert sorted(listed(amina, {})) == sorted(str(record.id) for record in made[1:])
    assert listed(amina, {"collector": "brian"}) == []
    assert listed(olive, {"collector": "brian", "type": "milk", "source": "00417"}) == [str(theirs.id)]
    assert listed(olive, {"since": "2025-03-03", "before": "2025-03-04"}) == [str(made[3].id)]
    assert listed(olive, {"status": "void"}) == [str(made[0].id)]
    assert problem(olive.api("GET", "records?colector=brian")) == (400, "malformed")


def test_a_key_is_shown_once_stored_hashed_and_revoked_at_once(amina, ada):
    page = ada.send(form_in(ada.get("/ops/setup/keys/"), "secret") | {"name": "Scale", "user": amina.user.id})
    amina.secret = page.text.partition('code secret">')[2].partition("<")[0]
    assert create(amina).status_code == 201
    key = ApiKey.objects.get()
    assert key.last_used_at and amina.secret not in str(vars(key)) + ada.get("/ops/setup/keys/").text
    ada.send(form_in(ada.get("/ops/setup/keys/")) | {"revoke": key.id})
    assert problem(create(amina)) == (401, "unauthorized")
    assert problem(amina.client.get("/api/v1/records")) == (401, "unauthorized")


def read(person, after="", limit=500):
    feed.number()
    return person.api("GET", f"events?after={after}&limit={limit}")


def test_the_feed_has_each_change_once_as_it_then_stood(amina, olive):
    start = read(olive).json()
    assert start["events"] == []
    dispute = amina.dispute()
    olive.decide(dispute, "correct")
    for action in ("void", "reinstate"):
        olive.send(olive.selection(action, dispute.record))
    olive.send(olive.handover(amina, "15"))
    command("add_type", "wool", "--name", "Wool", "--unit", "kg", "--decimals", 0)
    events, cursor = [], start["next"]
    for _ in range(5):
        page = read(olive, cursor, 3).json()
        events, cursor = events + page["events"], page["next"]
    assert " ".join(event["type"] for event in events) == (
        "record.created dispute.opened record.corrected dispute.decided "
        "record.voided record.reinstated record.approved handover.signed"
    )
    assert [events[n]["data"]["quantity"] for n in (0, 2)] == ["12.5", "15"]


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")
def test_the_feed_misses_nothing_that_commits_late(amina, brian, olive):
    assert olive.secret
    with paused(partial(amina.submit, "slow")):
        brian.submit("quick")
        first = read(olive).json()
    second = read(olive, first["next"]).json()
    assert [[event["data"]["key"] for event in page["events"]] for page in (first, second)] == [
        ["quick"],
        ["slow"],
    ]
    assert Event.objects.get(record__key="slow").id < Event.objects.get(record__key="quick").id


def test_a_cursor_from_another_history_is_refused(amina, olive):
    amina.submit()
    cursor = read(olive).json()["next"]
    with without_triggers():
        Event.objects.update(uuid=uuid.uuid4())  # As when a restored database has reused the number.
    assert {problem(read(olive, each)) for each in (cursor, "9" + cursor, "junk")} == {
        (410, "unknown-cursor")
    }


SCHEMATHESIS = """
hooks = "hooks.py"
# It also tries to change records that it made itself, which is a 403 whatever the body.
checks.negative_data_rejection.expected-statuses = [400, 403, 404, 410, 412, 415, 422, 428]
parameters = {"path.id" = {dictionary = "ids", probability = 0.8}, "path.key" = "known"}
"""

# A spent key is answered before validation, so each request gets its own.
HOOKS = """
import itertools, schemathesis
serial = itertools.count()

@schemathesis.hook
def before_call(context, case, kwargs):
    if (case.headers or {}).get("Idempotency-Key", "").isalnum():
        case.headers["Idempotency-Key"] += str(next(serial))
"""


@pytest.mark.process
def test_the_api_keeps_to_its_openapi_document(cast, live_server, tmp_path):
    furnished(cast), feed.number()
    cast.olive.record(key="known")
    # Not her own record, since a change to that is refused before its body is judged.
    ids = [str(cast.amina.record().id), str(Dispute.objects.first().id)]
    (tmp_path / "schemathesis.toml").write_text(
        f"dictionaries.ids.values = {json.dumps(ids)}\n{SCHEMATHESIS}"
    )
    (tmp_path / "hooks.py").write_text(HOOKS)
    assert Client().get("/api/v1/openapi.json").json()["openapi"] == "3.1.0"
    options = (
        "--seed 1 --max-examples 15 --generation-database none --no-color --phases examples,coverage,fuzzing"
    )
    # Left out: that all which fits the schema is accepted. A code must also exist, and a cursor be known.
    # And the status for a missing header, since it does not know 428. The tests above cover both.
    checks = "--checks all --exclude-checks positive_data_acceptance,missing_required_header"
    done = subprocess.run(
        [
            f"{sys.prefix}/bin/schemathesis",
            "run",
            f"{live_server.url}/api/v1/openapi.json",
            *options.split(),
            *checks.split(),
            "--header",
            f"Authorization: Bearer {cast.olive.secret}",
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    assert "Tested: 14" in done.stdout
