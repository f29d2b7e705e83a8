"""What a source is shown of its own records. It is plain words, so a page cannot reach another source's.

Notes are left out, and so is all that a record was or became under another source.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from django.db.models import Case, Q, QuerySet, When
from django.utils import timezone
from django.utils.translation import gettext as _

from records.models import Dispute, Event, Payment, Record, Source, Type
from records.pay import lines
from records.reports import reasons, statements
from records.reports.months import Month
from records.values import fields, kinds, quantities, times

CROWDED = 1000  # Records in a month. A source with more is shown a day at a time.
MOST_HELD = 20
MOST_CHANGES = 5  # Of one record: its latest.


class Change(NamedTuple):
    what: str
    reason: str = ""


class Row(NamedTuple):
    when: str
    receipt: str
    type: str
    quantity: str
    readings: str
    counts: bool
    changes: list[Change]


@dataclass(frozen=True)
class Days:
    first: date
    last: date

    @property
    def lookups(self) -> dict[str, datetime]:
        return {"collected_at__gte": times.start_of(self.first), "collected_at__lt": times.end_of(self.last)}

    def __str__(self) -> str:
        return times.day(self.first, "yMMMd" if self.first == self.last else "yMMMM")


class Own:
    def __init__(self, source: Source) -> None:
        self.source = source
        merged = Source.objects.filter(merged_into=source).values_list("id", "code")
        self._codes = {source.id: source.code, **dict(merged)}  # Those that it is known by.
        self._records = Record.objects.filter(source=source)
        self._discreet = reasons.Discreet()

    @cached_property
    def _types(self) -> dict[str, Type]:
        return {type.code: type for type in Type.objects.all()}

    def days_around(self, day: date) -> Days:
        its = Month.of(day)
        month = Days(its.first, its.last)
        crowded = self._records.filter(**month.lookups).order_by()[CROWDED:].exists()
        return Days(day, day) if crowded else month

    def last_day(self, before: datetime) -> date | None:
        """With a record, one that was moved away, or an entry that was discarded."""
        return max(self._nearest("-collected_at", collected_at__lt=before), default=None)

    def first_day(self, since: datetime) -> date | None:
        return min(self._nearest("collected_at", collected_at__gte=since), default=None)

    def _nearest(self, order: str, **lookups: datetime) -> Iterator[date]:
        left = Event.objects.filter(former_source__in=list(self._codes)).values("record")
        for records in (self._records, Record.objects.filter(id__in=left), self._discarded()):
            found = records.filter(**lookups).order_by(order).values_list("collected_at", flat=True)[:1]
            yield from map(timezone.localdate, found)

    def payments(self) -> QuerySet[Payment]:
        """Its closed statements, latest first. In one period, its own comes before an earlier code's."""
        its = Payment.objects.filter(source__in=list(self._codes), period__in=lines.written())
        own_first = Case(When(source=self.source, then=0), default=1)
        return its.select_related("period", "source").order_by("-period__since", own_first, "source__code")

    def held(self) -> list[Row]:
        return self._entries(self._sent().open())

    def discarded(self, days: Days) -> list[Row]:
        """Its collector may have given a receipt for each."""
        return self._entries(self._discarded().filter(**days.lookups))

    def _discarded(self) -> Any:
        return self._sent().filter(decision=Dispute.Decision.DISCARD)

    def _sent(self) -> Any:
        return Dispute.objects.holding().exclude(kind=Dispute.Kind.REPORTED).filter(source=self.source)

    def _entries(self, disputes: QuerySet[Dispute]) -> list[Row]:
        latest = disputes.select_related("type", "record").order_by("-collected_at", "id")[:MOST_HELD]
        return [self._entry(each) for each in latest]

    def _entry(self, held: Dispute) -> Row:
        # One that clashes with another source's record may have that record's receipt, and be about it.
        private = held.record and held.record.source_id not in self._codes
        reason = "" if private or held.is_open else self._discreet.told(held.reason, self.source)
        unit = held.type.unit if held.type else ""
        return Row(
            times.moment(held.collected_at),
            "" if private else held.receipt,
            held.type.name if held.type else "",
            "" if held.quantity is None else quantities.with_unit(held.quantity, unit),
            "",
            held.is_open,
            [Change(_("Discarded"), reason)] if reason else [],
        )

    def rows(self, places: Sequence[statements.Place]) -> list[Row]:
        ids = [place.record for place in places]
        open_now = Dispute.objects.open().filter(Q(record__in=ids) | Q(twin__in=ids))
        reviewed = {id for pair in open_now.values_list("record", "twin") for id in pair}
        moved, rows = reasons.moved(ids), []
        for line in statements.lines(places):
            record = line.record
            changes = list(self._changes(line.history, with_reasons=record.id not in moved))[-MOST_CHANGES:]
            if record.id in reviewed and line.counts:
                changes.append(Change(_("The office is checking this. It counts meanwhile.")))
            shown = fields.show(fields.of(record), record.type.unit, record.type.fields)
            rows.append(
                Row(
                    _when(record.collected_at),
                    record.receipt,
                    record.type.name,
                    shown["quantity"],
                    " · ".join(f"{label} {text}" for label, text in _readings(record.type, shown).items()),
                    line.counts,
                    changes,
                )
            )
        return rows

    def _changes(self, history: list[Event], *, with_reasons: bool) -> Iterator[Change]:
        for before, after in pairwise(event for event in history if event.version):
            was_ours, is_ours = (each.data["source"] in self._codes.values() for each in (before, after))
            if was_ours != is_ours:
                yield Change(_("Moved to you by the office") if is_ours else _("Taken off: it was not yours"))
            elif is_ours and (what := self._difference(before, after)):
                yield Change(what, self._discreet.told(after.reason, self.source) if with_reasons else "")

    def _difference(self, before: Event, after: Event) -> str:
        was_void, is_void = (each.data["status"] == Record.Status.VOID for each in (before, after))
        if was_void != is_void:
            return _("Void: does not count") if is_void else _("Reinstated")
        quantity = _("Amount") if self._types[after.data["type"]].is_money else _("Quantity")
        then, now = self._facts(before, quantity), self._facts(after, quantity)
        return "; ".join(
            f"{label}: {then.get(label, '—')} → {now.get(label, '—')}"
            for label in then | now
            if then.get(label) != now.get(label)
        )

    def _facts(self, event: Event, quantity_label: str) -> dict[str, str]:
        values = fields.load(event.data)
        type = self._types[values["type"]]
        shown = fields.show({name: values[name] for name in ("quantity", "extra")}, type.unit, type.fields)
        return {
            _("Type"): type.name,
            quantity_label: shown["quantity"],
            _("Collected"): times.moment(values["collected_at"]),
            **_readings(type, shown),
        }


def _readings(type: Type, shown: dict[str, str]) -> dict[str, str]:
    """Numbers and choices. A text field is a note."""
    read = (field for field in type.fields if isinstance(field.kind, kinds.Number | kinds.Choice))
    return {field.label: shown[field.name] for field in read if field.name in shown}


def _when(moment: datetime) -> str:
    clock = f"{timezone.localtime(moment):%H:%M}".replace("00:00", "")  # Only the day was given.
    return f"{times.day(moment, 'MMMd')} {clock}"
