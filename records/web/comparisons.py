"""Two versions of a collection side by side."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from django.utils.translation import gettext as _

from accounts.models import User
from records.catalog.lookup import Known
from records.ledger import amendments, proposals, readings
from records.models import Dispute, Event, Record, Token, Type
from records.values import fields, times
from records.values.fields import Field, Values
from records.values.text import storable


@dataclass(frozen=True)
class Line:
    name: str
    label: str
    first: str
    second: str
    differs: bool


def of_record(record: Record, *, who: bool = False) -> dict[str, str]:
    return _shown(fields.of(record)) | {"collector": str(record.collector) if who else ""}


def _shown(values: Values) -> dict[str, str]:
    return fields.show(values, values["type"].unit, values["type"].fields)


def of_held(dispute: Dispute) -> dict[str, str]:
    """Held content: as it was read where it could be, and otherwise as typed."""
    typed = {name: storable(text) for name, text in dispute.content.items()}
    read = {name: getattr(dispute, name) for name in fields.CORE}
    if not dispute.type:
        del read["quantity"]
    if typed["collected_at"] and not times.parse(typed["collected_at"]):
        del read["collected_at"]
    if not dispute.type:
        return typed | fields.show(read, "")
    known = Known({dispute.type.code: dispute.type}, {})
    own = readings.read(dispute.content, now=dispute.opened_at, retired_ok=True, known=known).found["extra"]
    return typed | fields.show(read | {"extra": own}, dispute.type.unit, dispute.type.fields)


def lines(
    first: dict[str, str], second: dict[str, str], own: Iterable[Field], *, money: bool, unmarked: str = ""
) -> list[Line]:
    """`own` has the fields of both sides' types. Held content may name one that neither has."""
    in_order = sorted([*fields.FIELDS, *own], key=lambda field: field in fields.FIELDS and not field.required)
    labels = {"collector": _("Collector")} | {field.name: field.label for field in in_order}
    if money:
        labels["quantity"] = _("Amount")
    strays = (name for name in first | second if name.startswith(fields.OWN) and name not in labels)
    labels |= {name: storable(name).removeprefix(fields.OWN)[:64] for name in strays}
    rows = ((name, label, first.get(name, ""), second.get(name, "")) for name, label in labels.items())
    return [
        Line(name, label, a, b, bool(first) and a != b and name != unmarked)
        for name, label, a, b in rows
        if a or b
    ]


def first_held(dispute: Dispute) -> Dispute | None:
    """The dispute that a conflict's key was first spent on, where that made no record."""
    token = Token.objects.filter(user=dispute.collector, key=dispute.key).exclude(dispute=dispute).first()
    return token.dispute if token else None


def versions(dispute: Dispute, viewer: User) -> list[Line]:
    """What stands, then what is disputed. A collector never sees another's side."""
    sides = (dispute.twin, dispute.record, dispute)
    types = [side.type for side in sides if side and side.type]
    own = [field for type in types for field in type.fields]
    compare = partial(lines, own=own, money=bool(types) and all(type.is_money for type in types))
    if dispute.twin and dispute.record:
        visible = viewer.sees_everything or dispute.twin.collector_id == viewer.id
        return compare(
            of_record(dispute.twin, who=True) if visible else {}, of_record(dispute.record, who=True)
        )
    if dispute.record:
        if dispute.is_withdrawal:
            return compare({}, of_record(dispute.record))
        first = _shown(_as_it_stood(dispute, dispute.record))
    else:
        first = of_held(earlier) if (earlier := first_held(dispute)) else {}
    return compare(first, of_held(dispute), unmarked="collected_at" if proposals.shares_time(dispute) else "")


def _as_it_stood(dispute: Dispute, record: Record) -> Values:
    """Once the held content has corrected the record, the two would look the same."""
    if dispute.result_id != record.id or not dispute.result_version:
        return fields.of(record)
    return amendments.values_before(record, dispute.result_version)


@dataclass(frozen=True)
class Step:
    event: Event
    title: str
    changes: list[Line]

    @property
    def reason(self) -> str:
        return reason(self.event)


def history(events: Iterable[Event], types: Mapping[str, Type], after_version: int = 0) -> list[Step]:
    """A record's events in order, each with what it changed."""
    steps, before = [], dict[str, str]()
    own: list[Field] = []
    for event in events:
        values = fields.load(event.data)
        type = types[values["type"]]
        its_own = type.fields if values["extra"] else ()
        own += its_own
        after = fields.show(values, event.data["unit"], its_own)
        if (event.version or event.data["version"]) > after_version:
            both = lines(before, after, own, money=type.is_money)
            steps.append(Step(event, title(event), [line for line in both if line.differs]))
        before = after
    return steps


def title(event: Event) -> str:
    titles = {
        "record.created": _("Recorded"),
        "record.corrected": _("Corrected"),
        "record.voided": _("Voided"),
        "record.reinstated": _("Reinstated"),
        "record.approved": _("Approved"),
        "record.noted": _("Slip typed again, with a note"),
        "record.photo_added": _("Photo added"),
        "dispute.opened": _("Opened"),
        "dispute.answered": _("Meant as a correction"),
        "dispute.noted": _("Note from the collector"),
        "dispute.mended": _("Request changed"),
        "dispute.rematched": _("Its twin was voided, so it is compared with another"),
        "dispute.reopened": _("Decision reversed"),
        "period.closed": _("Closed a period"),
        "handover.signed": _("Signed a handover"),
    }
    if _is_merge(event):
        return _("Source merged")
    if event.type == "handover.signed" and event.data.get("written_off", "0") != "0":
        return _("Wrote off what was owed")
    if event.type.startswith("restore."):
        return _("Restored from a backup")
    if event.type == "dispute.decided":
        return str(Dispute.Decision(event.data["decision"]).label)
    return titles.get(event.type) or str(event.data["summary"])


def reason(event: Event) -> str:
    """A person's own words stay as they are. Those that the site wrote are in the reader's language."""
    if _is_merge(event):
        return _("The office found that these two sources are one.")
    if event.routine and event.type == "record.approved":
        return _("Handover")
    return event.reason


def _is_merge(event: Event) -> bool:
    return event.routine and event.type == "record.corrected"
