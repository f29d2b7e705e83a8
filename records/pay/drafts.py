"""The open period: what closing it now would freeze. The preview and the closing are both made of this."""

import hashlib
import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import chain
from uuid import UUID

from django.conf import settings
from django.db.models import F
from django.utils.translation import gettext as _

from accounts.models import User
from records.catalog import revision
from records.db import keyset, transactions
from records.guard.answers import Invalid
from records.history import feed
from records.models import Dispute, Payment, Period, Phone, Source
from records.pay import currency, lines, losses
from records.pay.lines import Line, Pricer
from records.pay.prices import Prices
from records.phones import contact
from records.sheets.spool import Spool
from records.values import money, times
from records.values.batches import batched


@dataclass(frozen=True)
class Doubts:
    """What could still change the figures, or keep them from being paid. Closing over any takes a reason."""

    disputes: list[Dispute]
    phones: list[Phone]
    no_account: list[Payment]
    loss: str  # Why a list that a restore lost may have paid some of it.

    def __bool__(self) -> bool:
        return bool(self.disputes or self.phones or self.no_account or self.loss)


@dataclass(frozen=True)
class Draft:
    period: Period  # Unsaved, as the payments are.
    own: Spool[Line]  # On disk, since a large site's would double a web process's memory.
    adjustments: list[Line]
    payments: list[Payment]  # By their sources' codes.
    unpriced: list[UUID]  # The records that no rate fits.
    doubts: Doubts
    set_up: int  # The catalog's revision, which any change to rates or accounts alters.

    @cached_property
    def version(self) -> str:
        """Of the figures. Approving a record makes it a new version, and changes none."""
        period, doubts = self.period, self.doubts
        digest = hashlib.sha256(repr((period.since, period.through, period.currency, doubts.loss)).encode())
        for line in chain(self.own, self.adjustments):
            digest.update(
                repr((line.record_id.int, line.source_id, line.type_id, line.quantity, line.amount)).encode()
            )
        digest.update(repr([(each.id, each.account, each.to_pay) for each in self.payments]).encode())
        digest.update(repr(sorted(each.id for each in doubts.disputes)).encode())
        return digest.hexdigest()


class BeingWritten(Invalid):
    def __init__(self) -> None:
        super().__init__({"": _("The last period is still being written. Try again when it is done.")})


def of(
    through: date, since: date | None, *, now: datetime, step: Callable[[int], object] = lambda n: None
) -> Draft:
    """`step` is told how many records have been read, and may stop the work by raising."""
    with transactions.snapshot():
        if lines.being_written():
            raise BeingWritten
        closed = list(Period.objects.all())
        period = _next_period(closed, through, since)
        prices = Prices([*closed, period])
        if prices.any:
            period.currency_code, period.decimals = _currency()
        pricer = Pricer(prices, period.currency)
        adjustments, settled = lines.adjustments(pricer, closed[0], closed[-1]) if closed else ([], set())
        own: Spool[Line] = Spool()
        earned: Counter[int] = Counter()
        for rows in batched(lines.live_between(period, period), keyset.BATCH):
            for line in (pricer.line(row) for row in rows if row.id not in settled):
                own.append(line)
                earned[line.source_id] += line.amount
            step(len(own))
        payments = _payments(period, earned, adjustments, _debts(closed, pricer))
        period.records, period.adjustments = len(own), len(adjustments)
        period.to_pay = sum(each.to_pay for each in payments)
        _check_size(period, payments)
        loss = losses.of(period, adjustments)
        doubts = _doubts(period, closed[0] if closed else period, payments, loss, now)
        return Draft(period, own, adjustments, payments, pricer.unpriced, doubts, revision.current())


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
    )


def _currency() -> tuple[str, int]:
    chosen, settled = currency.current(), currency.settled()
    if settled and chosen.code not in ("", settled.code):
        text = _(
            "The closed periods are in %(settled)s, and the site's currency is now %(chosen)s. Set it back."
        )
        raise Invalid({"": text % {"settled": settled.code, "chosen": chosen.code}})
    if not (found := settled or chosen).code:
        raise Invalid(
            {"": _("Choose the site's currency first, in the console or with COUNTERFOIL_CURRENCY.")}
        )
    return found.code, found.decimals


def _debts(closed: list[Period], pricer: Pricer) -> Counter[int]:
    """By source, what the last period left below zero."""
    debts: Counter[int] = Counter()
    if closed:
        ended = closed[-1].payments.annotate(end=F("earned") + F("adjustments") + F("brought_forward"))
        for source_id, amount in ended.filter(end__lt=0).values_list("source", "end"):
            debts[pricer.payee(source_id)] += amount
    return debts


def _payments(
    period: Period, earned: Counter[int], adjustments: list[Line], debts: Counter[int]
) -> list[Payment]:
    adjusted: Counter[int] = Counter()
    for line in adjustments:
        adjusted[line.source_id] += line.amount
    sources = Source.objects.only("code", "name", "account", "area").in_bulk({*earned, *adjusted, *debts})
    # People are never deleted, and a restore carries them over, so the first one stands for the site.
    site = User.objects.order_by("id").values_list("uuid", flat=True).first()
    return [
        Payment(
            id=uuid.uuid5(
                site or uuid.NAMESPACE_URL, f"payment {period.since} {period.through} {source.code}"
            ),
            source=source,
            name=source.name,
            account=source.account,
            earned=earned[source.id],
            adjustments=adjusted[source.id],
            brought_forward=debts[source.id],
            to_pay=max(0, earned[source.id] + adjusted[source.id] + debts[source.id]),
        )
        for source in sorted(sources.values(), key=lambda source: source.code)
    ]


def _check_size(period: Period, payments: list[Payment]) -> None:
    sums = (abs(each.earned) + abs(each.adjustments) + abs(each.brought_forward) for each in payments)
    if max([period.to_pay, *sums]) >= money.LIMIT:
        raise Invalid({"": _("The amounts are too large to store. Check the rates and the quantities.")})


def _doubts(period: Period, first: Period, payments: list[Payment], loss: str, now: datetime) -> Doubts:
    days = {"collected_at__gte": first.starts_at, "collected_at__lt": period.ends_at}
    disputes = Dispute.objects.open().bearing_on(**days)
    return Doubts(
        list(disputes.only("kind").order_by("opened_at")),
        contact.in_doubt(now=now, until=min(period.ends_at, now)),
        [each for each in payments if each.to_pay and not each.account],
        loss,
    )
