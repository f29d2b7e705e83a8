"""The link to a source's own page. It is worked out, so printing one stores nothing.

Its secret is a signature, a generation and the source's code. Replacing it raises the generation.
"""

import base64
import hmac
import ipaddress
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from records.catalog import setup
from records.db import keyset
from records.guard.answers import Answer, Invalid
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.models import Source
from records.models.source_links import LinkKey, ReplacedLink
from records.values.batches import batched
from records.values.content import fingerprint

PATH = "/s/"  # It is printed on cards, so it can never change.
SIGNATURE = 16  # Bytes.

_keys_last_read: list[str] = []


class Claim(NamedTuple):
    code: str
    generation: int


def read_keys() -> list[str]:
    """Oldest first."""
    global _keys_last_read
    stored = LinkKey.objects.order_by("made_at", "key").values_list("key", flat=True)
    # A migration makes the first, so this one is for a table that was emptied.
    _keys_last_read = list(stored) or [LinkKey.objects.create(made_at=timezone.now()).key]
    return _keys_last_read


def _secret(key: str, claim: Claim) -> str:
    signed = f"{claim.generation or ''}:{claim.code}".encode()
    signature = hmac.digest(key.encode(), signed, "sha256")[:SIGNATURE]
    return base64.b32encode(signature + signed).decode().rstrip("=").lower()


def signed(secret: str) -> Claim | None:
    """What it names, if one of the keys last read signed it. It asks nothing of the database."""
    try:
        whole = base64.b32decode(secret + "=" * (-len(secret) % 8), casefold=True)
        generation, _colon, code = whole[SIGNATURE:].decode().partition(":")
        claim = Claim(code, int(generation or 0))
    except ValueError:
        return None
    ours = any(hmac.compare_digest(_secret(key, claim), secret.lower()) for key in _keys_last_read)
    return claim if ours else None


def opened_by(claim: Claim) -> Source | None:
    """A merged source's link opens the source that it became.

    A generation above the stored one is of a replacement that a restore lost, so it works.
    """
    source = Source.objects.select_related("merged_into").filter(code=claim.code).first()
    if not source or claim.generation < generation(source):
        return None
    return source.merged_into or source


def generation(source: Source) -> int:
    return _generations([source.code]).get(source.code, 0)


def _generations(codes: Sequence[str]) -> dict[str, int]:
    found: dict[str, int] = {}
    for some in batched(codes, keyset.BATCH):
        found.update(ReplacedLink.objects.filter(code__in=some).values_list("code", "generation"))
    return found


def paths(sources: Sequence[Source]) -> list[str]:
    """Each one's link, less the site's address."""
    key, codes = read_keys()[0], [(source.merged_into or source).code for source in sources]
    generations = _generations(codes)
    return [PATH + _secret(key, Claim(code, generations.get(code, 0))) for code in codes]


def is_public() -> bool:
    """Whether the site has an address that a source's phone could open."""
    host = urlsplit(settings.SITE_URL).hostname or "localhost"
    try:
        return not ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host != "localhost"


def replace(arrival: Arrival, source: Source, *, seen: str) -> Answer:
    """`seen` is the generation that the page showed. The links of those merged into it end too."""

    def change(act: Act) -> None:
        setup.require_unmerged(source)
        if seen != str(generation(source)):
            raise Invalid({"": _("The link was replaced meanwhile. Print the new card.")})
        codes = [source.code, *Source.objects.filter(merged_into=source).values_list("code", flat=True)]
        # By the clock, so that it also outranks any that a restore has lost.
        raised = max(int(act.now.timestamp()), max(_generations(codes).values(), default=0) + 1)
        for code in codes:
            end_before(code, raised)
        events.of_setup("source", f"Replaced the link of {source}", act).save()

    return setup.guarded(arrival, fingerprint("link", source.code, {"generation": seen}), change)


def end_before(code: str, generation: int) -> None:
    """It never lowers one."""
    ReplacedLink.objects.get_or_create(code=code, defaults={"generation": generation})
    ReplacedLink.objects.filter(code=code, generation__lt=generation).update(generation=generation)
