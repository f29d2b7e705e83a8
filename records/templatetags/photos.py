"""Photos on pages. The markup, and how to use it, is in templates/photos."""

from collections.abc import Iterable
from typing import Any

from django import template
from django.utils.translation import gettext as _

from accounts.models import User
from records.ledger import entry_photos
from records.ledger.entry_photos import Found, Subject
from records.models import Dispute, Record

register = template.Library()


@register.simple_tag
def photos_of(rows: Iterable[Subject]) -> dict[Subject, Found]:
    """Those that have or await one, in one query."""
    return {row: found for row, found in entry_photos.find(rows).items() if found}


@register.inclusion_tag("photos/_thumbnail.html")
def thumbnail(record: Record, photos: dict[Subject, Found]) -> dict[str, Any]:
    return {"record": record, "found": photos.get(record)}


@register.inclusion_tag("photos/_card.html", takes_context=True)
def photo_card(context: template.RequestContext, record: Record, may_have_one: bool = True) -> dict[str, Any]:
    """A page that knows that the record has none saves a query by saying so."""
    found = (
        entry_photos.find([record])[record] if may_have_one else Found(waiting=entry_photos.awaits(record))
    )
    return {"record": record, "found": found} | _where(context) | _form(context, record, found)


@register.inclusion_tag("photos/_sides.html", takes_context=True)
def dispute_photos(context: template.RequestContext, dispute: Dispute) -> dict[str, Any]:
    sides = _sides(dispute, context["me"])
    found = entry_photos.find(sides)
    shown = [(label, side, found[side]) for side, label in sides.items()] if any(found.values()) else []
    can_add = dispute.is_entry and dispute.is_open and dispute.collector_id == context["me"].id
    names = [each.photo.sha256 for each in found.values() if each.photo and dispute.twin]
    values = {"sides": shown, "same": len(set(names)) < len(names)} | _where(context)
    return values | (_form(context, dispute, found[dispute]) if can_add else {})


def _where(context: template.RequestContext) -> dict[str, Any]:
    return dict.fromkeys(("large", "in_console"), context.request.path.startswith("/ops/"))


def _sides(dispute: Dispute, viewer: User) -> dict[Subject, str]:
    """Each with its heading in the table of versions. A collector never sees another's."""
    both = (dispute.record, dispute) if dispute.is_entry else (dispute.twin, dispute.record)
    seen = [side for side in both if side and (viewer.sees_everything or side.collector_id == viewer.id)]
    return dict(zip(seen, (_("First"), _("Second")) if len(seen) == 2 else ("",), strict=False))


def _form(context: template.RequestContext, subject: Subject, found: Found) -> dict[str, Any]:
    asked = found.waiting or (subject.type and subject.type.photo)
    counts = isinstance(subject, Dispute) or subject.live
    return {
        "subject": subject,
        "can_add": asked and counts and not found.photo and not context["me"].is_viewer,
        "csrf_token": context.get("csrf_token"),
    }
