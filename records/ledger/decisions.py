"""Deciding disputes, and reversing a decision."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from records.guard.answers import Answer, Invalid, Outcome, Stale
from records.guard.once import once
from records.guard.tokens import Arrival
from records.history.events import Act
from records.ledger import (
    amendments,
    change_requests,
    disputes,
    lookalikes,
    notes,
    proposals,
    readings,
    settlements,
    slips,
    two_people,
)
from records.models import Dispute, Record
from records.values import fields
from records.values.content import Content, fingerprint

Kind = Dispute.Kind
Decision = Dispute.Decision

BY_KIND = {
    Kind.CONFLICT: [Decision.RECORD, Decision.CORRECT, Decision.DISCARD],
    Kind.REFERENCE: [Decision.RECORD, Decision.CORRECT, Decision.DISCARD],
    Kind.INVALID: [Decision.RECORD, Decision.DISCARD],
    Kind.LOOKALIKE: [Decision.BOTH_REAL, Decision.VOID_RECORD, Decision.VOID_TWIN],
    Kind.REPORTED: [Decision.APPLY, Decision.DECLINE],
}


def possible(dispute: Dispute) -> list[Decision]:
    """Those open to an operator now. One that changes a record needs it to be live."""
    if dispute.kind == Kind.LOOKALIKE and (over := lookalikes.why_over(dispute)):
        return [over]
    can_change = dispute.record and dispute.record.live
    return [
        decision
        for decision in BY_KIND[Kind(dispute.kind)]
        if can_change or decision not in settlements.CHANGING
    ]


def require_possible(dispute: Dispute, decision: str) -> None:
    if decision not in possible(dispute):
        raise settlements.Unfit({"decision": _("Choose a decision.")})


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
        act = Act(arrival.actor, arrival.now, reason)
        carry_out(
            act, id, version=version, seen=seen, decision=decision, mend=lambda dispute: mended, sure=sure
        )
        return Outcome(dispute_id=id)

    sent = {
        "version": version,
        "decision": decision,
        "reason": reason,
        "mended": mended and mended.fingerprint(),
    }
    return once(arrival, fingerprint("decide", str(id), sent), effect)


def carry_out(
    act: Act,
    id: UUID,
    *,
    version: int,
    seen: Mapping[UUID, int],
    decision: str,
    mend: Callable[[Dispute], Content | None],
    sure: str | None,
) -> settlements.Change:
    """One operator's decision, alone or among many, in a transaction that a refusal must undo."""
    dispute = disputes.take(id, version, Dispute.State.OPEN)
    as_seen = {record.id: seen.get(record.id, 0) for record in involved(dispute).values()}
    locked = {record.id: record for record in amendments.lock(as_seen)}
    dispute.record, dispute.twin = (
        locked.get(id) if id else None for id in (dispute.record_id, dispute.twin_id)
    )
    act = two_people.allow(replace(act, dispute=dispute), *two_people.parties(dispute))
    require_possible(dispute, decision)
    readings.require_reason(act.reason)
    proposed = proposals.of(dispute, now=act.now, mended=mend(dispute))
    return settlements.settle(dispute, Decision(decision), proposed, act, sure)


def can_answer(dispute: Dispute, user_id: int) -> bool:
    """A collector judges only their own conflict, and only what they sent themselves."""
    theirs = dispute.collector_id == dispute.opened_by_id == user_id
    # If it came with a doubt, or anything but a note has happened to it, it is the office's.
    if not theirs or dispute.kind != Kind.CONFLICT or dispute.cause or dispute.imported_id:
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
            proposed = proposals.of(dispute, now=act.now, mended=content)
            settlements.settle(dispute, Decision.RECORD, proposed, act, sure)
        elif meant == "mistake":
            settlements.settle(dispute, Decision.DISCARD, dispute, act, sure)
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
    on_shared_source = dispute.twin and dispute.record and dispute.record.source.shared
    if dispute.decision == Decision.SHARED or (dispute.decision == Decision.BOTH_REAL and on_shared_source):
        return _("A shared source is left out of look-alikes. A duplicate can be voided from its own page.")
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


def _undo(record: Record, version: int, act: Act) -> None:
    made = record.events.get(version=version)
    if made.type == "record.corrected":
        if not record.live or fields.of(record) != amendments.values_then(made):
            raise Invalid({"": _("The record has been changed since. Correct it from its own page.")})
        before = amendments.values_before(record, version)
        amendments.correct(record, before | {"source": before["source"].merged_into or before["source"]}, act)
    elif made.type == "record.voided":
        if not record.live:
            amendments.reinstate(record, act)
    elif record.live:
        kept = Q(record=record, decision=Decision.VOID_TWIN) | Q(twin=record, decision=Decision.VOID_RECORD)
        if Dispute.objects.filter(kept, result__status=Record.Status.VOID).exists():
            raise Invalid({"": _("Another record was voided as this one's duplicate. Reverse that first.")})
        amendments.void(record, act)
