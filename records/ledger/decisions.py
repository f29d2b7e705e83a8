"""Deciding disputes, and reversing a decision."""

from collections.abc import Mapping
from functools import partial
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from records.guard.answers import Answer, Invalid, Outcome, Stale
from records.guard.once import once
from records.guard.spend import Plan, spend
from records.guard.tokens import Arrival, Claim
from records.history.events import Act
from records.ledger import (
    amendments,
    change_requests,
    disputes,
    lookalikes,
    notes,
    plans,
    proposals,
    ranges,
    readings,
    slips,
    two_people,
)
from records.models import Channel, Dispute, Record, Token
from records.values import fields, times
from records.values.content import Content, fingerprint
from records.values.fields import Values

Kind = Dispute.Kind
Decision = Dispute.Decision

_DECISIONS = {
    Kind.CONFLICT: [Decision.RECORD, Decision.CORRECT, Decision.DISCARD],
    Kind.REFERENCE: [Decision.RECORD, Decision.CORRECT, Decision.DISCARD],
    Kind.INVALID: [Decision.RECORD, Decision.DISCARD],
    Kind.LOOKALIKE: [Decision.BOTH_REAL, Decision.VOID_RECORD, Decision.VOID_TWIN],
    Kind.REPORTED: [Decision.APPLY, Decision.DECLINE],
}
_CHANGING = (Decision.CORRECT, Decision.VOID_RECORD, Decision.VOID_TWIN, Decision.APPLY)


def possible(dispute: Dispute) -> list[Decision]:
    """Those open to an operator now. One that changes a record needs it to be live."""
    if dispute.kind == Kind.LOOKALIKE and (over := lookalikes.why_over(dispute)):
        return [over]
    can_change = dispute.record and dispute.record.live
    return [
        decision for decision in _DECISIONS[Kind(dispute.kind)] if can_change or decision not in _CHANGING
    ]


def involved(dispute: Dispute) -> dict[str, Record]:
    """The records that a decision rests on, by their part in it."""
    parts = {"record": dispute.record, "twin": dispute.twin, "earlier": proposals.recorded_before(dispute)}
    return {part: record for part, record in parts.items() if record}


def decide(
    arrival: Arrival,
    id: UUID,
    *,
    version: int,
    seen: Mapping[UUID, int],
    decision: str,
    reason: str,
    mended: Content | None = None,
    sure: str | None = None,
) -> Answer:
    """`seen` has the version of each record `involved`; `mended` replaces the held content."""

    def effect() -> Outcome:
        dispute = disputes.take(id, version, Dispute.State.OPEN)
        as_seen = {record.id: seen.get(record.id, 0) for record in involved(dispute).values()}
        locked = {record.id: record for record in amendments.lock(as_seen)}
        dispute.record, dispute.twin = (
            locked.get(id) if id else None for id in (dispute.record_id, dispute.twin_id)
        )
        act = two_people.allow(Act(arrival.actor, arrival.now, reason, dispute), *two_people.parties(dispute))
        if decision not in possible(dispute):
            raise Invalid({"decision": _("Choose a decision.")})
        readings.require_reason(reason)
        _settle(dispute, Decision(decision), proposals.of(dispute, now=act.now, mended=mended), act, sure)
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
    # If it came with a doubt, or anything but a note has happened to it, it is the office's.
    if not theirs or dispute.kind != Kind.CONFLICT or dispute.cause:
        return False
    return dispute.version == 1 + notes.on(dispute).count()


def answer(
    arrival: Arrival, id: UUID, *, meant: str, reference: str | None = None, sure: str | None = None
) -> Answer:
    """The collector says what they meant: "another", "correction" or "mistake". No record is changed."""

    def effect() -> Outcome:
        if not can_answer(as_read := Dispute.objects.get(id=id), arrival.user.id):
            raise Stale
        dispute = disputes.take(id, as_read.version, Dispute.State.OPEN)
        act = Act(arrival.actor, arrival.now, dispute=dispute)
        if meant == "another":
            content = dispute.content if reference is None else dispute.content.but(reference=reference)
            _settle(dispute, Decision.RECORD, proposals.of(dispute, now=act.now, mended=content), act, sure)
        elif meant == "mistake":
            _settle(dispute, Decision.DISCARD, dispute, act, sure)
        elif meant == "correction" and dispute.record:
            disputes.change("answered", dispute, act, meant_as_correction=True)
        else:
            raise Invalid({"": _("Choose an answer.")})
        return Outcome((dispute.result or dispute).get_absolute_url(), dispute.result_id, id)

    return once(arrival, fingerprint("answer", str(id), {"meant": meant, "reference": reference}), effect)


