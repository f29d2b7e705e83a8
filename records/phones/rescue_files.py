"""Import the queue of a phone that cannot send. It goes in under the same keys, so twice is once."""

import base64
import json
from collections import Counter
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils.translation import gettext as _

from accounts.models import User
from records.guard import tokens
from records.guard.answers import Invalid, Outcome, Refusal, Repeat
from records.guard.tokens import Arrival
from records.history.events import Act
from records.ledger import entry_photos, standings
from records.ledger.standings import State
from records.models import Channel
from records.phones import contact, entries
from records.phones.entries import Entry
from records.photos import album, pictures
from records.values.batches import batched
from records.values.text import storable

MOST_ENTRIES = 5000  # rescue.js puts in no more.
MOST_PHOTOS = 60  # Each takes a moment to decode. photo_rescue.js puts in no more.


class Ownerless(Invalid):
    """It can be imported once an operator says whose it is."""

    def __init__(self, text: str, likely: User | None) -> None:
        super().__init__({"person": text})
        self.likely = likely


def rescue(data: bytes, *, operator: User, now: datetime, assign_to: str = "") -> tuple[User, Counter[str]]:
    """The owner, and how many entries were `held`, `known` already, or `failed`.

    Its photos are counted too: `photos` that the server now has, and `photos_failed`.
    `assign_to` is a username. It counts only if the file's own owner is unknown, as after some restores.
    """
    try:
        file = json.loads(data)
        if file["counterfoil_rescue"] > entries.FORMAT:
            raise Invalid({"file": _("This file is from a newer Counterfoil. Upgrade first.")})
        if len(file["entries"]) > MOST_ENTRIES:
            raise Invalid({"file": _("A rescue file may have at most 5,000 entries.")})
        owner = User.objects.filter(uuid=str(file["owner"])).first()
        found = [Entry.read(each) for each in file["entries"]]
        photos = dict(file.get("photos") or {})  # In Base64, by their entries' numbers.
        if len(photos) > MOST_PHOTOS:
            raise ValueError
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, ValidationError):
        raise Invalid({"file": _("This is not a Counterfoil rescue file, or it is damaged.")}) from None
    owner = owner or _assignee(assign_to, found, named=storable(str(file.get("name") or "?"))[:150])

    arrival = Arrival(user=owner, key="", now=now, channel=Channel.RESCUE, on_behalf_by=operator)
    counts: Counter[str] = Counter()
    numbers = set()
    for some in batched(found, entries.MOST_IN_A_BATCH):
        batch = entries.settled(owner, some)
        for entry, answer in zip(batch, entries.receive(arrival, batch, clock=None), strict=True):
            if isinstance(answer, Refusal):
                counts["failed"] += 1
            else:
                counts["known" if isinstance(answer, Repeat) else "held"] += 1
                numbers.add(entry.number)
            if photo := photos.pop(str(entry.number), None):
                kept = _keep(photo, owner, entry, Act(operator, now))
                counts["photos" if kept else "photos_failed"] += 1
    contact.rescued(owner, storable(str(file.get("phone"))), numbers, failed=counts["failed"])
    return owner, counts


def _keep(photo: Any, owner: User, entry: Entry, act: Act) -> bool:
    """A bad photo stops nothing."""
    try:
        data = base64.b64decode(photo)
    except (ValueError, TypeError):
        return False
    try:
        result = entry_photos.add_to_entry(owner, entry.key, entry.fingerprint, data, act)
    except (pictures.Unfit, pictures.Busy):
        return False
    return result in (album.Result.FIRST, album.Result.REPEAT)


def _assignee(username: str, found: list[Entry], *, named: str) -> User:
    holder = _holder(found)
    if not (person := User.objects.filter(username=storable(username)).first()):
        text = _("The account that saved this file, %(name)s, is gone. Choose whose entries these are now.")
        raise Ownerless(text % {"name": named}, holder or _namesake(named))
    # A key belongs to one person, so under a second the same entries would count again.
    if holder and holder != person:
        text = _(
            "Some of these entries are here already as those of %(name)s. Choose that person, "
            "or first discard or void them."
        )
        raise Ownerless(text % {"name": holder.label}, holder)
    return person


def _holder(found: list[Entry]) -> User | None:
    """Someone for whom one of these counts, or is still held."""
    spent = [token for token in tokens.with_keys(entry.key for entry in found).values() if token.spent_at]
    known = standings.of_outcomes(map(Outcome.of, spent))
    over = {outcome for outcome, its in known.items() if its.state in (State.VOID, State.DISCARDED)}
    return User.objects.filter(
        id__in={each.user_id for each in spent if Outcome.of(each) not in over}
    ).first()


def _namesake(named: str) -> User | None:
    alike = list(User.objects.who_may_collect().filter(Q(name__iexact=named) | Q(username__iexact=named))[:2])
    return alike[0] if len(alike) == 1 else None
