"""The open period: what closing it now would freeze. The preview and the closing are both made of this."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.core.paginator import Page, Paginator
from django.db.models import Count
from django.utils.translation import gettext as _

from records.catalog import revision
from records.db import keyset, transactions
from records.guard.answers import Invalid
from records.history import feed
from records.models import Dispute, Period, Phone
from records.pay import currency, dues, lines, losses
from records.pay.dues import Due
from records.pay.lines import Adjustments, Line, Pricer, Totals
from records.pay.prices import Prices
from records.phones import contact
from records.sheets.spool import Spool
from records.values import money, times
from records.values.batches import batched


@dataclass(frozen=True)
class Doubts:
    """What could still change the figures, or keep them from being paid. Closing over any takes a reason."""

    disputes: list[UUID]  # The oldest first.
    phones: list[Phone]
    no_account: list[Due]
    loss: str  # Why a list that a restore lost may have paid some of it.

    def __bool__(self) -> bool:
        return bool(self.disputes or self.phones or self.no_account or self.loss)


@dataclass(frozen=True)
class Draft:
    period: Period  # Unsaved.
    totals: Totals  # Of its own records.
    adjustments: Spool[Line]
    imported_late: int  # How many of those pay for history that was imported into closed days.
    dues: list[Due]
    unpriced: Spool[UUID]  # The records that no rate fits.
    doubts: Doubts
    set_up: int  # The catalog's revision, which any change to rates or accounts alters.
    version: str  # Of the figures. Approving a record makes it a new version, and changes none.


class BeingWritten(Invalid):
    def __init__(self) -> None:
        super().__init__({"": _("The last period is still being written. Try again when it is done.")})


class _Reading:
    """What is known before its own records are priced. Use it inside one snapshot."""

    def __init__(self, through: date, since: date | None) -> None:
        if lines.being_written():
            raise BeingWritten
        closed = list(Period.objects.all())
        self.period = period = _next_period(closed, through, since)
        self.first = closed[0] if closed else period
        prices = Prices([*closed, period])
        if prices.any:
            period.currency_code, period.decimals = _currency()
        self.pricer = Pricer(prices, period.currency)
        self.adjustments = lines.adjustments(self.pricer, closed[0], closed[-1]) if closed else Adjustments()
        self.debts = lines.debts(closed[-1], self.pricer) if closed else Counter()
        self.records = lines.live_between(period, period)
        self.earned: Counter[int] = Counter()

    def price(self, **only: object) -> Iterator[list[Line]]:
        """Its own lines, in batches. They are added to `earned`."""
        for rows in lines.to_price(self.records.filter(**only)):
            own = [self.pricer.line(row) for row in rows if row.id not in self.adjustments.settled]
            for line in own:
                self.earned[line.source_id] += line.amount
            yield own

    def earners(self) -> set[int]:
        """The sources that `price` would give a line, at a small part of its cost."""
        counts = Counter(dict(self.records.values_list("source").annotate(records=Count("*"))))
        counts.subtract(id for id, when in self.adjustments.settled.values() if when < self.period.ends_at)
        return {self.pricer.payee(id) for id in +counts}

    def dues(self, sources: set[int]) -> list[Due]:
        return dues.of(sources, self.earned, self.adjustments.amounts, self.debts)

    def carried(self) -> set[int]:
        """The sources that have something from the closed periods."""
        return {*self.adjustments.amounts, *self.debts}


def of(
    through: date,
    since: date | None,
    *,
    now: datetime,
    take: Callable[[list[Line]], object] = lambda own: None,
) -> Draft:
    """Its own records' lines are not kept. `take` is given each batch, and may stop the work by raising."""
    with transactions.snapshot():
        reading, totals, digest = _Reading(through, since), Totals(), hashlib.sha256()
        period, adjustments = reading.period, reading.adjustments.lines
        for own in reading.price():
            totals.add(own)
            digest.update(_figures(own))
            period.records += len(own)
            take(own)
        listed = reading.dues({*reading.earned, *reading.carried()})
        period.adjustments, period.to_pay = len(adjustments), sum(each.to_pay for each in listed)
        _check_size(period, listed)
        doubts = _doubts(period, reading.first, listed, losses.of(period, adjustments), now)
        for some in batched(adjustments, keyset.BATCH):
            digest.update(_figures(some))
        rest = period.since, period.through, period.currency, doubts.loss, sorted(doubts.disputes)
        digest.update(repr((*rest, [(each.code, each.account, each.to_pay) for each in listed])).encode())
        return Draft(
            period=period,
            totals=totals,
            adjustments=adjustments,
            imported_late=reading.adjustments.imported,
            dues=listed,
            unpriced=reading.pricer.unpriced,
            doubts=doubts,
            set_up=revision.current(),
            version=digest.hexdigest(),
        )


