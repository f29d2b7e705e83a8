"""The photo of an entry, whatever became of it. A held one's is kept for the record that it may become."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from accounts.models import User
from records.history.events import Act
from records.ledger import proposals, standings
from records.models import Dispute, Photo, Record
from records.photos import album
from records.values import keys

Subject = Record | Dispute


@dataclass(frozen=True)
class Found:
    photo: Photo | None = None  # Without its images.
    waiting: bool = False

    def __bool__(self) -> bool:
        return bool(self.photo or self.waiting)


def id_of(subject: Subject) -> UUID:
    """Of a record's photo, or of a held entry's."""
    if isinstance(subject, Record):
        return subject.id
    return keys.record_id(subject.collector, proposals.key_of_record(subject))


def find(subjects: Iterable[Subject]) -> dict[Subject, Found]:
    """In one query."""
    ids = {subject: id_of(subject) for subject in subjects}
    photos = Photo.objects.light().in_bulk(ids.values())
    return {
        subject: Found(photos[id]) if id in photos else Found(waiting=awaits(subject))
        for subject, id in ids.items()
    }


def awaits(subject: Subject) -> bool:
    """Whether one is to come, if it has none: a phone has it, or it counts and was required to have one."""
    if subject.photo_taken:
        return True
    return (
        isinstance(subject, Record)
        and bool(subject.counted)
        and not subject.imported_id  # It was collected before anyone was asked for one.
        and subject.type.requires_photo(subject.received_at)
    )


def add_to_entry(owner: User, key: str, fingerprint: str, data: bytes, act: Act) -> album.Result | None:
    """None if the owner has sent no such entry. It may raise `pictures.Unfit` or `pictures.Busy`."""
    if not keys.is_valid(key):
        return None
    [outcome] = standings.outcomes(owner, [(key, fingerprint)])
    if outcome and outcome.dispute_id:
        held = Dispute.objects.filter(id=outcome.dispute_id, collector=owner).first()
        return add_to_held(held, data, act) if held and held.is_entry else None
    if outcome and outcome.record_id:
        record = Record.objects.filter(id=outcome.record_id, collector=owner).first()
        return album.add(record, data, act) if record else None
    return None


def add_to_held(dispute: Dispute, data: bytes, act: Act) -> album.Result:
    def store(photo: Photo, act: Act) -> bool:
        # Locked, so that either this sees a decision or the decision sees the photo.
        locked = Dispute.objects.select_for_update(no_key=True).get(id=dispute.id)
        if first := album.store(photo, act):
            follow_decision(locked, act)
        return first

    return album.keep(id_of(dispute), dispute.collector, data, act, store=store)


def follow_decision(dispute: Dispute, act: Act) -> None:
    """Give a held entry's photo to the record that it made, or corrected."""
    if not (dispute.is_entry and (record := dispute.result)):
        return
    if record.id == id_of(dispute):
        album.announce([record.id], act)
    elif not record.photo_taken:  # Otherwise the record's own photo has the place, or is on its way to it.
        album.copy(id_of(dispute), record, act)
