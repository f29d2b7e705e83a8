"""A dispute's decisions as an operator reads them, each with what it would do to the totals."""

from collections import Counter
from dataclasses import dataclass

from django.utils.translation import gettext as _

from records.ledger import decisions, proposals
from records.models import Dispute, Record
from records.templatetags.display import change_of
from records.values import times

Kind = Dispute.Kind
Decision = Dispute.Decision


@dataclass(frozen=True)
class Option:
    decision: Decision
    label: str
    effect: str


def of(dispute: Dispute, earlier: Record | None) -> list[Option]:
    """`earlier` is the record that it became by a decision that was reversed."""
    recording = {
        Kind.REFERENCE: _("Record it, with another slip number or none"),
        Kind.INVALID: _("Mend and record it"),
    }
    labels = {
        Decision.RECORD: recording.get(Kind(dispute.kind), _("Record it separately")),
        Decision.CORRECT: _("Use it to correct the first"),
        Decision.DISCARD: _("Discard it"),
        Decision.BOTH_REAL: _("Both are real"),
        Decision.ONE_VOID: _("Close it: one is void already"),
        Decision.UNLIKE: _("Close it: they are no longer alike"),
        Decision.VOID_RECORD: _("Void the second as a duplicate"),
        Decision.VOID_TWIN: _("Void the first as a duplicate"),
        Decision.APPLY: _("Void the record") if dispute.is_withdrawal else _("Apply the correction"),
        Decision.DECLINE: _("Decline the request"),
    }
    return [
        Option(decision, labels[decision], _effect(dispute, decision, earlier))
        for decision in decisions.possible(dispute)
    ]


def _effect(dispute: Dispute, decision: Decision, earlier: Record | None) -> str:
    replacing = decision in (Decision.CORRECT, Decision.APPLY)
    adding = decision is Decision.RECORD or (replacing and not dispute.is_withdrawal)
    removed: Record | None = None
    if replacing or decision is Decision.VOID_RECORD:
        removed = dispute.record
    elif decision is Decision.VOID_TWIN:
        removed = dispute.twin
    elif decision is Decision.RECORD and earlier and earlier.live:
        removed = earlier

    change: Counter = Counter()
    if adding:
        if not dispute.type or dispute.quantity is None:
            return _("Adds what you mend it to")
        change[dispute.type] += dispute.quantity
    if removed:
        change[removed.type] -= removed.quantity
    parts = [f"{type} {change_of(amount, type)}" for type, amount in change.items() if amount]
    if adding and removed and removed.source != dispute.source:
        parts.append(_("moves from %(source)s") % {"source": removed.source.name})
    day = times.day(dispute.collected_at)
    if adding and removed and day != times.day(removed.collected_at) and not proposals.shares_time(dispute):
        parts.append(_("moves to %(day)s") % {"day": day})
    return ", ".join(parts) or _("No change to totals")
