"""Counts for the metrics, and the worker's sign of life: in the database, so every node agrees."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from django.db.models import Count, F

from records import feed
from records.models import Attempt, Progress

PREFIX = "count "


def count(*, now: datetime) -> bool:
    with feed.next_batch("tally") as batch:
        counts = Counter(dict(batch.order_by().values_list("type").annotate(n=Count("*"))))
        # By id, so one that commits late can be missed. For a graph that is near enough.
        attempts = Attempt.objects.filter(id__gt=feed.position("tally attempts")).order_by("id")
        if logged := list(attempts.values_list("id", "answer")[:10_000]):
            counts.update(f"attempt.{answer}" for _, answer in logged)
            Progress.objects.update_or_create(job="tally attempts", defaults={"number": logged[-1][0]})
        for name, n in counts.items():
            if not Progress.objects.filter(job=PREFIX + name).update(number=F("number") + n):
                Progress.objects.create(job=PREFIX + name, number=n)
        Progress.objects.update_or_create(job="worker seen", defaults={"number": int(now.timestamp())})
    return feed.behind("tally")


def counts() -> dict[str, int]:
    return {
        row.job.removeprefix(PREFIX): row.number for row in Progress.objects.filter(job__startswith=PREFIX)
    }


def worker_seen() -> datetime | None:
    return datetime.fromtimestamp(seen, UTC) if (seen := feed.position("worker seen")) else None


def worker_is_silent(now: datetime) -> bool:
    return not (seen := worker_seen()) or now - seen > timedelta(minutes=1)
