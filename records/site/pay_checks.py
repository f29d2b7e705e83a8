"""Each record is paid for once. This prices every record again, so it would show a change that was missed."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Sum

from records.models import Period, Source
from records.pay import lines
from records.pay.lines import Pricer
from records.pay.prices import Prices

Sums = Counter[tuple[int, str]]  # By source: its money, and its quantity of each type.


def problems() -> Iterator[str]:
    closed = list(Period.objects.all())
    if not closed or lines.being_written():
        return
    pricer = Pricer(Prices(closed), closed[-1].currency)
    gaps: Sums = Counter()

    def add(sign: int, source_id: int, type_id: int, quantity: int, amount: int) -> None:
        gaps[pricer.payee(source_id), f"type {type_id}"] += sign * quantity
        gaps[pricer.payee(source_id), "money"] += sign * amount

    for before, period in zip([None, *closed], closed, strict=False):
        yield from _period(period, before, pricer)
        for row in period.lines.values_list("source", "type").annotate(Sum("quantity"), Sum("amount")):
            add(1, *row)
    for line in lines.pending():
        add(1, line.source_id, line.type_id, line.quantity, line.amount)
    for rows in lines.to_price(lines.live_between(closed[0], closed[-1])):
        for line in map(pricer.line, rows):
            add(-1, line.source_id, line.type_id, line.quantity, line.amount)
    for source in Source.objects.in_bulk({id for (id, _), gap in gaps.items() if gap}).values():
        yield f"The periods of source {source.code} do not add up to what its records are worth."


def _period(period: Period, before: Period | None, pricer: Pricer) -> Iterator[str]:
    name = f"The period through {period.through}"
    if before and before.ends_at != period.starts_at:
        yield f"{name} does not follow the one before."
    payments = list(period.payments.all())
    for column, its in (
        ("earned", period.lines.filter(cause="")),
        ("adjustments", period.lines.exclude(cause="")),
    ):
        listed = Counter({each.source_id: getattr(each, column) for each in payments})
        if listed != Counter(dict(its.values_list("source").annotate(Sum("amount")))):
            yield f"{name} lists amounts that are not the sums of its lines."
    debts: Counter[int] = Counter()
    for each in before.payments.all() if before else ():
        debts[pricer.payee(each.source_id)] += each.carried_forward
    for each in payments:
        debts[pricer.payee(each.source_id)] -= each.brought_forward
    if any(debts.values()):
        yield f"{name} does not bring forward what the one before left."
    due = [max(0, each.earned + each.adjustments + each.brought_forward) for each in payments]
    if due != [each.to_pay for each in payments] or sum(due) != period.to_pay:
        yield f"{name} lists payments that do not add up."
