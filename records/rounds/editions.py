"""Changing a round. Call these inside a transaction: they take the set-up lock."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.folding import fold
from accounts.models import User
from records.catalog import revision
from records.db import transactions
from records.guard.answers import Invalid
from records.history.events import Act
from records.models import Edition, Job, Loan, Round, Source, Stop, Type
from records.rounds import schedule

MOST_STOPS = 500
LONGEST_NAME = 100
LENT_AHEAD = timedelta(days=366)
# A retired round's last edition is kept here if it never came to hold, so that it can be brought back.
SHELF = date.max - timedelta(days=1)


@dataclass(frozen=True)
class Draft:
    """All that a round is. Whoever makes one has checked it."""

    name: str
    collector: User
    type: Type
    weekdays: str
    opens: int
    closes: int
    stops: tuple[tuple[Source, int | None], ...]  # Each with its usual quantity.


def draft_of(edition: Edition) -> Draft:
    stops = tuple((call.source, call.usual) for call in schedule.calls([edition])[edition.id])
    return Draft(
        edition.round.name,
        edition.collector,
        edition.type,
        edition.weekdays,
        edition.opens,
        edition.closes,
        stops,
    )


def is_being_imported() -> bool:
    return Job.objects.unfinished().filter(kind=Job.Kind.IMPORT_ROUNDS).exists()


def latest(round: Round) -> Edition | None:
    """None, if it is retired."""
    return round.editions.filter(ended=None).select_related("collector", "type").first()


def last(round: Round) -> Edition:
    """The latest, or as it was when it was retired."""
    return round.editions.select_related("collector", "type").latest("since")


def takes_effect(round: Round, *, now: datetime) -> date:
    """The day from which a change holds: today, unless today's round is over.

    A round's first day is spared that, since it was not worked from a list that is being mended.
    """
    today = timezone.localdate(now)
    over = any(when.closes <= now for when in schedule.on(today, round=round))
    worked_before = round.editions.filter(since__lt=today).exists()
    return today + timedelta(days=1) if over and worked_before else today


def save(round: Round | None, draft: Draft, act: Act) -> Round:
    """Add, change or bring back a round. One that is like this already is left as it is."""
    revision.lock()
    summary = f"Changed the round {draft.name}" if round else f"Added the round {draft.name}"
    round = round or Round(version=0, made_at=act.now)
    before = draft_of(edition) if round.pk and (edition := latest(round)) else None
    if draft == before:
        return round
    if Round.objects.filter(folded_name=fold(draft.name)).exclude(pk=round.pk).exists():
        raise Invalid({"name": _("Another round has this name.")})
    round.name, round.folded_name, round.version = draft.name, fold(draft.name), round.version + 1
    round.save()
    if not before or replace(before, name=draft.name) != draft:
        _issue(round, draft, act.now)
    revision.changed("round", f"{summary}: {draft.collector.username}, {len(draft.stops)} stops", act)
    return round


def retire(round: Round, act: Act) -> None:
    revision.lock()
    if edition := latest(round):
        draft, day = draft_of(edition), _end_latest(round, act.now)
        if edition.since >= day:
            _store(round, draft, since=SHELF, ended=date.max)
        round.loans.filter(day__gte=day).delete()
        Round.objects.filter(id=round.id).update(version=F("version") + 1)
        revision.changed("round", f"Retired the round {round}", act)


def lend(round: Round, day: date, stand_in: User | None, act: Act) -> None:
    """With no stand-in, it is its own collector's again."""
    revision.lock()
    today = timezone.localdate(act.now)
    if day < today and day not in {when.day for when in schedule.current(act.now, round=round)}:
        raise Invalid({"day": _("Choose today or a later day.")})
    if day > today + LENT_AHEAD:
        raise Invalid({"day": _("Choose a day within a year.")})
    if not (when := next(iter(schedule.on(day, round=round)), None)):
        raise Invalid({"day": _("This round is not worked on that day.")})
    collector = stand_in or when.edition.collector
    if collector == when.collector:
        return
    round.loans.filter(day=day).delete()
    if collector != when.edition.collector:
        Loan.objects.create(round=round, day=day, collector=collector)
    revision.changed("round", f"Gave the round {round} to {collector.username} for {day}", act)


def loans(round: Round, *, now: datetime) -> list[schedule.RoundDay]:
    """Those that can still be taken back."""
    return [when for when in schedule.current(now, LENT_AHEAD, round=round) if when.lent]


def follow_sources(*, now: datetime) -> None:
    """The worker's pass. A retired source keeps its place, and its stop is not missed while it rests."""
    working = Q(source__active=True) | Q(source__merged_into__active=True)
    stops = Stop.objects.filter(edition__ended=None).order_by()
    behind = stops.filter(working, resting=True) | stops.filter(resting=False).exclude(working)
    for round in Round.objects.filter(id__in=behind.values("edition__round")):
        with transactions.unhurried():
            revision.lock()
            if edition := latest(round):
                _issue(round, draft_of(edition), now)


def _issue(round: Round, draft: Draft, now: datetime) -> None:
    _store(round, draft, since=_end_latest(round, now), ended=None)


def _store(round: Round, draft: Draft, *, since: date, ended: date | None) -> None:
    edition = Edition.objects.create(
        round=round,
        since=since,
        ended=ended,
        collector=draft.collector,
        type=draft.type,
        weekdays=draft.weekdays,
        opens=draft.opens,
        closes=draft.closes,
    )
    Stop.objects.bulk_create(
        Stop(edition=edition, position=position, source=source, usual=usual, resting=not source.active)
        for position, (source, usual) in enumerate(draft.stops)
    )


def _end_latest(round: Round, now: datetime) -> date:
    """Returns the day from which it no longer holds."""
    day = takes_effect(round, now=now)
    round.editions.filter(since__gte=day).delete()
    round.editions.filter(Q(ended=None) | Q(ended__gt=day)).update(ended=day)
    return day
