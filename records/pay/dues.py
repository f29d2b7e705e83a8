"""What the open period comes to for each source."""

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from django.db.models import Sum

from accounts.models import User
from records.db import keyset
from records.models import Payment, Period, Source
from records.values.batches import batched


class Due(NamedTuple):
    """A Payment to be. There may be 20,000, so it is no model."""

    code: str
    source_id: int
    name: str
    account: str
    earned: int
    adjustments: int
    brought_forward: int

    @property
    def to_pay(self) -> int:
        return max(0, self.earned + self.adjustments + self.brought_forward)


class Balances(NamedTuple):
    """What stands between a period's own records and its total to pay."""

    adjustments: int
    brought_forward: int
    carried_forward: int


def balances(dues: Sequence[Due]) -> Balances:
    adjusted, brought = sum(due.adjustments for due in dues), sum(due.brought_forward for due in dues)
    return Balances(adjusted, brought, adjusted + brought + sum(due.earned - due.to_pay for due in dues))


def frozen_balances(period: Period) -> Balances:
    sums = {f"all_{name}": Sum(name, default=0) for name in ("earned", "adjustments", "brought_forward")}
    earned, adjusted, brought = period.payments.aggregate(**sums).values()
    return Balances(adjusted, brought, earned + adjusted + brought - period.to_pay)


def of(
    sources: Iterable[int], earned: Counter[int], adjusted: Counter[int], debts: Counter[int]
) -> list[Due]:
    """By code. Sorted here, since the databases order text differently."""
    found = []
    for ids in batched(sources, keyset.BATCH):
        named = Source.objects.filter(id__in=ids).values_list("code", "id", "name", "account")
        for code, id, name, account in named:
            found.append(Due(code, id, name, account, earned[id], adjusted[id], debts[id]))
    return sorted(found)


def payments(period: Period, dues: Iterable[Due]) -> Iterator[Payment]:
    """Unsaved."""
    # People are never deleted, and a restore carries them over, so the first one stands for the site.
    site = User.objects.order_by("id").values_list("uuid", flat=True).first() or uuid.NAMESPACE_URL
    for due in dues:
        yield Payment(
            id=uuid.uuid5(site, f"payment {period.since} {period.through} {due.code}"),
            source=Source(id=due.source_id, code=due.code, name=due.name),
            name=due.name,
            account=due.account,
            earned=due.earned,
            adjustments=due.adjustments,
            brought_forward=due.brought_forward,
            to_pay=due.to_pay,
        )
