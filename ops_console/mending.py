"""The "Mend it first" fields of a dispute's page.

The form says what it was filled with, so the operator's own edits can be told from the rest. Only those are
carried onto a page that is shown again: the rest may have changed, and must not be changed back unseen.
"""

from urllib.parse import quote, unquote

from django.http import QueryDict

from records.models import Dispute
from records.values import fields, times
from records.values.content import UNLISTED, Content, fingerprint
from records.values.text import storable


def editable(proposed: Dispute) -> Content:
    """As the fields show it."""
    content = Content.of({storable(name): storable(text) for name, text in proposed.content.items()})
    if times.parse(content["collected_at"]):
        return content.but(collected_at=times.editable(proposed.collected_at))
    return content


def stamp(proposed: Dispute) -> str:
    """A digest of each field, since held text may be too long to send twice."""
    content = editable(proposed)
    return " ".join(_digest(name, content[name]) for name in (*fields.NAMES, *content.own()))


def edits(sent: QueryDict) -> dict[str, str]:
    if "quantity" not in sent or "shown" not in sent:
        return {}
    typed, shown = Content.of(sent), sent.get("shown", "").split()
    # One that was filled and is not sent went with its type, so it counts as emptied.
    were_filled = (unquote(digest.partition("=")[0]) for digest in shown)
    names = [*fields.NAMES, *typed.own(), *(name for name in were_filled if name.startswith(fields.OWN))]
    return {name: typed[name] for name in names if _digest(name, typed[name]) not in shown}


def content(proposed: Dispute, typed: Content) -> Content:
    """What these fields mean. A time that was left alone keeps its seconds and its offset."""
    typed = typed.but(**{UNLISTED: ""})
    if typed["collected_at"] == editable(proposed)["collected_at"]:
        return typed.but(collected_at=proposed.content["collected_at"])
    return typed


def _digest(name: str, text: str) -> str:
    digest = fingerprint("shown", name, {"text": text})[:12]
    return f"{quote(name)}={digest}" if name.startswith(fields.OWN) else digest
