"""What a collector is told of their rounds and of what is done. Of another's record, only the amount."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Any

from django.utils import timezone

from accounts.models import User
from records.catalog import revision
from records.db import sql
from records.models import Dispute, Edition, Record
from records.rounds import schedule, states
from records.rounds.schedule import RoundDay
from records.values import hours, quantities, times

AHEAD = timedelta(days=28)  # How long a phone can go with no signal and still know its rounds.
ONE_DAY = timedelta(days=1)

_OPENING = """
    SELECT (SELECT t.code FROM records_record r JOIN records_type t ON t.id = r.type_id
        WHERE r.collector_id = %s ORDER BY r.collected_at DESC LIMIT 1),
    EXISTS (SELECT 1 FROM records_edition WHERE collector_id = %s AND (ended IS NULL OR ended >= %s))
    OR EXISTS (SELECT 1 FROM records_loan WHERE collector_id = %s AND day >= %s)"""


def opening(collector: User, today: date) -> tuple[str, bool]:
    """Their last type, and whether they may have a round. Every form asks, so it is one statement."""
    yesterday = sql.stored(Edition, "since", today - ONE_DAY)
    [(type_code, may_have)] = sql.run(_OPENING, [collector.pk, *[collector.pk, yesterday] * 2])
    return type_code or "", bool(may_have)


def for_phone(collector: User, now: datetime) -> dict[str, Any]:
    version = revision.current()  # Read first, so that a change meanwhile makes the phone ask again.
    days = schedule.current(now, AHEAD, collector=collector)
    begun = states.of([each for each in days if each.opens <= now], now=now)
    known = {
        each.when: {
            visit.source.code: _facts(collector, visit.records, visit.held)
            for visit in each.visits
            if visit.accounted_for
        }
        for each in begun
    }
    calls = schedule.calls(each.edition for each in days)
    return {
        "owner": str(collector.uuid),
        "version": version,
        "at": times.milliseconds(now),
        "days": [_day(each) | {"known": known.get(each, {})} for each in days],
        "stops": {id: [_stop(call) for call in its if call.source.active] for id, its in calls.items()},
        "phones": {id: _numbers(its) for id, its in calls.items()},
    }


def hours_of(when: RoundDay) -> str:
    return f"{hours.clock(when.edition.opens)}\N{EN DASH}{hours.clock(when.edition.closes)}"


def _day(when: RoundDay) -> dict[str, Any]:
    return {
        "id": f"{when.round.id} {when.day}",
        "day": when.day,
        "edition": when.edition.id,
        "name": when.round.name,
        "type": when.edition.type.code,
        "fee": when.edition.type.is_money,  # Only then is the usual amount a fixed one.
        "hours": hours_of(when),
        "from": times.milliseconds(when.opens),
        "until": times.milliseconds(when.closes),
        "keep_until": times.milliseconds(max(when.closes, times.end_of(when.day))),  # Its sources' numbers.
    }


def _stop(call: schedule.Call) -> dict[str, Any]:
    usual = quantities.plain(call.usual) if call.usual else None
    return {"code": call.source.code, "name": call.source.name, "usual": usual}


def _numbers(calls: Sequence[schedule.Call]) -> dict[str, str]:
    """For a receipt by SMS. A phone is told no others."""
    return {call.source.code: call.source.phone for call in calls if call.source.active and call.source.phone}


def done_today(collector: User, *, type: str, source: str, now: datetime) -> list[dict[str, Any]]:
    today = timezone.localdate(now)
    records = Record.objects.live().filter(
        type__code=type,
        source__code=source,
        collected_at__gte=times.start_of(today),
        collected_at__lt=times.end_of(today),
    )
    return _facts(collector, list(records), [])


def _facts(collector: User, records: Sequence[Record], held: Sequence[Dispute]) -> list[dict[str, Any]]:
    """Their own are named, so that the phone can tell them from its entries. The others' are one sum."""
    own = [each for each in records if each.collector_id == collector.id]
    facts: list[dict[str, Any]] = [
        {
            "id": each.id,
            "key": each.key,
            "quantity": each.quantity,
            "note": "" if each.quantity else each.note,
        }
        for each in own
    ]
    if others := [each.quantity for each in records if each.collector_id != collector.id]:
        facts.append({"quantity": sum(others)})
    for each in held:
        named = {"id": each.id, "key": each.key} if each.collector_id == collector.id else {}
        facts.append({"held": True} | named)
    return facts