def why_final(dispute: Dispute) -> str:
    """Why its decision cannot be reversed, or nothing."""
    if dispute.decision in (Decision.UNLIKE, Decision.ONE_VOID):
        return _("If the two become alike again, they are flagged again.")
    if dispute.decision == Decision.TAKEN_BACK:
        return _("The collector took this request back, and may make another.")
    if dispute.kind == Kind.REPORTED and dispute.record and change_requests.open_about(dispute.record):
        return _("A newer request about this record is open. Decide that one first.")
    if dispute.kind == Kind.LOOKALIKE and lookalikes.is_open_again(dispute):
        return _("These two have been flagged again. Decide that look-alike instead.")
    if dispute.decision == Decision.BOTH_REAL and lookalikes.why_over(dispute):
        return _("The two are no longer alike, or one is void, so there is nothing to judge again.")
    return ""


def reopen(arrival: Arrival, id: UUID, *, version: int, reason: str) -> Answer:
    """Undo a decision by a further change, and put the dispute back in the queue."""

    def effect() -> Outcome:
        dispute = disputes.take(id, version, Dispute.State.DECIDED)
        act = two_people.allow(Act(arrival.actor, arrival.now, reason, dispute), *two_people.parties(dispute))
        readings.require_reason(reason)
        if why := why_final(dispute):
            raise Invalid({"": why})
        touched = [dispute.result_id] if dispute.result_id else []
        if dispute.result and dispute.result_version:
            [record] = amendments.lock({dispute.result.id: dispute.result.version})
            try:
                _undo(record, dispute.result_version, act)
            except slips.Taken as taken:
                raise taken.with_no_field() from None
        cleared = dict.fromkeys(["decided_at", "decided_by", "result", "result_version"])
        disputes.change("reopened", dispute, act, state=Dispute.State.OPEN, decision="", reason="", **cleared)
        lookalikes.follow(touched, now=act.now)
        return Outcome(dispute_id=id)

    return once(arrival, fingerprint("reopen", str(id), {"version": version, "reason": reason}), effect)


def _settle(dispute: Dispute, decision: Decision, proposed: Dispute, act: Act, sure: str | None) -> None:
    earlier = proposals.recorded_before(dispute)
    if decision in (Decision.DISCARD, Decision.CORRECT) and earlier and earlier.live:
        text = _("This counts as the record %(receipt)s. Void that first.")
        raise Invalid({"": text % {"receipt": earlier.receipt}})
    result = dispute.twin if decision is Decision.VOID_TWIN else dispute.record
    if decision is Decision.RECORD:
        result = _record(dispute, proposed.content, earlier, act)
        ranges.ask([result.amount], sure)
    elif decision not in _CHANGING or not result:
        result = None
    elif dispute.submitted:
        _correct(result, proposed, act, sure)
    else:
        amendments.void(result, act)
    made = dispute.events.filter(record=result, version__isnull=False, at=act.now)
    version = made.values_list("version", flat=True).first()
    # A look-alike keeps the content that was judged: only that stays unraised.
    judged = disputes.listed_as(dispute.record) if dispute.record and dispute.twin else {}
    disputes.close(dispute, decision, act, result=result, result_version=version, **judged)
    if result:
        lookalikes.follow([result.id], now=act.now)


def _correct(record: Record, proposed: Dispute, act: Act, sure: str | None) -> None:
    content, before = proposed.content, record.amount
    if not (content["collected_at"] or proposals.shares_time(proposed)):
        content = content.but(collected_at=times.iso(proposed.collected_at))
    amendments.correct(record, amendments.read_correction(record, content, now=act.now).values(), act)
    if record.amount != before:
        ranges.ask([record.amount], sure)


def _record(dispute: Dispute, content: Content, earlier: Record | None, act: Act) -> Record:
    by_operator = bool(act.actor and act.actor.is_operator)
    read = partial(readings.read, now=act.now, blank_time=dispute.collected_at, retired_ok=by_operator)
    values = read(content).values()
    # If the office mended it, the record is not what the collector sent, and every screen says so.
    mended = act.actor != dispute.collector and values != read(dispute.content).found
    try:
        if not earlier:
            return _insert(dispute, values, act, mended=mended)
        if earlier.live:
            amendments.correct(earlier, values, act)
        else:
            amendments.reinstate(earlier, act, **values, corrected=mended or earlier.corrected)
    except slips.Taken as taken:
        if not slips.is_same(taken.holder, values):
            raise
        text = _("This slip is recorded already as %(receipt)s, with the same amount and day. Discard it.")
        raise Invalid({"": text % {"receipt": taken.holder.receipt}}) from None
    return earlier


def _insert(dispute: Dispute, values: Values, act: Act, *, mended: bool) -> Record:
    collector, key = dispute.collector, proposals.key_of_record(dispute)
    marks = {"corrected": True, "reason": act.reason} if mended else {}
    on_paper = Token.objects.filter(user=collector, key=dispute.key, channel=Channel.CONSOLE).exists()
    entered_by = dispute.opened_by if on_paper else None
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