def page(through: date, since: date | None, *, number: str, size: int) -> tuple[Period, Page]:
    """A page of a draft's `dues`. Only the records of its sources are priced."""
    with transactions.snapshot():
        reading = _Reading(through, since)
        found = Paginator(reading.dues(reading.earners() | reading.carried()), size).get_page(number)
        payees = {each.source_id for each in found}
        for _own in reading.price(source__in=reading.pricer.paid_as(payees)):
            pass
        found.object_list = reading.dues(payees)
        return reading.period, found


def imported(draft: Draft) -> int:
    """How many imported records it would pay for. The old sheet may have paid them already."""
    priced = [type_id for type_id, _records, _quantity, amount in draft.totals if amount]
    own = lines.not_yet_counted(draft.period).filter(type__in=priced).exclude(imported=None)
    return own.count() + draft.imported_late


def _figures(some: list[Line]) -> bytes:
    return "".join(
        f"{line.record_id.int:x} {line.source_id} {line.type_id} {line.quantity} {line.amount};"
        for line in some
    ).encode()


def _next_period(closed: list[Period], through: date, since: date | None) -> Period:
    if closed:
        follows = closed[-1].through + timedelta(days=1)
        if since not in (None, follows) or through < follows:
            text = _("The days through %(last)s are closed, so the next period begins on %(next)s.")
            days = {"last": times.day(closed[-1].through), "next": times.day(follows)}
            raise Invalid({"through" if through < follows else "since": text % days})
        since = follows
    if not since:
        raise Invalid({"since": _("The first period needs its first day. Nothing before it is ever paid.")})
    if not date(1900, 1, 1) <= since <= through < date(9999, 1, 1):
        raise Invalid({"through": _("The last day is before the first, or one is out of range.")})
    starts_at = closed[-1].ends_at if closed else times.start_of(since)
    return Period(
        since=since,
        through=through,
        zone=settings.TIME_ZONE,
        starts_at=starts_at,
        ends_at=max(starts_at, times.end_of(through)),  # A change of zone can swallow a whole day.
        events_read=feed.head(),
        decimals=0,
        records=0,
    )


def _currency() -> tuple[str, int]:
    chosen, settled = currency.current(), currency.settled()
    if settled and chosen.code not in ("", settled.code):
        text = _(
            "The closed periods are in %(settled)s, and the site's currency is now %(chosen)s. Set it back."
        )
        raise Invalid({"": text % {"settled": settled.code, "chosen": chosen.code}})
    found = currency.require(settled or chosen)
    return found.code, found.decimals


def _check_size(period: Period, listed: list[Due]) -> None:
    sums = (abs(each.earned) + abs(each.adjustments) + abs(each.brought_forward) for each in listed)
    if max([period.to_pay, *sums]) >= money.LIMIT:
        raise Invalid({"": _("The amounts are too large to store. Check the rates and the quantities.")})


def _doubts(period: Period, first: Period, listed: list[Due], loss: str, now: datetime) -> Doubts:
    days = {"collected_at__gte": first.starts_at, "collected_at__lt": period.ends_at}
    disputes = Dispute.objects.open().bearing_on(**days)
    return Doubts(
        list(disputes.order_by("opened_at").values_list("id", flat=True)),
        contact.in_doubt(now=now, until=min(period.ends_at, now)),
        [each for each in listed if each.to_pay and not each.account],
        loss,
    )
