"""One paper slip counts once. The constraint, not a look beforehand, says who has its number."""

import functools
import operator
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import Q, Value
from django.db.models.functions import Upper
from django.utils import timezone
from django.utils.translation import gettext as _

from records.guard.answers import Invalid
from records.models import Record
from records.values.batches import batched
from records.values.fields import NAMES, Values

ASKED_AT_ONCE = 200  # SQLite refuses a condition with 1,000 alternatives.


class Taken(Invalid):
    """As told on a page where the slip number can be changed."""

    def __init__(self, record: Record, holder: Record) -> None:
        text = _("This slip number is on the record %(receipt)s. Change it or leave it empty.")
        super().__init__({"reference": text % {"receipt": holder.receipt}})
        self.record, self.holder = record, holder

    def with_no_field(self) -> Invalid:
        text = _("This slip number is on both %(own)s and %(other)s. Correct or void %(other)s first.")
        return Invalid({"": text % {"own": self.record.receipt, "other": self.holder.receipt}})


def is_same(record: Record, values: Values) -> bool:
    """Whether these values are the record's slip, typed again."""
    same_day = timezone.localdate(record.collected_at) == timezone.localdate(values["collected_at"])
    # Its number matched already, in any case, and a new note joins the history.
    compared = {*NAMES, "extra"} - {"collected_at", "reference", "note"}
    return same_day and all(getattr(record, name) == values[name] for name in compared)


def name(record: Record) -> tuple[int, int, str]:
    """The same for any two records that either database takes for one slip."""
    return record.collector_id, record.type_id, record.reference.upper().casefold()


def holders(records: Sequence[Record]) -> dict[UUID | None, Record]:
    """By each record's id, the other live one that has its slip number. No two may have the same `name`."""
    wanted = {name(record): record for record in records if record.reference}
    slips = (
        Q(collector=each.collector_id, type=each.type_id, slip=Upper(Value(each.reference))) & ~Q(id=each.id)
        for each in wanted.values()
    )
    numbered = Record.objects.live().in_full().exclude(reference="").alias(slip=Upper("reference"))
    return {
        wanted[name(holder)].id: holder
        for some in batched(slips, ASKED_AT_ONCE)
        for holder in numbered.filter(functools.reduce(operator.or_, some))
    }


def holder(record: Record) -> Record | None:
    return holders([record]).get(record.id)


@contextmanager
def claimed_by(record: Record) -> Iterator[None]:
    """Around an action's write of this record: Taken if its slip number is taken."""
    try:
        with transaction.atomic(savepoint=bool(record.reference)):
            yield
    except IntegrityError:
        if record.reference and (other := holder(record)):
            raise Taken(record, other) from None
        raise
