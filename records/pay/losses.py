"""A restore can lose a closing whose list was already paid."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from records.guard.answers import Invalid
from records.models import LostPeriod, Period, Record, Restoration, Source
from records.pay import currency
from records.pay.dues import Due
from records.values import times

NAMED = 10  # Sources, in a warning.


class Difference(NamedTuple):
    """What a source was to be paid by the list that was lost, and what it is now."""

    code: str
    then: int
    now: int


def lost() -> QuerySet[LostPeriod]:
    # One that a later restore brought back is lost no more.
    return LostPeriod.objects.exclude(id__in=Period.objects.values("id"))


def _overlapping(period: Period) -> QuerySet[LostPeriod]:
    return lost().filter(since__lte=period.through, through__gte=period.since)


def _same_days(period: Period) -> QuerySet[LostPeriod]:
    return lost().filter(since=period.since, through=period.through)


def _days(gone: LostPeriod) -> dict[str, str]:
    return {
        "since": times.day(gone.since),
        "through": times.day(gone.through),
        "when": times.moment(gone.closed_at),
    }


def of(period: Period, adjustments: Iterable[Any] | None = None) -> str:
    """Why some of its list may have been paid already, if so. One that is open brings its `adjustments`."""
    its = period.lines.exclude(cause="") if adjustments is None else adjustments
    return " ".join(filter(None, [_closed_before(period), _adjusted_again(period, its)]))


def _closed_before(period: Period) -> str:
    if gone := _same_days(period).first():
        return _(
            "%(since)s to %(through)s was closed on %(when)s, and a restore lost that. Its list may have "
            "been paid. The payment ids stay the same: pay none of them twice."
        ) % _days(gone)
    if gone := _overlapping(period).first():
        return _(
            "%(since)s to %(through)s was closed on %(when)s, and a restore lost that. Its list may have "
            "been paid. Other days give other payment ids, so a bank would pay them again."
        ) % _days(gone)
    # From the end of its first day on, a shorter period could have been closed.
    unsure = Restoration.objects.filter(
        carryover__whole=False, lost_until__gt=period.starts_at + timedelta(days=1)
    )
    if period.closed_at:
        unsure = unsure.filter(lost_until__lt=period.closed_at)
    if not unsure.exists():
        return ""
    return _(
        "A restore may have lost a closing of some of these days. If a list was paid for them, close "
        "exactly its days, and the payment ids will be the same."
    )


def _adjusted_again(period: Period, adjustments: Iterable[Any]) -> str:
    """A lost record that is sent again after its period was closed again looks like any late one."""
    gone = lost().filter(since=OuterRef("since"), through=OuterRef("through"))
    codes: set[str] = set()
    for again in Period.objects.filter(Exists(gone), through__lt=period.since):
        short = [each.code for each in differences(again) if each.then > each.now]
        sources = Source.objects.select_related("merged_into").in_bulk(short, field_name="code").values()
        payees = {(payee := each.merged_into or each).id: payee.code for each in sources}
        more = {
            line.record_id: payees[line.source_id]
            for line in adjustments
            if line.amount > 0 and line.source_id in payees
        }
        dated = Record.objects.filter(collected_at__lt=again.ends_at).only("id")
        codes.update(more[id] for id in dated.in_bulk(more))
    if not codes:
        return ""
    named = ", ".join(sorted(codes)[:NAMED])
    return _(
        "A list that a restore lost may have paid already for what is adjusted here. If it did, take that "
        "back with a deduction. Sources (%(count)s): %(codes)s."
    ) % {"count": len(codes), "codes": f"{named}…" if len(codes) > NAMED else named}


def check_days(period: Period) -> None:
    """Other days would give other payment ids, and a bank would take those for new."""
    # One that begins on a day which is closed now can never be closed again.
    gone = _overlapping(period).filter(since__gte=period.since).first()
    if gone and not _same_days(period).exists():
        text = _("%(since)s to %(through)s was closed before a restore. Close those same days again first.")
        raise Invalid({"through": text % _days(gone)})


def not_closed_again() -> QuerySet[LostPeriod]:
    again = Period.objects.filter(through__gte=OuterRef("through"))
    return LostPeriod.objects.exclude(Exists(again))


def differences(period: Period, dues: Iterable[Due] | None = None) -> list[Difference]:
    """One that is open brings its `dues`.

    Of several lost lists, the first that had a payment id counts: a bank ignores the rest.
    """
    if not (lists := list(_same_days(period))):
        return []
    then = {code: amount for gone in reversed(lists) for code, amount in gone.to_pay.items()}
    if dues is None:
        now = dict(period.payments.values_list("source__code", "to_pay"))
    else:
        now = {each.code: each.to_pay for each in dues}
    both = (Difference(code, then.get(code, 0), now.get(code, 0)) for code in sorted(then | now))
    return [each for each in both if each.then != each.now]


def warnings(period: Period) -> Iterator[str]:
    """For a command to say of a closed period."""
    if loss := of(period):
        yield loss
        shown = currency.of_lost_list(period).shown
        for code, then, now in differences(period):
            yield f"Source {code} had {shown(then)} on the lost list, and has {shown(now)} on this one."
