"""What phones and open forms need, if they are to send again what a restore lost."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from records.db import keyset
from records.history.events import Act
from records.models import Dispute, Phone, Record, Source, Token, Type
from records.site.replacement import photos
from records.site.replacement.access import Ids
from records.site.replacement.sides import carry, present
from records.values import own_fields

_MINTED = ("key", "receipt", "minted_at", "expires_at")


def carry_over(ids: Ids, *, now: datetime) -> None:
    _types()
    _sources()
    _phones(ids)
    photos.carry_over(ids, Act(None, now))
    for batch in keyset.batches(present(Token).filter(state=Token.State.OPEN, expires_at__gt=now)):
        tokens = [
            Token(user_id=ids[each.user_id], **{name: getattr(each, name) for name in _MINTED})
            for each in batch
        ]
        Token.objects.bulk_create(tokens, ignore_conflicts=True)


def _types() -> None:
    restored = {type.code: type for type in Type.objects.all()}
    for type in list(present(Type)):
        if not (earlier := restored.get(type.code)):
            carry(type)
        elif earlier.own_fields != type.own_fields:
            earlier.own_fields = own_fields.widened(earlier.own_fields, by=type.own_fields)
            earlier.save(update_fields=["own_fields"])


def _sources() -> None:
    """Only those that were collected from, so that a restore can still undo a wrong import."""
    used = Exists(Record.objects.filter(source=OuterRef("pk"))) | Exists(
        Dispute.objects.filter(source=OuterRef("pk"))
    )
    for source in _missing(present(Source).filter(used, merged_into=None)):
        carry(source)
    # Entries still name the code that they were saved with.
    for source in _missing(present(Source).exclude(merged_into=None).select_related("merged_into")):
        if into := Source.objects.filter(code=source.merged_into.code).first():
            source.merged_into_id = into.merged_into_id or into.id
            carry(source)


def _missing(sources: QuerySet[Source]) -> Iterator[Any]:
    for batch in keyset.batches(sources):
        known = Source.objects.filter(code__in=[source.code for source in batch])
        codes = set(known.values_list("code", flat=True))
        yield from (source for source in batch if source.code not in codes)


def _phones(ids: Ids) -> None:
    """So that the office waits for one that was first heard from since."""
    known = set(Phone.objects.values_list("user", "name"))
    for phone in list(present(Phone)):
        phone.user_id, phone.arrived = ids[phone.user_id], []
        if (phone.user_id, phone.name) not in known:
            carry(phone)
