"""Deliver events to webhooks, at least once each, by the Standard Webhooks specification."""

import logging
import random
import secrets
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import partial

from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from standardwebhooks import Webhook

from records.db import transactions
from records.history import events, feed
from records.history.events import Act
from records.ledger import restatements
from records.models import Delivery, Endpoint, Event, Record, Try
from records.outbox import endpoints, transport
from records.outbox.transport import Reply

log = logging.getLogger(__name__)

JOB = "outbox"
FANNED_OUT = 200  # Events in one transaction. Each is a row for every endpoint, and no save may wait long.
BATCH = 100
LEASE = timedelta(seconds=2 * transport.TIMEOUT + 20)  # Longer than posting a batch and marking it can take.
FIRST_RETRY = timedelta(seconds=10)
LONGEST_WAIT = timedelta(hours=6)
GIVE_UP_AFTER = timedelta(days=3)


def fan_out(*, now: datetime) -> bool:
    """One pass: give each endpoint a delivery of each new event. True if there are more."""
    if feed.behind(JOB):
        size = FANNED_OUT if Endpoint.objects.exists() else feed.BATCH
        with feed.next_batch(JOB, size) as batch:
            restatements.of_those_sent_again(batch, now=now)
            for endpoint in Endpoint.objects.all():
                ids = feed.public(batch).filter(at__gte=endpoint.created_at).values_list("id", flat=True)
                Delivery.objects.bulk_create(
                    Delivery(endpoint=endpoint, event_id=id, due_at=now) for id in ids
                )
    return feed.behind(JOB)


_sending: dict[int, threading.Thread] = {}


def dispatch(*, now: datetime) -> None:
    """Give each endpoint that has something due a thread of its own, so a slow one delays no other."""
    for endpoint in Endpoint.objects.filter(Exists(_due(now).filter(endpoint=OuterRef("pk"))), active=True):
        if not (endpoint.id in _sending and _sending[endpoint.id].is_alive()):
            _sending[endpoint.id] = threading.Thread(target=_drain, args=[endpoint], daemon=True)
            _sending[endpoint.id].start()


def _drain(endpoint: Endpoint) -> None:
    try:
        while deliver(endpoint, now=timezone.now()):
            pass
    except Exception:
        log.exception("Delivering to %s failed and will be tried again.", endpoint)
    finally:
        connection.close()


def _due(now: datetime) -> QuerySet[Delivery]:
    return Delivery.objects.filter(state=Delivery.State.PENDING, due_at__lte=now)


def deliver(endpoint: Endpoint, *, now: datetime) -> int:
    """One pass: claim, send, and only then mark. Returns how many were claimed."""
    lease = secrets.randbits(63)
    due = _due(now).filter(endpoint=endpoint)
    ids = list(due.filter(endpoint__active=True).order_by("due_at").values_list("id", flat=True)[:BATCH])
    if not (ids and due.filter(id__in=ids).update(lease=lease, due_at=now + LEASE)):
        return 0
    ours = Delivery.objects.filter(id__in=ids, lease=lease)
    claimed = list(ours.select_related("event__record").order_by("id"))
    replies = transport.post_all(endpoint.url, [partial(_signed, endpoint, each.event) for each in claimed])

    tried = {each: reply for each, reply in zip(claimed, replies, strict=True) if reply}
    done = {each.id for each, reply in tried.items() if 200 <= reply.status < 300}
    finished = max(now, timezone.now())
    with transactions.bounded():
        Delivery.objects.filter(id__in=done).update(state=Delivery.State.DONE)
        ours.filter(id__in=[each.id for each in claimed if each not in tried]).update(due_at=now)
        for each, reply in tried.items():
            if each.id not in done:
                _postpone(ours.filter(id=each.id, state=Delivery.State.PENDING), each, reply, finished)
        Try.objects.bulk_create(
            Try(delivery=each, at=now, result=(reply.error or f"HTTP {reply.status}")[:200])
            for each, reply in tried.items()
        )
        if any(reply.status == 410 for reply in tried.values()):
            endpoints.switch(endpoint, active=False, act=Act(None, finished, "It answered 410 Gone."))
    return len(claimed)


def _signed(endpoint: Endpoint, event: Event) -> tuple[dict[str, str], bytes]:
    body, id, now = events.body(event), str(event.uuid), datetime.now(UTC)
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Counterfoil",
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(endpoint.secret).sign(id, now, body),
    }
    return headers, body.encode()


def _postpone(row: QuerySet[Delivery], delivery: Delivery, reply: Reply, now: datetime) -> None:
    since = delivery.failing_since or now
    wait = min(FIRST_RETRY * 3 ** min(delivery.failures, 10), LONGEST_WAIT) * random.uniform(0.7, 1)
    row.update(
        state=Delivery.State.FAILED if now - since >= GIVE_UP_AFTER else Delivery.State.PENDING,
        due_at=now + max(wait, _asked_to_wait(reply.retry_after, now)),
        failures=delivery.failures + 1,
        failing_since=since,
    )


def _asked_to_wait(retry_after: str, now: datetime) -> timedelta:
    with suppress(ValueError, TypeError, OverflowError):
        asked = (
            timedelta(seconds=int(retry_after))
            if retry_after.isdigit()
            else parsedate_to_datetime(retry_after) - now
        )
        return min(asked, timedelta(days=1))
    return timedelta()


def backlog(endpoint: Endpoint) -> tuple[int, datetime | None, int]:
    """How many are waiting, since when, and how many have failed."""
    undone = endpoint.deliveries.exclude(state=Delivery.State.DONE)
    waiting = undone.filter(state=Delivery.State.PENDING)
    oldest = waiting.order_by("id").values_list("event__at", flat=True).first()
    return waiting.count(), oldest, undone.filter(state=Delivery.State.FAILED).count()


def of_record(record: Record) -> list[tuple[Endpoint, str]]:
    """For each endpoint, the state of the record's latest version; blank if that was before its time."""
    event = record.events.get(version=record.version)
    states = dict(Delivery.objects.filter(event=event).values_list("endpoint", "state"))
    return [
        (endpoint, states.get(endpoint.id, Delivery.State.PENDING if event.at >= endpoint.created_at else ""))
        for endpoint in Endpoint.objects.all()
    ]
