"""What a decision does to the records: worked out by `plan`, which only reads, and made so by `settle`."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from django.utils.translation import gettext as _

from records.guard.answers import Invalid, Stale
from records.guard.spend import Plan, spend
from records.guard.tokens import Arrival, Claim
from records.history.events import Act
from records.ledger import (
    amendments,
    disputes,
    entry_photos,
    lookalikes,
    plans,
    proposals,
    ranges,
    readings,
    reassigned,
    slips,
)
from records.models import Channel, Dispute, Record, Token, Type
from records.values import times
from records.values.fields import Values

Decision = Dispute.Decision

CHANGING = (Decision.CORRECT, Decision.VOID_RECORD, Decision.VOID_TWIN, Decision.APPLY)


class Unfit(Invalid):
    """The dispute is not open to this decision."""


class SameSlip(Invalid):
    """Its slip is on a record already, with the same amount and day."""


class StillCounts(Invalid):
    """It was recorded by a decision that was reversed, and that record is live."""


@dataclass
class Change:
    """With only a `record` that is voided, with only `values` one is made, and with both one is corrected."""

    record: Record | None = None
    values: Values | None = None
    always_ask: bool = False  # About a quantity outside its range, even if the record has it already.

    def __post_init__(self) -> None:
        # Taken now, since making the change alters the record.
        self.amounts: Counter[Type] = Counter()
        self.to_confirm: list[tuple[Type, int]] = []
        if self.record:
            self.amounts[self.record.type] -= self.record.counted
        if self.values:
            amount = self.values["type"], self.values["quantity"]
            self.amounts[amount[0]] += amount[1]
            if self.always_ask or not self.record or amount != self.record.amount:
                self.to_confirm.append(amount)


def plan(dispute: Dispute, decision: Decision, proposed: Dispute, act: Act) -> Change:
    """It refuses what is not valid. Slip numbers and ranges are judged afterwards."""
    earlier = proposals.recorded_before(dispute)
    if decision in (Decision.DISCARD, Decision.CORRECT) and earlier and earlier.live:
        text = _("This counts as the record %(receipt)s. Void that first.")
        raise StillCounts({"": text % {"receipt": earlier.receipt}})
    if decision is Decision.RECORD:
        return Change(earlier, _reader(dispute, act)(proposed.content).values(), always_ask=True)
    record = dispute.twin if decision is Decision.VOID_TWIN else dispute.record
    if decision not in CHANGING or not record:
        return Change()
    return Change(record, _corrected(record, proposed, act.now) if dispute.submitted else None)


def settle(dispute: Dispute, decision: Decision, proposed: Dispute, act: Act, sure: str | None) -> Change:
    """The caller has taken the dispute, and locked any record that the decision changes."""
    change = plan(dispute, decision, proposed, act)
    result, values = change.record, change.values
    if values and decision is Decision.RECORD:
        result = _record(dispute, values, result, act)
    elif values and result:
        amendments.correct(result, values, act)
    elif result:
        amendments.void(result, act)
    ranges.ask(change.to_confirm, sure)
    made = dispute.events.filter(record=result, version__isnull=False, at=act.now)
    version = made.values_list("version", flat=True).first() if result else None
    # A look-alike keeps the content that was judged: only that stays unraised.
    judged = disputes.listed_as(dispute.record) if dispute.record and dispute.twin else {}
    disputes.close(dispute, decision, act, result=result, result_version=version, **judged)
    if result:
        entry_photos.follow_decision(dispute, act)
        lookalikes.follow([result.id], now=act.now)
    return change


def _reader(dispute: Dispute, act: Act) -> partial[readings.Reading]:
    by_operator = bool(act.actor and act.actor.is_operator)
    return partial(readings.read, now=act.now, blank_time=dispute.collected_at, retired_ok=by_operator)


def _corrected(record: Record, proposed: Dispute, now: datetime) -> Values:
    content = proposed.content
    if not (content["collected_at"] or proposals.shares_time(proposed)):
        content = content.but(collected_at=times.iso(proposed.collected_at))
    return amendments.read_correction(record, content, now=now).values()


def _record(dispute: Dispute, values: Values, earlier: Record | None, act: Act) -> Record:
    # If the office mended it, the record is not what the collector sent, and every screen says so.
    sent = _reader(dispute, act)(dispute.content)
    mended = act.actor != dispute.collector and (bool(sent.errors) or values != sent.found)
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
        raise SameSlip({"": text % {"receipt": taken.holder.receipt}}) from None
    return earlier


def _insert(dispute: Dispute, values: Values, act: Act, *, mended: bool) -> Record:
    collector, key = dispute.collector, proposals.key_of_record(dispute)
    reassigned.require_only(collector, key)
    marks = {"corrected": True, "reason": act.reason} if mended else {}
    on_paper = Token.objects.filter(user=collector, key=dispute.key, channel=Channel.CONSOLE).exists()
    entered_by = dispute.opened_by if on_paper else None
    record, event = plans.new_record(
        values, act, collector=collector, key=key, entered_by=entered_by, **marks, **dispute.circumstances()
    )
    with slips.claimed_by(record):
        record.save(force_insert=True)
    event.save()
    if key != dispute.key:
        arrival = Arrival(user=collector, key=key, now=act.now, channel=Channel.CONSOLE)
        if not spend([Plan(Claim(arrival, dispute.fingerprint), plans.outcome_of(record))]):
            raise Stale
    return record
