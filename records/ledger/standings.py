"""What became of some content, as of now, in the states that a phone shows."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from accounts.models import User
from records.guard.answers import Outcome
from records.models import Dispute, Record, Token
from records.values import keys


@dataclass(frozen=True)
class Standing:
    state: str
    reason: str = ""
    record: Record | None = None
    dispute: Dispute | None = None


def outcomes(user: User, sent: list[tuple[str, str]]) -> list[Outcome | None]:
    """For each key and fingerprint, what it was answered; None if the server has no such content."""
    spent = Token.objects.filter(user=user, key__in=[key for key, _ in sent], state=Token.State.SPENT)
    first = {(token.key, token.fingerprint): token for token in spent}
    others = {pair: keys.dispute_id(user, *pair) for pair in sent if pair not in first}
    held = set(Dispute.objects.filter(id__in=others.values()).values_list("id", flat=True))

    def outcome(pair: tuple[str, str]) -> Outcome | None:
        if token := first.get(pair):
            return Outcome(token.target, token.record_id, token.dispute_id)
        return (
            Outcome(f"/disputes/{others[pair]}/", dispute_id=others[pair]) if others[pair] in held else None
        )

    return [outcome(pair) for pair in sent]


def of(answered: Iterable[Outcome]) -> dict[Outcome, Standing]:
    answered = set(answered)
    disputes = Dispute.objects.in_bulk({each.dispute_id for each in answered if each.dispute_id})
    ids = {each.record_id for each in answered} | {dispute.result_id for dispute in disputes.values()}
    records = Record.objects.select_related("type", "source").in_bulk(ids - {None})
    found = {}
    for outcome in answered:
        if dispute := disputes.get(outcome.dispute_id):
            found[outcome] = _of_dispute(dispute, records.get(dispute.result_id))
        elif record := records.get(outcome.record_id):
            found[outcome] = Standing(record.standing, record.reason, record)
    return found


def _of_dispute(dispute: Dispute, result: Record | None) -> Standing:
    if not result:
        return Standing(dispute.standing, dispute.reason, dispute=dispute)
    as_sent = (dispute.type_id, dispute.source_id, dispute.quantity, dispute.collected_at)
    mended = as_sent != (result.type_id, result.source_id, result.quantity, result.collected_at)
    state = "corrected" if mended and result.live else result.standing
    return Standing(state, result.reason or dispute.reason, result, dispute)


def changed(user: User, since: datetime) -> list[UUID]:
    """The user's records and disputes that the office has touched since then."""
    return [
        id
        for model in (Record, Dispute)
        for id in model.objects.filter(collector=user, changed_at__gte=since).values_list("id", flat=True)
    ]
