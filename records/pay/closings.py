"""Closing a period. No record is locked: one that changes from now on is adjusted in the next."""

import uuid
from collections.abc import Callable
from datetime import date, datetime
from typing import Any

from django.db import Error
from django.utils import timezone
from django.utils.translation import gettext as _

from records.catalog import revision
from records.db import plain, transactions
from records.guard.answers import Answer, Invalid, Stale
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.jobs import jobs
from records.jobs.jobs import Work
from records.ledger import readings
from records.models import Job, Payment, Period, PeriodLine, Record
from records.pay import drafts, dues, labels, lines, losses
from records.pay.drafts import Doubts, Draft
from records.pay.lines import Line
from records.sheets.spool import Spool
from records.values import times
from records.values.content import fingerprint
from records.values.progress import Progress, unwatched

_PAYMENT = ("id", "source_id", "name", "account", "earned", "adjustments", "brought_forward", "to_pay")
TRIES = 5  # A command reads again if the set-up changed as it read.


def close(arrival: Arrival, *, through: date, since: date | None, version: str, reason: str) -> Answer:
    """On the figures that the person saw."""

    def prepare() -> Work:
        if closed_through(through, since):
            raise Stale
        draft, items = _read(through, since, arrival.now)
        if draft.version != version:
            raise Stale
        return _work(draft, items, jobs.id_for(arrival), Act(arrival.actor, arrival.now, reason))

    return jobs.once(
        arrival, fingerprint("close", str(through), {"version": version, "reason": reason}), prepare
    )


def close_now(
    through: date, since: date | None, act: Act, progress: Progress = unwatched
) -> tuple[Period, bool]:
    """For a command: the period, written whole, and whether it was this call that closed it."""
    for _try in range(TRIES):
        finish_writing(progress)
        if period := closed_through(through, since):
            finish_writing(progress)
            return period, False
        try:
            id = uuid.uuid4()
            jobs.run(_work(*_read(through, since, act.now, progress), id, act), _written(progress), id)
        except Stale:
            continue
        except Invalid:
            if not (lines.being_written() or closed_through(through, since)):
                raise
        except Error as error:
            if not transactions.timed_out(error):
                raise
        else:
            return Period.objects.get(id=id), True
    raise Invalid({"": _("The set-up kept changing while the period was read. Try again.")})


def closed_through(through: date, since: date | None) -> Period | None:
    same = Period.objects.filter(through=through)
    return (same.filter(since=since) if since else same).first()


def finish_writing(progress: Progress = unwatched) -> None:
    """What a closing that was killed has left."""
    if job := lines.being_written():
        jobs.finish(WRITE, job, progress=_written(progress))


def _written(progress: Progress) -> Callable[[Job], object]:
    return lambda job: progress(f"Wrote {job.done:,} of {job.total:,} lines")


def obstacle(draft: Draft, *, now: datetime) -> str:
    """Why it cannot be closed, whatever reason is given."""
    if draft.period.through >= timezone.localdate(now):
        return _("A period must end before today.")
    if draft.unpriced:
        record = Record.objects.in_full().get(id=next(iter(draft.unpriced)))
        return _(
            "Records that no rate fits: %(count)s. The first is %(receipt)s, %(type)s from %(source)s on "
            "%(day)s. Add a rate for it, or correct it."
        ) % {
            "count": len(draft.unpriced),
            "receipt": record.receipt,
            "type": record.type,
            "source": record.source,
            "day": times.day(record.collected_at),
        }
    try:
        losses.check_days(draft.period)
    except Invalid as refusal:
        return str(refusal)
    return ""


def _read(
    through: date, since: date | None, now: datetime, progress: Progress = unwatched
) -> tuple[Draft, Spool[Any]]:
    """With the items that will write its own records' lines."""
    items: Spool[Any] = Spool()

    def take(own: list[Line]) -> None:
        items.extend(map(_stored, own))
        progress(f"Priced {len(items):,} records")

    return drafts.of(through, since, now=now, take=take), items


def _work(draft: Draft, items: Spool[Any], id: uuid.UUID, act: Act) -> Work:
    if why := obstacle(draft, now=act.now):
        raise Invalid({"": why})
    if act.reason:
        readings.require_reason(act.reason)
    elif draft.doubts:
        raise Invalid({"reason": f"{_told(draft.doubts)} " + _("Give a reason to close it all the same.")})
    period = draft.period
    period.id, period.closed_at, period.closed_by, period.reason = id, act.now, act.actor, act.reason

    def decide() -> None:
        revision.lock()  # Closings and changes to rates take turns.
        if revision.current() != draft.set_up or Period.objects.filter(ends_at__gt=period.starts_at).exists():
            raise Stale
        period.labels = labels.current()
        period.save(force_insert=True)

    items.extend(map(_stored, draft.adjustments))
    items.extend(
        {name: getattr(each, name) for name in _PAYMENT} for each in dues.payments(period, draft.dues)
    )
    return Work(WRITE, items, act, subject="period", decide=decide)


def _stored(line: Line) -> list[Any]:
    return [line.record_id.hex, *line[1:]]


def _told(doubts: Doubts) -> str:
    counts: dict[str, list[Any]] = {
        _("Open disputes"): doubts.disputes,
        _("Phones that may hold unsent entries"): doubts.phones,
        _("Sources to be paid that have no account"): doubts.no_account,
    }
    sentences = [f"{what}: {len(found)}." for what, found in counts.items() if found]
    return " ".join([*sentences, *([doubts.loss] if doubts.loss else [])])


def _write(job: Job, items: list[Any]) -> None:
    """A line is a list, and a payment an object."""
    plain.insert(PeriodLine, [[job.id.hex, *item] for item in items if isinstance(item, list)])
    Payment.objects.bulk_create(Payment(period_id=job.id, **item) for item in items if isinstance(item, dict))


def _announce(job: Job) -> None:
    """Last, so that a program that hears of it can fetch the whole list."""
    events.of_period(Period.objects.get(id=job.id), jobs.act_of(job)).save()


WRITE = jobs.Kind(Job.Kind.CLOSE, _write, size=1000, then=_announce)
