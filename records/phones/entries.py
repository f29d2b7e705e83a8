"""Entries from a phone's queue. The collector has moved on, so what is not valid is held, never refused."""

import hashlib
import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, Self

from accounts.folding import fold
from accounts.models import User
from records.catalog import lookup
from records.guard.answers import Answer, Unconfirmed
from records.guard.tokens import Arrival
from records.ledger import standings, submissions
from records.ledger.plans import Submission
from records.models import Carryover, Channel, Source
from records.values import keys, places, times
from records.values.content import Content
from records.values.places import Place
from records.values.problems import Problem
from records.values.text import as_text, storable

log = logging.getLogger(__name__)

FORMAT = 1  # Of stored entries and rescue files. Every earlier one must go on being read.
MOST_IN_A_BATCH = 50
LONGEST_NAME = 200
OLDEST_PLAUSIBLE = timedelta(days=5 * 365)


def moment(milliseconds: Any) -> datetime | None:
    """A phone's time, which may be anything."""
    with suppress(TypeError, ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(milliseconds / 1000, UTC)
    return None


def whole_number(value: Any) -> int:
    return value if type(value) is int and 0 <= value < 2**31 else 0


@dataclass(frozen=True)
class Entry:
    key: str
    key_as_sent: Any  # What the answer must name. A damaged key is not the one that is stored.
    content: Content
    number: int
    # These travel outside the fingerprint.
    saved_at: datetime | None
    clock_went_back: bool
    was: str  # Its last state, if the server once confirmed it and has since forgotten.
    source_name: str  # As the phone showed it. It comes with such an entry, and in a rescue file.
    place: Place | None
    photo_taken: bool

    @cached_property
    def fingerprint(self) -> str:
        return self.content.fingerprint()

    @classmethod
    def read(cls, sent: dict[str, Any]) -> Self:
        fields = sent["content"] if isinstance(sent.get("content"), dict) else {"note": sent.get("content")}
        content = Content.of({name: as_text(value) for name, value in fields.items()})
        key = as_text(sent.get("key"))
        return cls(
            key=key if keys.is_valid(key) else hashlib.sha256(json.dumps(key).encode()).hexdigest(),
            key_as_sent=sent.get("key"),
            content=content,
            number=whole_number(sent.get("number")),
            saved_at=moment(sent.get("saved_at")),
            clock_went_back=bool(sent.get("clock_went_back")),
            was=as_text(sent.get("was")),
            source_name=storable(as_text(sent.get("source_name")))[:LONGEST_NAME],
            place=_place(sent.get("location")),
            photo_taken=bool(sent.get("photo")),
        )


def settled(owner: User, batch: Sequence[Entry]) -> list[Entry]:
    """Call it before a fingerprint is taken."""
    contents = lookup.settled([entry.content for entry in batch])
    changed = {place: content for place, content in enumerate(contents) if content != batch[place].content}
    # One that was held before its field existed was kept as it was typed, and must be a repeat of that.
    as_typed = standings.outcomes(owner, [(batch[place].key, batch[place].fingerprint) for place in changed])
    new = {place: changed[place] for place, known in zip(changed, as_typed, strict=True) if not known}
    return [
        replace(entry, content=new[place]) if place in new else entry for place, entry in enumerate(batch)
    ]


def _place(sent: Any) -> Place | None:
    """An entry is never held for its place."""
    with suppress(ValueError):
        return places.read(sent)
    return None


def receive(arrival: Arrival, batch: Sequence[Entry], *, clock: datetime | None) -> list[Answer]:
    """`clock` is what the phone's clock read as it sent these. The arrival's own key is not used."""
    try:
        named = [entry.content for entry in batch if entry.source_name]
        sources = lookup.known(named).sources if named else {}
        sent = [_submission(arrival, entry, clock or arrival.now, sources) for entry in batch]
        return submissions.submit_all(sent)
    except Exception:
        # A fault of ours on one entry must not hold up the others.
        if len(batch) > 1:
            return [answer for entry in batch for answer in receive(arrival, [entry], clock=clock)]
        log.exception("An entry failed.")
        return [Unconfirmed()]


def _submission(arrival: Arrival, entry: Entry, clock: datetime, sources: dict[str, Source]) -> Submission:
    saved_at, trusted = _saved_at(entry, clock, arrival.now)
    doubts, channel = [], arrival.channel
    if not trusted:
        doubts.append(Problem("wrong-clock"))
    if entry.was not in ("", "accepted"):
        doubts.append(Problem("lost-void" if entry.was in ("void", "discarded") else "lost-decision"))
    if _meant_another(entry, sources.get(entry.content["source"])):
        doubts.append(Problem("source-was", name=entry.source_name))
    if channel == Channel.RESCUE:
        doubts.append(Problem("rescued"))
    elif entry.was:
        channel = Channel.RECOVERED
    its_own = replace(arrival, key=entry.key, channel=channel)
    return Submission(
        its_own,
        entry.fingerprint,
        entry.content,
        saved_at,
        doubts,
        place=entry.place,
        photo_taken=entry.photo_taken,
    )


def _meant_another(entry: Entry, source: Source | None) -> bool:
    """A phone that had no list of sources showed the code, and one that was not listed has no code."""
    shown = fold(entry.source_name)
    if shown in ("", fold(entry.content["source"]), fold(source.name) if source else ""):
        return False
    # Only a restore that could not carry the sources over frees a code. Otherwise it was just renamed.
    return not source or Carryover.objects.filter(whole=False).exists()


def _saved_at(entry: Entry, clock: datetime, now: datetime) -> tuple[datetime, bool]:
    """When it was saved, as well as can be told, and whether the phone's word for that is believable."""
    saved_at = entry.saved_at
    if not saved_at:
        return now, False
    # A clock that now reads earlier than the entry was reset after saving, and says nothing about it.
    if abs(clock - now) > times.AHEAD and saved_at <= clock:
        return now - min(clock - saved_at, OLDEST_PLAUSIBLE), False
    if entry.clock_went_back or not now - OLDEST_PLAUSIBLE < saved_at < now + times.AHEAD:
        return now, False
    return saved_at, True
