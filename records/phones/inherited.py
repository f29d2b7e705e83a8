"""Entries that were saved under a lost account, and that the office has given to someone by a rescue file."""

from accounts.models import User
from records.models import Channel, Photo, Token
from records.values import keys


def arrived(owner: User, asked: list[str]) -> dict[str, bool]:
    """Those of these keys that came in a file as this person's, and whether the photo of each is here."""
    came = Token.objects.filter(
        user=owner, key__in=list(filter(keys.is_valid, asked)), channel=Channel.RESCUE
    )
    ids = {key: keys.record_id(owner, key) for key in came.values_list("key", flat=True)}
    photos = set(Photo.objects.filter(id__in=ids.values()).values_list("id", flat=True))
    return {key: id in photos for key, id in ids.items()}
