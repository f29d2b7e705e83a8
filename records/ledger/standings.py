"""What became of some content, as of now. Pages, the phone and the API all ask here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from records.db import sql
from records.guard import tokens
from records.guard.answers import Outcome
from records.ledger import disputes
from records.models import Dispute, Record
from records.values import keys

_CHANGED = """
    SELECT id FROM records_record WHERE collector_id = %s AND changed_at >= %s
    UNION ALL SELECT id FROM records_dispute WHERE collector_id = %s AND changed_at >= %s"""


class State(TextChoices):
    ACCEPTED = "accepted", _("Accepted by the server")
    HELD = "held", _("Received, under review")
    CORRECTED = "corrected", _("Corrected by the office")
    VOID = "void", _("Void: does not count")
    DISCARDED = "discarded", _("Discarded")


@dataclass(frozen=True)
class Standing:
    state: State
    reason: str  # The office's, for its last word.
    record: Record | None = None  # The one that it is now part of.
    dispute: Dispute | None = None


def of(subject: Record | Dispute) -> Standing:
    """Of a record, or of what a dispute holds or asks for."""
    if isinstance(subject, Record):
        state = State.VOID if not subject.live else State.CORRECTED if subject.corrected else State.ACCEPTED
        return Standing(state, subject.reason, subject)
    # A look-alike holds nothing: its record counts until it is voided.
    record = subject.record if subject.kind == Dispute.Kind.LOOKALIKE else subject.result
    if record:
        return Standing(of(record).state, record.reason or subject.reason, record, subject)
    return Standing(State.HELD if subject.is_open else State.DISCARDED, subject.reason, dispute=subject)


def of_outcomes(outcomes: Iterable[Outcome]) -> dict[Outcome, Standing]:
    """An outcome that names neither a record nor a dispute has none."""
    outcomes = set(outcomes)
    held = {each.dispute_id for each in outcomes if each.dispute_id}
    made = {each.record_id for each in outcomes if each.record_id and not each.dispute_id}
    subjects: dict[UUID | None, Record | Dispute] = {}
    if held:
        subjects |= Dispute.objects.select_related("result__type", "result__source").in_bulk(held)
    if made:
        subjects |= Record.objects.in_full().in_bulk(made)
    named = ((each, subjects.get(each.dispute_id or each.record_id)) for each in outcomes)
    return {outcome: of(subject) for outcome, subject in named if subject}


def outcomes(user: User, sent: Sequence[tuple[str, str]]) -> list[Outcome | None]:
    """For each key and fingerprint, what it was answered; None if the server has no such content."""
    if not sent:
        return []
    found = {
        (token.key, token.fingerprint): Outcome.of(token)
        for token in tokens.with_keys(key for key, _ in sent).values()
        if token.user_id == user.pk and token.spent_at
    }
    spent = {key for key, _ in found}  # Only such a key can have a conflict.
    others = [keys.dispute_id(user, *pair) for pair in sent if pair not in found and pair[0] in spent]
    for conflict in Dispute.objects.filter(id__in=others) if others else ():
        found[conflict.key, conflict.fingerprint] = disputes.outcome_of(conflict)
    return [found.get(pair) for pair in sent]


def changed(user: User, since: datetime) -> list[UUID]:
    """The user's records and disputes that the office has touched since then."""
    asked = [user.pk, sql.stored(Record, "changed_at", since)]
    return [UUID(str(id)) for (id,) in sql.run(_CHANGED, asked + asked)]
