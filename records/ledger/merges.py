"""Two sources turn out to be one."""

from datetime import datetime

from django.db.models import Exists, F, OuterRef, Q
from django.utils.translation import gettext as _

from accounts.models import User
from records.catalog import revision, versions
from records.catalog.forms import SourceForm
from records.catalog.setup import Typed
from records.db import keyset, transactions
from records.guard.answers import Answer, Invalid, Outcome
from records.guard.once import once
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.models import Dispute, Event, Record, Source
from records.values.content import fingerprint
from records.values.text import storable


def merge(arrival: Arrival, source: Source, typed: Typed, *, into_code: str) -> Answer:
    """Move its records. Its code goes on working, for the phones and programs that still send it."""

    def effect() -> Outcome:
        revision.lock()
        source.refresh_from_db()
        if source.merged_into:
            raise Invalid(
                {"": _("This was already merged into %(source)s.") % {"source": source.merged_into}}
            )
        versions.check(SourceForm(None, source), typed)
        into = Source.objects.filter(code=storable(into_code), merged_into=None).exclude(id=source.id).first()
        if not into:
            raise Invalid(
                {"into": _("Type the code of another source, one that has not been merged itself.")}
            )
        if source.active and not into.active:
            raise Invalid({"into": _("%(name)s is retired. Make it active first.") % {"name": into.name}})
        Source.objects.filter(Q(id=source.id) | Q(merged_into=source)).update(merged_into=into, active=False)
        act = _move(source, into, arrival.actor, arrival.now)
        revision.changed("source", act.reason, Act(act.actor, act.now))
        return Outcome()

    return once(arrival, fingerprint("merge", source.code, {"into": into_code}), effect)


def move_stragglers(*, now: datetime) -> None:
    """A collection that was being recorded during a merge lands on the old source."""
    for source in Source.objects.filter(
        Exists(Record.objects.filter(source=OuterRef("pk"))), merged_into__isnull=False
    ):
        with transactions.bounded():
            revision.lock()
            source.refresh_from_db()
            assert source.merged_into
            _move(source, source.merged_into, None, now)


def _move(source: Source, into: Source, actor: User | None, now: datetime) -> Act:
    """No amount changes, so approvals and handovers stand."""
    act = Act(actor, now, f"{source} was merged into {into}")
    Dispute.objects.filter(source=source).update(source=into)
    its = Record.objects.in_full().select_for_update(of=["self"], no_key=True).filter(source=source)
    while records := list(its.order_by("collected_at")[: keyset.BATCH]):
        Record.objects.filter(id__in=[each.id for each in records]).update(
            source=into, version=F("version") + 1
        )
        for record in records:
            record.source, record.version = into, record.version + 1
        Event.objects.bulk_create(
            events.of_record("corrected", each, act, former_source=source, routine=True) for each in records
        )
    return act
