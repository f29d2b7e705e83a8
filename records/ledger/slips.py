"""One paper slip counts once. The constraint, not a look beforehand, says who has its number."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import IntegrityError, transaction
from django.db.models import Value
from django.db.models.functions import Upper
from django.utils.translation import gettext as _

from records.guard.answers import Invalid
from records.models import Record


def holder(record: Record) -> Record | None:
    """The other live record that has this one's slip number."""
    return (
        Record.objects.live()
        .in_full()
        .exclude(reference="")
        .exclude(id=record.id)
        .alias(slip=Upper("reference"))
        .filter(collector=record.collector, type=record.type, slip=Upper(Value(record.reference)))
        .first()
    )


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
