"""A long action has three steps, and holds a lock only briefly in any of them.

1. It reads and checks with no lock, which gives its `Work`.
2. One short transaction commits the decision, with the work in parts. From then on all of it will happen.
3. Each part is done in a short transaction of its own: by whoever asked, and after a moment by the worker.

Work of one part is done in the transaction that decides it. Parts are stored, so a later release must be
able to read a kind's items.
"""

import json
import logging
import time
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.db import Error
from django.utils import timezone
from django.utils.translation import gettext as _

from records.db import transactions
from records.guard import once as guard
from records.guard.answers import Answer, First, Invalid, Outcome, Stale
from records.guard.tokens import Arrival
from records.history.events import Act
from records.models import Job, Part, Restoration
from records.sheets.spool import Spool
from records.values.batches import batched

log = logging.getLogger(__name__)

PATIENCE = 2.0  # Seconds that a page waits for its job, before it leaves the rest to the worker.
PARTS_AT_A_TIME = 20  # In memory, while they are made and stored.
ABANDONED = timedelta(seconds=2)  # With no part done for so long, a job is the worker's.


@dataclass(frozen=True)
class Kind:
    name: Job.Kind
    # Does some items, and returns how many it left out. It must cope with whatever changed since they were
    # read, because the action can no longer be refused.
    do: Callable[[Job, list[Any]], int | None]
    size: int  # Items in a part: as many as take about 50 ms.
    then: Callable[[Job], object] = lambda job: None  # With the last part.
    # Its items go through the guard, which commits them itself. So a part may be done twice, to no effect.
    guarded: bool = False


@dataclass(frozen=True)
class Work:
    kind: Kind
    items: Sequence[Any] | Spool[Any]  # JSON values. An id or a time is stored as its text.
    act: Act
    subject: str = ""  # While it is unfinished, no other job of its kind may have the same.
    details: Mapping[str, Any] = field(default_factory=dict)
    # Takes its locks, checks that the reading still holds and stores the decision, in a fixed time.
    decide: Callable[[], object] = lambda: None

    @cached_property
    def parts(self) -> Spool[str]:
        texts = (json.dumps(part, default=str) for part in batched(self.items, self.kind.size))
        return Spool(texts, chunk=PARTS_AT_A_TIME)


class Busy(Invalid):
    def __init__(self) -> None:
        super().__init__({"": _("The last one is still being written. Send this again when it is done.")})


def id_for(arrival: Arrival) -> uuid.UUID:
    """The id that `once` gives its job."""
    return uuid.uuid5(arrival.user.uuid, f"job {arrival.key}")


def running(kind: Kind, subject: str) -> Job | None:
    return Job.objects.unfinished().filter(kind=kind.name, subject=subject).first()


def act_of(job: Job) -> Act:
    return Act(job.actor, job.at, job.reason, only_operator=job.only_operator)


def once(arrival: Arrival, fingerprint: str, prepare: Callable[[], Work]) -> Answer:
    """A long action through the guard. `prepare` and the work's `decide` may refuse it."""
    started: list[tuple[Kind, Job]] = []

    def read() -> Callable[[], Outcome]:
        era = Restoration.era()
        work = _split(prepare())

        def effect() -> Outcome:
            if Restoration.era() != era:  # What was read is gone.
                raise Stale
            started.append((work.kind, start(work, id_for(arrival))))
            return Outcome()

        return effect

    answer = guard.once_prepared(arrival, fingerprint, read)
    if isinstance(answer, First):
        try:
            finish(*started[-1], patience=PATIENCE)
        except Error as error:  # The action stands, and the worker will finish it.
            if not transactions.unsettled(error):
                raise
    return answer


def run(work: Work, progress: Callable[[Job], object] = lambda job: None, id: uuid.UUID | None = None) -> Job:
    """For a command or the worker, which can wait for all of it."""
    _split(work)
    with transactions.bounded():
        job = start(work, id)
    return finish(work.kind, job, progress=progress)


def _split(work: Work) -> Work:
    """Before any lock is taken."""
    work.parts  # noqa: B018
    return work


def start(work: Work, id: uuid.UUID | None = None) -> Job:
    """Inside the caller's transaction. Unless someone calls `finish`, the worker does the parts."""
    work.decide()
    if work.subject and running(work.kind, work.subject):
        raise Busy
    act, at_once = work.act, len(work.parts) <= (0 if work.kind.guarded else 1)
    job = Job(
        id=id or uuid.uuid4(),
        kind=work.kind.name,
        subject=work.subject,
        actor=act.actor,
        at=act.now,
        reason=act.reason,
        only_operator=act.only_operator,
        payload=json.dumps(work.details, default=str),
        total=len(work.items),
        attended_at=timezone.now(),
    )
    if at_once:
        _do(work.kind, job, next(iter(work.parts), "[]"))
    job.save(force_insert=True)
    if not at_once:
        for some in batched(work.parts, PARTS_AT_A_TIME):
            Part.objects.bulk_create(Part(job=job, items=items) for items in some)
    return job


def finish(
    kind: Kind,
    job: Job,
    *,
    patience: float = float("inf"),
    progress: Callable[[Job], object] = lambda job: None,
) -> Job:
    """Do its parts, until there are none or `patience` seconds have passed."""
    deadline = time.monotonic() + patience
    while not job.finished_at and time.monotonic() < deadline:
        job = _advance(kind, job.id, attended=True)
        progress(job)
    return job


def carry_on(kinds: Iterable[Kind], *, now: datetime) -> bool:
    """The worker's pass: one part of each job that nobody is attending. True if there is more to do."""
    by_name, more = {kind.name.value: kind for kind in kinds}, False
    for job in Job.objects.unfinished().filter(attended_at__lt=now - ABANDONED).order_by("at"):
        try:
            more |= not _advance(by_name[job.kind], job.id, attended=False).finished_at
        except Exception as error:  # One that fails must not hold up the others.
            if transactions.unsettled(error):
                raise
            log.exception("The job %s failed and will run again.", job.id)
            Job.objects.filter(id=job.id).update(failing=True)
    return more


def _advance(kind: Kind, id: uuid.UUID, *, attended: bool) -> Job:
    parts = Part.objects.filter(job=id).order_by("id")
    # A guarded part commits by itself. It is only counted below, unless someone else has counted it since.
    if kind.guarded and (part := parts.first()):
        kind.do(part.job, json.loads(part.items))
        parts = parts.filter(id=part.id)
    with transactions.unhurried():
        job = Job.objects.select_for_update().get(id=id)
        if part := parts.first():
            _do(kind, job, part.items)
            part.delete()
            job.failing = False
            job.attended_at = timezone.now() if attended else job.attended_at
            job.save()
    return job


def _do(kind: Kind, job: Job, part: str) -> None:
    if items := json.loads(part):
        if not kind.guarded:
            job.left_out += kind.do(job, items) or 0
        job.done += len(items)
    if job.done == job.total:
        kind.then(job)
        job.finished_at = timezone.now()
