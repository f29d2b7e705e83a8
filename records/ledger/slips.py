"""One paper slip counts once. The constraint, not a look beforehand, says who has its number."""

import functools
import operator
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import Q, Value
from django.db.models.functions import Upper
from django.utils.translation import gettext as _

from records.guard.answers import Invalid
from records.models import Record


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
    found = numbered.filter(functools.reduce(operator.or_, slips, Q(pk__in=[])))
    return {wanted[name(holder)].id: holder for holder in found}


def holder(record: Record) -> Record | None:
    return holders([record]).get(record.id)


@contextmanager
def claimed_by(record: Record) -> Iterator[None]:
    """Around an action's write of this record: Invalid if its slip number is taken."""
    try:
        with transaction.atomic(savepoint=bool(record.reference)):
            yield
    except IntegrityError:
        if record.reference and (other := holder(record)):
            text = _("This slip number is on the record %(receipt)s. Change it or leave it empty.")
            raise Invalid({"reference": text % {"receipt": other.receipt}}) from None
        raise
