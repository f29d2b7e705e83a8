"""Opening disputes, and the steps that every change to one takes."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import Count, F

from accounts.models import User
from records.guard.answers import Outcome, Stale, TooMany
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.ledger.readings import Reading
from records.models import Dispute, Event, Record
from records.values import fields, keys
from records.values.problems import Problem
from records.values.text import storable

MOST_PER_KEY = 20
MOST_OPEN_PER_USER = 1000


def holding(reading: Reading, kind: Dispute.Kind, *, cause: str, **more: Any) -> Dispute:
    """An unsaved dispute that keeps this content whole."""
    held = {"submitted": reading.content.json(), "fingerprint": reading.content.fingerprint()}
    return Dispute(kind=kind, cause=storable(cause), **held, **reading.core(), **more)


def because(problems: Sequence[Problem]) -> dict[str, str]:
    """The columns that say why it is held: codes for people, in any language, and English for programs."""
    return {
        "cause": "\n".join(problem.in_english() for problem in problems),
        "problems": json.dumps([[each.code, each.values] for each in problems]) if problems else "",
    }


def about(record: Record, kind: Dispute.Kind, **more: Any) -> Dispute:
    """An unsaved dispute that holds nothing, and lists as its record does."""
    return Dispute(kind=kind, record=record, **listed_as(record), **more)


def listed_as(record: Record) -> dict[str, Any]:
    return {name: getattr(record, name) for name in fields.CORE}


def opened(dispute: Dispute, arrival: Arrival, act: Act) -> tuple[Dispute, Event]:
    """Its rows. The id derives from the key and the content, so that is held once however often it comes."""
    dispute.id = keys.dispute_id(arrival.user, arrival.key, dispute.fingerprint)
    dispute.collector, dispute.key, dispute.receipt = arrival.user, arrival.key, keys.receipt(arrival.key)
    dispute.opened_at, dispute.opened_by = act.now, act.actor
    return dispute, events.of_dispute("opened", dispute, act)


def outcome_of(dispute: Dispute) -> Outcome:
    return Outcome(dispute.get_absolute_url(), dispute_id=dispute.id)


def take(id: UUID, version: int, state: Dispute.State) -> Dispute:
    """It, locked and at its next version. Whoever loses the race waits here, then changes no row."""
    if not Dispute.objects.filter(id=id, version=version, state=state).update(version=F("version") + 1):
        raise Stale
    return Dispute.objects.in_full().get(id=id)


def change(verb: str, dispute: Dispute, act: Act, **changes: Any) -> None:
    """Once for each `take`: a version has one event."""
    changes["changed_at"] = act.now
    for name, value in changes.items():
        setattr(dispute, name, value)
    dispute.save(update_fields=changes)
    events.of_dispute(verb, dispute, act).save()


def close(dispute: Dispute, decision: Dispute.Decision, act: Act, **more: Any) -> None:
    decided = {"decision": decision, "reason": act.reason, "decided_at": act.now, "decided_by": act.actor}
    change("decided", dispute, act, state=Dispute.State.DECIDED, **decided, **more)


class Room:
    """What room there is for these disputes, until the transaction ends."""

    def __init__(self, wanted: Sequence[Dispute]) -> None:
        # One at a time for each collector, so that two arrivals cannot both take the last place.
        people = User.objects.select_for_update(no_key=True).filter(
            id__in={each.collector_id for each in wanted}
        )
        theirs = Dispute.objects.holding().filter(collector__in=list(people.order_by("id")))
        on_these_keys = theirs.filter(
            receipt__in={code for each in wanted for code in keys.receipts(each.key)}
        )
        self.on_key = {id: (key, who) for id, key, who in on_these_keys.values_list("id", "key", "collector")}
        self.per_key = Counter(self.on_key.values())
        self.open = Counter(dict(theirs.open().values_list("collector").annotate(n=Count("*"))))

    def admit(self, dispute: Dispute) -> bool:
        """True if it is new, False if it is held already. It may raise TooMany."""
        if dispute.id in self.on_key:
            return False
        key, who = dispute.key, dispute.collector_id
        if self.per_key[key, who] >= MOST_PER_KEY or self.open[who] >= MOST_OPEN_PER_USER:
            raise TooMany
        self.on_key[dispute.id] = key, who
        self.per_key[key, who] += 1
        self.open[who] += 1
        return True
