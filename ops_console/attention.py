"""What needs a person, and since when."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Exists, Min, OuterRef, Subquery
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from records.models import Carryover, Dispute, Endpoint, Handover, Record, Type
from records.models.records import UNSIGNED
from records.outbox import deliveries
from records.pay import losses
from records.phones import contact
from records.reports import missed
from records.reports.pay_outlook import Outlook
from records.site import counters, daily_backups, restores
from records.values import times
from records.values.times import moment


@dataclass(frozen=True)
class Item:
    text: str
    count: int | None
    since: datetime | None
    address: str


def items(now: datetime, pay: Outlook | None) -> list[Item]:
    return [
        *_worker(now),
        *_backups(now),
        *_restores(now),
        *_lost_closings(),
        *_disputes(),
        *(_pay(pay) if pay else ()),
        *_missed(now),
        *_handovers(now),
        *_phones(now),
        *_webhooks(now),
    ]


def _disputes() -> Iterator[Item]:
    kinds = Dispute.objects.open().values_list("kind").annotate(n=Count("*"), since=Min("opened_at"))
    for kind, count, since in kinds.order_by("since"):
        yield Item(str(Dispute.Kind(kind).label), count, since, reverse("ops-disputes", query={"kind": kind}))


def _lost_closings() -> Iterator[Item]:
    for since, through in (
        losses.not_closed_again().order_by("since").values_list("since", "through").distinct()
    ):
        text = _("A restore lost the closing of %(since)s to %(through)s, which may have been paid")
        days = {"since": times.day(since), "through": times.day(through)}
        yield Item(text % days, None, None, reverse("ops-pay"))


def _pay(pay: Outlook) -> Iterator[Item]:
    preview = reverse("ops-close")
    if pay.changed is None:
        text = _("Too much has happened since the last closing to check it here: preview the next period")
        yield Item(text, None, None, preview)
    elif pay.changed:
        yield Item(_("Changes to closed periods, which the next will carry"), pay.changed, None, preview)
    if pay.overdue:
        text = _("%(month)s is over and not closed") % {"month": times.day(pay.overdue.first, "yMMMM")}
        yield Item(text, None, times.end_of(pay.overdue.last), preview)


def _missed(now: datetime) -> Iterator[Item]:
    """Yesterday's too, since a round may close after the office has."""
    today = timezone.localdate(now)
    for day, count, since in missed.counts(today - timedelta(days=1), today, now=now):
        text = _("Stops missed today") if day == today else _("Stops missed yesterday")
        yield Item(text, count, since, reverse("ops-today", query={"day": day}))


def _handovers(now: datetime) -> Iterator[Item]:
    """Only collectors who have handed over before: a site may not use handovers at all."""
    due = Record.objects.live().filter(UNSIGNED, collector=OuterRef("pk"), handover=Record.Handover.DUE)
    due = due.exclude(type__handover=Type.Handover.NONE)
    late = (
        User.objects.filter(Exists(Handover.objects.filter(collector=OuterRef("pk"))))
        .annotate(since=Subquery(due.order_by("collected_at").values("collected_at")[:1]))
        .filter(since__lt=times.start_of(timezone.localdate(now)))
    )
    if oldest := list(late.values_list("since", flat=True)):
        yield Item(
            _("Collectors with earlier days to hand over"), len(oldest), min(oldest), reverse("ops-handovers")
        )


def _phones(now: datetime) -> Iterator[Item]:
    """A phone is silent most of the day, so only a whole day of that is worth attention here."""
    if found := contact.in_doubt(now=now, until=now - timedelta(days=1)):
        since = min(phone.oldest_unsent or phone.last_contact for phone in found)
        yield Item(_("Phones that may hold unsent entries"), len(found), since, reverse("ops-phones"))


def _webhooks(now: datetime) -> Iterator[Item]:
    for endpoint in Endpoint.objects.all():
        waiting, oldest, failed = deliveries.backlog(endpoint)
        if failed or (oldest and now - oldest > timedelta(minutes=10)):
            text = _("Events not delivered to %(host)s") % {"host": endpoint}
            yield Item(text, waiting + failed, oldest, reverse("setup-webhook", args=[endpoint.id]))


def _worker(now: datetime) -> Iterator[Item]:
    if counters.is_long_ago(seen := counters.worker_seen(), now):
        text = _("No background worker has been heard from, so look-alikes and webhooks are waiting")
        yield Item(text, None, seen, "")


def _backups(now: datetime) -> Iterator[Item]:
    if not daily_backups.are_on():
        return
    last, address = daily_backups.state(), reverse("setup-site", fragment="backup")
    if last.failure:
        yield Item(_("The daily backup failed"), None, last.failing_since, address)
    elif daily_backups.is_stale(last, now):
        since = last.made_at or last.wanted_since
        yield Item(_("The daily backup is overdue"), None, since, address)


def _restores(now: datetime) -> Iterator[Item]:
    # For as long as phones remember.
    for lost in restores.in_force().filter(lost_until__gt=now - timedelta(days=30)).order_by("id"):
        text = _("A restore lost the changes from %(start)s to %(end)s") % {
            "start": moment(lost.lost_from),
            "end": moment(lost.lost_until),
        }
        yield Item(text, None, lost.lost_until, reverse("ops-restores"))
    doubts = Carryover.objects.filter(access_in_doubt=True)
    if since := doubts.aggregate(first=Min("restoration__lost_until"))["first"]:
        text = _("An admin must review who has access: a restore may have let someone back in")
        yield Item(text, None, since, reverse("ops-restores"))
