"""Counts for the metrics, and the worker's sign of life: in the database, so every node agrees."""

import collections
from datetime import datetime, timedelta

from django.db.models import Count, F

from records.history import feed
from records.models import Attempt, Counter, Cursor, Milestone


def count(*, now: datetime) -> bool:
    with feed.next_batch("tally") as batch:
        counts = collections.Counter(dict(batch.order_by().values_list("type").annotate(n=Count("*"))))
        # By id, so one that commits late can be missed. For a graph that is near enough.
        attempts = Attempt.objects.filter(id__gt=feed.position("tally attempts")).order_by("id")
        if logged := list(attempts.values_list("id", "answer")[:10_000]):
            counts.update(f"attempt.{answer}" for _, answer in logged)
            Cursor.objects.update_or_create(job="tally attempts", defaults={"position": logged[-1][0]})
        for name, n in counts.items():
            if not Counter.objects.filter(name=name).update(value=F("value") + n):
                Counter.objects.create(name=name, value=n)
        Milestone.reach(Milestone.Name.WORKER_SEEN, now)
    return feed.behind("tally")


def counts() -> dict[str, int]:
    return dict(Counter.objects.values_list("name", "value"))


def worker_seen() -> datetime | None:
    return Milestone.last(Milestone.Name.WORKER_SEEN)


def worker_is_silent(now: datetime) -> bool:
    return is_long_ago(worker_seen(), now)


def is_long_ago(seen: datetime | None, now: datetime) -> bool:
    return not seen or now - seen > timedelta(minutes=1)
