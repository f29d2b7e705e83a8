"""Deciding disputes, and reversing a decision."""

from collections.abc import Mapping
from copy import copy
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import F, Q
from django.utils.translation import gettext as _

from records.guard.answers import Answer, Invalid, Outcome, Stale
from records.guard.once import once
from records.guard.spend import Plan, spend
from records.guard.tokens import Arrival, Claim
from records.history import events
from records.history.events import Act
from records.ledger import amendments, plans, readings, slips, two_people
from records.models import Channel, Dispute, Record, Token
from records.values import fields, keys
from records.values.content import Content, fingerprint

Kind = Dispute.Kind
Decision = Dispute.Decision

_DECISIONS = {
    Kind.CONFLICT: [Decision.RECORD, Decision.CORRECT, Decision.DISCARD],
    Kind.REFERENCE: [Decision.RECORD, Decision.CORRECT, Decision.DISCARD],
    Kind.INVALID: [Decision.RECORD, Decision.DISCARD],
    Kind.LOOKALIKE: [Decision.BOTH_REAL, Decision.VOID_RECORD, Decision.VOID_TWIN],
    Kind.REPORTED: [Decision.APPLY, Decision.DECLINE],
}


def possible(dispute: Dispute) -> list[Decision]:
    """Those open to an operator now. One that changes a record needs every record involved to be live."""
    involved = [record for record in (dispute.record, dispute.twin) if record]
    can_change = bool(involved) and all(record.live for record in involved)
    changing = (Decision.CORRECT, Decision.VOID_RECORD, Decision.VOID_TWIN, Decision.APPLY)
    return [decision for decision in _DECISIONS[Kind(dispute.kind)] if can_change or decision not in changing]


def as_proposed(dispute: Dispute, *, now: datetime) -> Dispute:
    """An unsaved copy of an open request, holding what applying it to the record would now give."""
    if not (dispute.is_open and dispute.record and dispute.record_version):
        return dispute
    content = amendments.rebased(dispute.record, dispute.record_version, dispute.content)
    reading, proposed = amendments.read_correction(dispute.record, content, now=now), copy(dispute)
    for name, value in reading.core().items():
        setattr(proposed, name, value)
    proposed.content = content
    return proposed


def decide(
    arrival: Arrival,
    id: UUID,
    *,
    version: int,
    seen: Mapping[UUID, int],
    decision: str,
    reason: str,
    mended: Content | None = None,
) -> Answer:
    """`seen` has the version of each record on the page; `mended` replaces the held content."""

    def effect() -> Outcome:
        dispute = _take(id, version, Dispute.State.OPEN)
        involved = {record for record in (dispute.record_id, dispute.twin_id) if record}
        locked = {record.id: record for record in amendments.lock({id: seen.get(id, 0) for id in involved})}
        dispute.record, dispute.twin = (
            locked.get(id) if id else None for id in (dispute.record_id, dispute.twin_id)
        )
        act = two_people.allow(Act(arrival.actor, arrival.now, reason, dispute), *two_people.parties(dispute))
        if decision not in possible(dispute):
            raise Invalid({"decision": _("Choose a decision.")})
        readings.require_reason(reason)
        _settle(dispute, Decision(decision), mended or as_proposed(dispute, now=arrival.now).content, act)
        return Outcome(dispute_id=id)

    sent = {
        "version": version,
        "decision": decision,
        "reason": reason,
        "mended": mended and mended.fingerprint(),
    }
    return once(arrival, fingerprint("decide", str(id), sent), effect)


def can_answer(dispute: Dispute, user_id: int) -> bool:
    """A collector judges only their own conflict, and only what they sent themselves."""
    theirs = dispute.collector_id == dispute.opened_by_id == user_id
    # Once the office has reopened it, or if it came with a doubt, it is the office's.
    untouched = dispute.version == 1 and not dispute.cause
    return theirs and untouched and dispute.kind == Kind.CONFLICT


def answer(arrival: Arrival, id: UUID, *, meant: str, reference: str | None = None) -> Answer:
    """The collector says what they meant: "another", "correction" or "mistake". No record is changed."""

    def effect() -> Outcome:
        if not can_answer(Dispute.objects.get(id=id), arrival.user.id):
            raise Stale
        dispute = _take(id, 1, Dispute.State.OPEN)
        act = Act(arrival.actor, arrival.now, dispute=dispute)
        if meant == "another":
            content = dispute.content if reference is None else dispute.content.but(reference=reference)
            _settle(dispute, Decision.RECORD, content, act)
        elif meant == "mistake":
            _settle(dispute, Decision.DISCARD, dispute.content, act)
        elif meant == "correction" and dispute.record:
            _save("answered", dispute, act, meant_as_correction=True)
        else:
            raise Invalid({"": _("Choose an answer.")})
        return Outcome((dispute.result or dispute).get_absolute_url(), dispute.result_id, id)

    return once(arrival, fingerprint("answer", str(id), {"meant": meant, "reference": reference}), effect)


