"""A quantity outside its type's range is asked about, and never refused."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from records.guard.answers import Implausible
from records.models import Type
from records.values import quantities


def ask(amounts: Iterable[tuple[Type, int]], sure: str | None) -> None:
    """`sure` is what the person has confirmed. It is None from a channel that cannot ask."""
    odd = [(type, quantity) for type, quantity in amounts if not type.is_plausible(quantity)]
    confirmation = ",".join(f"{quantity} {type.code}" for type, quantity in odd)
    if odd and sure not in (None, confirmation):
        shown = "; ".join(f"{quantities.shown(quantity)} {type.unit}" for type, quantity in odd)
        raise Implausible(_("Is %(amount)s right?") % {"amount": shown}, confirmation)
