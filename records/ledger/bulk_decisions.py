"""Deciding many disputes at once. Each gets the very decision that its own page would make."""

import json
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from records.db import transactions
from records.guard.answers import Answer, Refusal, Stale
from records.guard.tokens import Arrival
from records.history.events import Act
from records.jobs import jobs
from records.ledger import bulk_previews, decisions, readings
from records.ledger.tallies import Tally, Why
from records.models import BulkDecision, Dispute, Job
from records.values.content import fingerprint

Choice = BulkDecision.Choice


def preview(
    found: QuerySet[Dispute],
    choice: Choice,
    *,
    ticked: Mapping[UUID, int],
    query: str,
    actor: User,
    now: datetime,
    check: Callable[[], None] = lambda: None,
) -> BulkDecision:
    """Work out what it would do, and keep that for `confirm`. No dispute or record is changed.

    `check` is called often, and may raise to stop it.
    """
    with transactions.snapshot():
        steps, tally = bulk_previews.foresee(found, choice, Act(actor, now), ticked, check)
    items = [
        [
            str(step.dispute.id),
            step.dispute.version,
            step.decision,
            {str(id): n for id, n in step.seen.items()},
        ]
        for step in steps
    ]
    bulk = BulkDecision(choice=choice, made_by=actor, made_at=now, query=query, ticked=bool(ticked))
    bulk.items, bulk.foreseen = json.dumps(items), tally.dump()
    with transactions.bounded():
        bulk.save(force_insert=True)
    return bulk


def confirm(arrival: Arrival, id: UUID, *, reason: str) -> Answer:
    """Only whoever saw the preview may, and only once."""
    waiting = BulkDecision.objects.filter(id=id, made_by=arrival.actor, job=None)

    def take() -> None:
        if not waiting.update(job=jobs.id_for(arrival), items=""):
            raise Stale

    def prepare() -> jobs.Work:
        if not (bulk := waiting.first()):
            raise Stale
        readings.require_reason(reason)
        return jobs.Work(KIND, json.loads(bulk.items), Act(arrival.actor, arrival.now, reason), decide=take)

    return jobs.once(arrival, fingerprint("decide many", str(id), {"reason": reason}), prepare)


def _decide(job: Job, items: list[Any]) -> int:
    bulk = BulkDecision.objects.get(job=job.id)
    tally = Tally.load(bulk.achieved)
    left_before = tally.left_out
    # Not the job's time: a phone asks what has changed since it last asked.
    act = Act(job.actor, timezone.now(), job.reason)
    for text, version, decision, versions in items:
        id, seen = UUID(text), {UUID(record): number for record, number in versions.items()}
        try:
            with transaction.atomic():
                change = decisions.carry_out(
                    act,
                    id,
                    version=version,
                    seen=seen,
                    decision=decision,
                    mend=lambda dispute: bulk_previews.mended(Choice(bulk.choice), dispute, act),
                    sure="",
                )
            tally.count(id, change)
        except Refusal as refusal:
            tally.leave_out(id, Why.of(refusal))
    bulk.achieved = tally.dump()
    bulk.save(update_fields=["achieved"])
    return tally.left_out - left_before


KIND = jobs.Kind(Job.Kind.DECIDE, _decide, size=5)
