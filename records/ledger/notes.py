"""A collector writes to the office about an entry that it holds."""

from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from records.guard.answers import Answer, Invalid, Outcome, Stale
from records.guard.once import once
from records.guard.tokens import Arrival
from records.history.events import Act
from records.ledger import disputes
from records.models import Dispute, Event
from records.values.content import fingerprint
from records.values.text import text_problem

MOST = 20
LONGEST = 500


def on(dispute: Dispute) -> QuerySet[Event]:
    """Each one's text is its event's reason."""
    return dispute.events.filter(type="dispute.noted").order_by("id")


def can_add(dispute: Dispute, user_id: int) -> bool:
    return dispute.is_open and dispute.is_entry and dispute.collector_id == user_id


def add(arrival: Arrival, id: UUID, *, text: str) -> Answer:
    """It makes a new version, so nobody decides without having been shown it."""

    def effect() -> Outcome:
        version = Dispute.objects.select_for_update(no_key=True).get(id=id).version
        dispute = disputes.take(id, version, Dispute.State.OPEN)
        if not can_add(dispute, arrival.user.id):
            raise Stale
        if problem := text_problem(text, LONGEST) if text else _("Type your note."):
            raise Invalid({"message": problem})
        if on(dispute).count() >= MOST:
            raise Invalid({"message": _("This entry has as many notes as it can take. Ring the office.")})
        disputes.change("noted", dispute, Act(arrival.actor, arrival.now, text))
        return disputes.outcome_of(dispute)

    return once(arrival, fingerprint("note", str(id), {"text": text}), effect)
