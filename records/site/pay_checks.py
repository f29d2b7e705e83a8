"""Each record is paid for once. This prices every record again, so it would show a change that was missed.

Records, periods and pending adjustments each give `Gaps`, which must add up to nothing.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import QuerySet, Sum

from records.models import Period, PeriodLine, Record, Source
from records.pay import lines
from records.pay.lines import Pricer

Gaps = Counter[tuple[int, int]]  # By source and type, a quantity. Under the type MONEY, an amount.
MONEY = 0
_PAYMENT = ("source_id", "earned", "adjustments", "brought_forward", "to_pay")


def _gaps(pricer: Pricer, found: Iterable[Any], sign: int = 1) -> Gaps:
    gaps: Gaps = Counter()
    for line in found:
        payee = pricer.payee(line.source_id)
        gaps[payee, line.type_id] = gaps.get((payee, line.type_id), 0) + sign * line.quantity
        gaps[payee, MONEY] = gaps.get((payee, MONEY), 0) + sign * line.amount
    return gaps


def _summed(frozen: QuerySet[PeriodLine]) -> list[Any]:
    headings = ("source_id", "type_id", "cause")
    sums = frozen.values(*headings).annotate(quantity=Sum("quantity"), amount=Sum("amount"))
    return list(sums.values_list(*headings, "quantity", "amount", named=True))


def of_records(rows: Iterable[Any]) -> Gaps:
    if not (pricer := lines.closed_pricer()):
        return Counter()
    void, closed = Record.Status.VOID.value, pricer.prices.cover
    counted = (row for row in rows if row.status != void and closed(row.collected_at))
    return _gaps(pricer, map(pricer.line, counted), -1)


def of_pending() -> Gaps:
    pricer = lines.closed_pricer()
    return _gaps(pricer, lines.pending()) if pricer else Counter()


def of_period(period: Period) -> tuple[list[str], Gaps]:
    """With what is wrong within it."""
    pricer, summed = lines.closed_pricer(), _summed(period.lines.all())
    assert pricer
    return list(_period(period, summed, pricer)), _gaps(pricer, summed)


def problems() -> Iterator[str]:
    """All of it at once. That reads the records again, so `verify` asks only if its parts disagree."""
    if lines.being_written() or not (pricer := lines.closed_pricer()):
        return
    closed, gaps = pricer.prices.periods, of_pending()
    for period in closed:
        wrong, counted = of_period(period)
        yield from wrong
        gaps.update(counted)
    for rows in lines.to_price(lines.live_between(closed[0], closed[-1])):
        gaps.update(_gaps(pricer, map(pricer.line, rows), -1))
    for source in Source.objects.in_bulk({id for (id, _), gap in gaps.items() if gap}).values():
        yield f"The periods of source {source.code} do not add up to what its records are worth."


def _period(period: Period, summed: list[Any], pricer: Pricer) -> Iterator[str]:
    name = f"The period through {period.through}"
    before = Period.objects.filter(since__lt=period.since).last()
    if before and before.ends_at != period.starts_at:
        yield f"{name} does not follow the one before."
    payments = list(period.payments.values_list(*_PAYMENT, named=True))
    earned = Counter({each.source_id: each.earned for each in payments})
    adjusted = Counter({each.source_id: each.adjustments for each in payments})
    for line in summed:
        (adjusted if line.cause else earned)[line.source_id] -= line.amount
    if any(earned.values()) or any(adjusted.values()):
        yield f"{name} lists amounts that are not the sums of its lines."
    debts = lines.debts(before, pricer) if before else Counter()
    for each in payments:
        debts[pricer.payee(each.source_id)] -= each.brought_forward
    if any(debts.values()):
        yield f"{name} does not bring forward what the one before left."
    due = [max(0, each.earned + each.adjustments + each.brought_forward) for each in payments]
    if due != [each.to_pay for each in payments] or sum(due) != period.to_pay:
        yield f"{name} lists payments that do not add up."
