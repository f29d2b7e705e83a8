"""Two versions of a collection side by side."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from records.content import storable
from records.models import Dispute, Record, Token
from records.templatetags.display import moment, of


@dataclass(frozen=True)
class Line:
    label: str
    first: str
    second: str
    differs: bool


def labels() -> dict[str, str]:
    return {
        "type": _("Type"),
        "source": _("Source"),
        "quantity": _("Quantity"),
        "collected_at": _("Collected"),
        "reference": _("Slip number"),
        "note": _("Note"),
    }


def of_record(record: Record) -> dict[str, str]:
    return {
        "type": record.type.name,
        "source": str(record.source),
        "quantity": of(record.quantity, record.type),
        "collected_at": moment(record.collected_at),
        "reference": record.reference,
        "note": record.note,
    }


def of_held(dispute: Dispute) -> dict[str, str]:
    """Held content: as it was read where it could be, and otherwise as typed."""
    shown = {name: storable(text) for name, text in dispute.content.values().items()}
    if dispute.type:
        shown["type"] = dispute.type.name
        if dispute.quantity is not None:
            shown["quantity"] = of(dispute.quantity, dispute.type)
    if dispute.source:
        shown["source"] = str(dispute.source)
    if not shown["collected_at"] or dispute.collected_at != dispute.opened_at:
        shown["collected_at"] = moment(dispute.collected_at)
    return shown


def lines(first: dict[str, str], second: dict[str, str]) -> list[Line]:
    pairs = ((label, first.get(name, ""), second.get(name, "")) for name, label in labels().items())
    return [Line(label, a, b, differs=bool(first) and a != b) for label, a, b in pairs if a or b]


def first_held(dispute: Dispute) -> Dispute | None:
    """The dispute that a conflict's key was first spent on, where that made no record."""
    token = Token.objects.filter(user=dispute.collector, key=dispute.key).exclude(dispute=dispute).first()
    return token.dispute if token else None


def versions(dispute: Dispute) -> list[Line]:
    first = {}
    if dispute.record:
        first = of_record(dispute.record)
    elif earlier := first_held(dispute):
        first = of_held(earlier)
    return lines(first, of_held(dispute))
