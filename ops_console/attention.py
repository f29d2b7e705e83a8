"""What needs a person, and since when."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Exists, Min, OuterRef, Subquery
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from records import times
from records.models import Dispute, Handover, Record
from records.models.records import UNSIGNED


@dataclass(frozen=True)
class Item:
    text: str
    count: int | None
    since: datetime | None
    address: str


def items(now: datetime) -> list[Item]:
    return [*_disputes(), *_handovers(now)]


def _disputes() -> Iterator[Item]:
    kinds = Dispute.objects.open().values_list("kind").annotate(n=Count("*"), since=Min("opened_at"))
    for kind, count, since in kinds.order_by("since"):
        yield Item(str(Dispute.Kind(kind).label), count, since, reverse("ops-disputes", query={"kind": kind}))


def _handovers(now: datetime) -> Iterator[Item]:
    """Only collectors who have handed over before: a site may not use handovers at all."""
    due = Record.objects.live().filter(UNSIGNED, collector=OuterRef("pk"), handover=Record.Handover.DUE)
    late = (
        User.objects.filter(Exists(Handover.objects.filter(collector=OuterRef("pk"))))
        .annotate(since=Subquery(due.order_by("collected_at").values("collected_at")[:1]))
        .filter(since__lt=times.start_of(timezone.localdate(now)))
    )
    if oldest := list(late.values_list("since", flat=True)):
        yield Item(
            _("Collectors with earlier days to hand over"), len(oldest), min(oldest), reverse("ops-handovers")
        )