def reopen(arrival: Arrival, id: UUID, *, version: int, reason: str) -> Answer:
    """Undo a decision by a further change, and put the dispute back in the queue."""

    def effect() -> Outcome:
        dispute = _take(id, version, Dispute.State.DECIDED)
        act = two_people.allow(Act(arrival.actor, arrival.now, reason, dispute), *two_people.parties(dispute))
        readings.require_reason(reason)
        if dispute.kind == Kind.REPORTED and Dispute.objects.open().filter(
            kind=Kind.REPORTED, record=dispute.record
        ):
            raise Invalid({"": _("A newer request about this record is open. Decide that one first.")})
        if dispute.result and dispute.result_version:
            [record] = amendments.lock({dispute.result.id: dispute.result.version})
            _undo(record, dispute.result_version, act)
        cleared = dict.fromkeys(["decided_at", "decided_by", "result", "result_version"])
        _save("reopened", dispute, act, state=Dispute.State.OPEN, decision="", reason="", **cleared)
        return Outcome(dispute_id=id)

    return once(arrival, fingerprint("reopen", str(id), {"version": version, "reason": reason}), effect)


def _take(id: UUID, version: int, state: Dispute.State) -> Dispute:
    """Whoever loses the race waits here, then changes no row."""
    if not Dispute.objects.filter(id=id, version=version, state=state).update(version=F("version") + 1):
        raise Stale
    return Dispute.objects.in_full().get(id=id)


def _save(verb: str, dispute: Dispute, act: Act, **changes: Any) -> None:
    changes["changed_at"] = act.now
    for name, value in changes.items():
        setattr(dispute, name, value)
    dispute.save(update_fields=changes)
    events.of_dispute(verb, dispute, act).save()


def _settle(dispute: Dispute, decision: Decision, content: Content, act: Act) -> None:
    result = dispute.twin if decision is Decision.VOID_TWIN else dispute.record
    if decision is Decision.DISCARD and (live := _recorded_before(dispute)) and live.live:
        raise Invalid(
            {"": _("This counts as the record %(receipt)s. Void that first.") % {"receipt": live.receipt}}
        )
    if decision is Decision.RECORD:
        result = _record(dispute, content, act)
    elif decision in (Decision.DISCARD, Decision.DECLINE, Decision.BOTH_REAL) or not result:
        result = None
    elif dispute.submitted:
        amendments.correct(result, amendments.read_correction(result, content, now=act.now).values(), act)
    else:
        amendments.void(result, act)
    made = dispute.events.filter(record=result, version__isnull=False, at=act.now)
    _save(
        "decided",
        dispute,
        act,
        state=Dispute.State.DECIDED,
        decision=decision,
        reason=act.reason,
        decided_at=act.now,
        decided_by=act.actor,
        result=result,
        result_version=made.values_list("version", flat=True).first(),
    )


def _key_of_record(dispute: Dispute) -> str:
    """Where the key made no record it is kept, so the receipt that the collector has still finds it."""
    return keys.for_held(dispute.key, dispute.fingerprint) if dispute.kind == Kind.CONFLICT else dispute.key


def _recorded_before(dispute: Dispute) -> Record | None:
    return (
        Record.objects.in_full().filter(id=keys.record_id(dispute.collector, _key_of_record(dispute))).first()
    )


def _record(dispute: Dispute, content: Content, act: Act) -> Record:
    collector, by_operator = dispute.collector, bool(act.actor and act.actor.is_operator)
    read = partial(readings.read, now=act.now, blank_time=dispute.collected_at, retired_ok=by_operator)
    values = read(content).values()
    # If the office mended it, the record is not what the collector sent, and every screen says so.
    mended = act.actor != collector and values != read(dispute.content).found
    marks = {"corrected": True, "reason": act.reason} if mended else {}
    if earlier := _recorded_before(dispute):  # That decision was reversed.
        if earlier.live:
            amendments.correct(earlier, values, act)
        else:
            amendments.reinstate(earlier, act, **values, corrected=mended or earlier.corrected)
        return earlier
    on_paper = Token.objects.filter(user=collector, key=dispute.key, channel=Channel.CONSOLE).exists()
    key, entered_by = _key_of_record(dispute), dispute.opened_by if on_paper else None
    record, event = plans.new_record(
        values, act, collector=collector, key=key, entered_by=entered_by, **marks
    )
    with slips.claimed_by(record):
        record.save(force_insert=True)
    event.save()
    if key != dispute.key:
        arrival = Arrival(user=collector, key=key, now=act.now, channel=Channel.CONSOLE)
        if not spend([Plan(Claim(arrival, dispute.fingerprint), plans.outcome_of(record))]):
            raise Stale
    return record


def _undo(record: Record, version: int, act: Act) -> None:
    made = record.events.get(version=version)
    if made.type == "record.corrected":
        if not record.live or fields.of(record) != amendments.values_then(made):
            raise Invalid({"": _("The record has been changed since. Correct it from its own page.")})
        before = amendments.values_then(record.events.get(version=version - 1))
        amendments.correct(record, before | {"source": before["source"].merged_into or before["source"]}, act)
    elif made.type == "record.voided":
        if not record.live:
            amendments.reinstate(record, act)
    elif record.live:
        kept = Q(record=record, decision=Decision.VOID_TWIN) | Q(twin=record, decision=Decision.VOID_RECORD)
        if Dispute.objects.filter(kept, result__status=Record.Status.VOID).exists():
            raise Invalid({"": _("Another record was voided as this one's duplicate. Reverse that first.")})
        amendments.void(record, act)
