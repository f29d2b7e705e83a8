"""The answer to a phone: what became of each entry that it sent or asked after."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from accounts.models import Role
from records.catalog import revision
from records.guard.answers import Answer, First, Outcome, Refusal, Repeat, TooMany
from records.guard.tokens import Arrival
from records.ledger import entry_photos, standings
from records.ledger.standings import Standing
from records.models import Dispute, Record
from records.phones import contact, entries
from records.phones.entries import Entry, whole_number
from records.phones.messages import Message, Report
from records.values import quantities, times

SLOW_COMMIT = timedelta(minutes=5)  # A change is dated before it commits, so look back further than asked.


def answer(arrival: Arrival, sent: Message) -> dict[str, Any]:
    user, batch = arrival.user, entries.settled(arrival.user, sent.entries)
    answers = list(zip(batch, entries.receive(arrival, batch, clock=sent.clock), strict=True))
    taken = [(entry, answer) for entry, answer in answers if not isinstance(answer, Refusal)]
    refused = [(entry, answer) for entry, answer in answers if isinstance(answer, Refusal)]
    found = standings.outcomes(user, [(check.key, check.fingerprint) for check in sent.checks])
    checked = list(zip(sent.checks, found, strict=True))

    stood = _just_made(answer for _, answer in taken)
    asked = [*(answer.outcome for _, answer in taken), *filter(None, found)]
    stood |= standings.of_outcomes(outcome for outcome in asked if outcome not in stood)
    photos = _photos(stood)
    lines = [
        _line(entry.key_as_sent, entry.number, entry.fingerprint, stood[answer.outcome])
        | photos.get(answer.outcome, {})
        | {"late": isinstance(answer, Repeat) and answer.late}
        for entry, answer in taken
        if answer.outcome in stood
    ]
    for check, outcome in checked:
        if not outcome:
            lines.append({"key": check.key, "number": check.number, "state": "unknown"})
        elif outcome in stood:
            line = _line(check.key, check.number, check.fingerprint, stood[outcome])
            lines.append(line | photos.get(outcome, {}))
    for entry, refusal in refused:
        why = "too-many" if isinstance(refusal, TooMany) else "server"
        lines.append({"key": entry.key_as_sent, "number": entry.number, "retry": why})

    reply: dict[str, Any] = {
        "owner": str(user.uuid),
        "now": times.milliseconds(arrival.now),
        "entries": lines,
    }
    if sent.since:
        reply["changed"] = standings.changed(user, sent.since - SLOW_COMMIT)
    if report := sent.report:
        reply = {"catalog": revision.current(), "changed": []} | reply
        arrived = [entry.number for entry, _ in taken] + [check.number for check, known in checked if known]
        if not all(found):  # The server has forgotten some, so what it once confirmed proves nothing.
            report = replace(report, arrived=[])
        # An operator's browser is not a phone to wait for, unless they collect with it.
        if arrived or refused or report.unsent or user.role == Role.COLLECTOR:
            _hear(arrival, report, sent.clock, arrived, [entry for entry, _ in refused])
    return reply


def _just_made(answers: Iterable[Answer]) -> dict[Outcome, Standing]:
    """These need not be read back."""
    return {
        answer.outcome: standings.of(answer.made)
        for answer in answers
        if isinstance(answer, First) and isinstance(answer.made, Record | Dispute)
    }


def _photos(stood: dict[Outcome, Standing]) -> dict[Outcome, dict[str, str]]:
    """For those that came with word of one, so that a phone sends it again if a restore has lost it."""
    taken = {
        outcome: subject
        for outcome, standing in stood.items()
        if (subject := standing.dispute or standing.record) and subject.photo_taken
    }
    found = entry_photos.find(taken.values())
    return {outcome: {"photo": "kept" if found[each].photo else "waiting"} for outcome, each in taken.items()}


def _hear(
    arrival: Arrival, report: Report, clock: datetime | None, arrived: list[int], left: list[Entry]
) -> None:
    waiting_since = [report.oldest_unsent, *(entry.saved_at or clock for entry in left)]
    contact.heard(
        arrival.user,
        report.name,
        now=arrival.now,
        device=arrival.device,
        clock=clock,
        unsent=whole_number(report.unsent + len(left)),
        oldest_unsent=min(filter(None, waiting_since), default=None),
        arrived=[*report.arrived, *((number, number) for number in arrived)],
    )


def _line(key: Any, number: int, fingerprint: str, standing: Standing) -> dict[str, Any]:
    about = [each for each in (standing.record, standing.dispute) if each]
    line = {
        "key": key,
        "number": number,
        "state": standing.state,
        "reason": standing.reason,
        "fingerprint": fingerprint,
        "url": about[0].get_absolute_url(),
        "about": [str(each.id) for each in about],
    }
    if record := standing.record:
        line["record"] = summary(record)
    return line


def summary(record: Record) -> dict[str, Any]:
    return {
        "receipt": record.receipt,
        "type": record.type.name,
        "type_code": record.type.code,
        "unit": record.type.unit,
        "source": record.source.name,
        "source_code": record.source.code,
        "quantity": quantities.plain(record.quantity),
        "collected_at": times.milliseconds(record.collected_at),
    }
