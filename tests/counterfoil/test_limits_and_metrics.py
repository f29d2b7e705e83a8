"""Limits, metrics, and the cost of the usual requests in queries."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from accounts import rate
from records.history import feed
from records.outbox import deliveries
from records.site import counters
from tests.helpers import MILK, books, endpoint, entry, failing, form_in, statements


def test_past_the_rate_limit_every_channel_says_when_to_retry_and_keeps_what_was_typed(
    amina, brian, monkeypatch
):
    form, _ = amina.form(note="kept"), amina.secret
    monkeypatch.setattr(rate, "time", SimpleNamespace(monotonic=lambda: 45.0))
    assert sum(map(rate.seconds_to_wait, [amina.user] * 6000)) == 0
    replies = [
        amina.send(form),
        amina.sync(entry()),
        amina.api("POST", "records", MILK, "k"),
        amina.get("/records/new/"),
    ]
    assert {(reply.status_code, reply["Retry-After"]) for reply in replies} == {(429, "15")}
    assert (brian.get("/records/").status_code, books()) == (200, {})
    rate.time.monotonic = lambda: 60.0
    amina.send(form_in(replies[0]))
    assert books(note="kept") == {"milk": (1, 12.5)}


def test_metrics_count_outcomes_disputes_and_the_outboxs_age(amina, olive):
    hook, now = endpoint(), timezone.now()
    amina.submit(amina.dispute().key), amina.submit(quantity="x")
    assert "No background worker" in olive.get("/ops/").text
    feed.number(), deliveries.fan_out(now=now), counters.count(now=now), counters.count(now=now)
    assert "No background worker" not in olive.get("/ops/").text
    assert counters.worker_is_silent(now + timedelta(seconds=61))
    page = Client().get("/metrics", headers={"Authorization": f"Bearer {olive.secret}"}).text
    samples = (sample for family in text_string_to_metric_families(page) for sample in family.samples)
    found = {(each.name.removeprefix("counterfoil_"), *each.labels.values()): each.value for each in samples}
    assert [
        found["outcomes_total", name] for name in ("recorded", "repeat", "conflict", "invalid", "expired")
    ] == [1, 1, 1, 1, 0]
    assert found["open_disputes", "conflict"] == 1 and found["outbox_age_seconds", str(hook.id)] > 0


def test_a_page_says_to_come_back_while_the_database_is_away(amina):
    amina.client.raise_request_exception = False
    with failing("records_token"):
        reply = amina.get("/records/new/")
    assert (reply.status_code, reply["Retry-After"]) == (503, "2")


def test_the_usual_requests_run_few_statements(amina):
    amina.form()  # The first request also renews the sign-in.
    form, store = amina.form(), 1 if connection.vendor == "postgresql" else 3
    assert statements(lambda: amina.get("/records/new/")) == 2 + 4
    assert statements(lambda: amina.send(form)) == 3 + store
    assert statements(lambda: amina.send(form)) == 3
    assert statements(lambda: amina.send(form, follow=True)) == 3 + 2
    amina.sync(entry())
    few, many = (statements(lambda n=n: amina.sync(*(entry() for _ in range(n)))) for n in (1, 50))
    assert few == many == 5 + store
    assert statements(lambda: amina.sync(entry(), phone=None)) == 2 + store
    amina.api("POST", "records", MILK, "first use")
    assert statements(lambda: amina.api("POST", "records", MILK, "k")) == 3 + store


@pytest.mark.skipif(connection.vendor == "sqlite", reason="only a server can hang up")
def test_a_connection_that_the_database_closed_is_replaced_before_it_is_used(amina):
    form, pid = amina.form(), connection.connection.info.backend_pid
    with connection.copy().cursor() as other:
        other.execute("SELECT pg_terminate_backend(%s, 5000)", [pid])
        other.db.close()
        connection.close_if_unusable_or_obsolete()  # As at the start of a request.
    assert (amina.send(form).status_code, books()) == (303, {"milk": (1, 12.5)})
