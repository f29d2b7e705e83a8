"""Two versions of a collection side by side."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from accounts.models import User
from records.guard import once
from records.ledger import amendments
from records.models import Dispute, Event, Record, Token
from records.templatetags.display import moment, of
from records.values import quantities, times
from records.values.text import storable


@dataclass(frozen=True)
class Line:
    label: str
    first: str
    second: str
    differs: bool


def labels() -> dict[str, str]:
    return {
        "collector": _("Collector"),
        "type": _("Type"),
        "source": _("Source"),
        "quantity": _("Quantity"),
        "collected_at": _("Collected"),
        "reference": _("Slip number"),
        "note": _("Note"),
    }


def of_record(record: Record, *, who: bool = False) -> dict[str, str]:
    return {
        "collector": str(record.collector) if who else "",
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
    if not shown["collected_at"] or times.parse(shown["collected_at"]):
        shown["collected_at"] = moment(dispute.collected_at)
    return shown


def lines(first: dict[str, str], second: dict[str, str], unmarked: str = "") -> list[Line]:
    rows = ((name, label, first.get(name, ""), second.get(name, "")) for name, label in labels().items())
    return [
        Line(label, a, b, bool(first) and a != b and name != unmarked) for name, label, a, b in rows if a or b
    ]


def first_held(dispute: Dispute) -> Dispute | None:
    """The dispute that a conflict's key was first spent on, where that made no record."""
    token = Token.objects.filter(user=dispute.collector, key=dispute.key).exclude(dispute=dispute).first()
    return token.dispute if token else None


def versions(dispute: Dispute, viewer: User) -> list[Line]:
    """What stands, then what is disputed. A collector never sees another's side."""
    if dispute.twin and dispute.record:
        visible = viewer.is_operator or dispute.twin.collector_id == viewer.id
        return lines(
            of_record(dispute.twin, who=True) if visible else {}, of_record(dispute.record, who=True)
        )
    if dispute.record:
        if dispute.is_withdrawal:
            return lines({}, of_record(dispute.record))
        first = of_record(_as_it_stood(dispute, dispute.record))
    else:
        first = of_held(earlier) if (earlier := first_held(dispute)) else {}
    # A time left blank is only when it arrived, so a minute or two is not worth marking.
    soon_after = dispute.record and abs(dispute.collected_at - dispute.record.collected_at) < once.LATE
    return lines(
        first,
        of_held(dispute),
        unmarked="collected_at" if soon_after and not dispute.content.collected_at else "",
    )


def _as_it_stood(dispute: Dispute, record: Record) -> Record:
    """Once the held content has corrected the record, the two would look the same."""
    if dispute.result_id != record.id or not dispute.result_version:
        return record
    return Record(**vars(amendments.values_then(record.events.get(version=dispute.result_version - 1))))


@dataclass(frozen=True)
class Step:
    event: Event
    title: str
    changes: list[Line]


def history(events: Iterable[Event], after_version: int = 0) -> list[Step]:
    """A record's events in order, each with what it changed."""
    steps, before = [], dict[str, str]()
    for event in events:
        after = _of_event(event)
        if (event.version or event.data["version"]) > after_version:
            steps.append(Step(event, title(event), [line for line in lines(before, after) if line.differs]))
        before = after
    return steps


def _of_event(event: Event) -> dict[str, str]:
    then = event.data
    return {name: then[name] for name in ("type", "source", "reference", "note")} | {
        "quantity": f"{quantities.shown(quantities.from_plain(then['quantity']))}\u00a0{then['unit']}",
        "collected_at": moment(datetime.fromisoformat(then["collected_at"])),
    }


def title(event: Event) -> str:
    titles = {
        "record.created": _("Recorded"),
        "record.corrected": _("Corrected"),
        "record.voided": _("Voided"),
        "record.reinstated": _("Reinstated"),
        "record.approved": _("Approved"),
        "record.noted": _("Slip typed again, with a note"),
        "dispute.opened": _("Opened"),
        "dispute.answered": _("Meant as a correction"),
        "dispute.rematched": _("Its twin was voided, so it is compared with another"),
        "dispute.reopened": _("Decision reversed"),
        "handover.signed": _("Signed a handover"),
    }
    if event.type == "dispute.decided":
        return str(Dispute.Decision(event.data["decision"]).label)
    return titles.get(event.type) or str(event.data["summary"])
