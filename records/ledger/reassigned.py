"""A rescue file that went to the wrong person and then to the right one leaves each entry under both."""

from django.utils.translation import gettext as _

from accounts.models import User
from records.guard.answers import Invalid
from records.models import Channel, Record, Token
from records.values import keys


class CountsForAnother(Invalid):
    """The same entry is a live record of someone else's."""


def require_only(collector: User, key: str) -> None:
    """Call it in the transaction that makes this entry count."""
    rescued = Token.objects.filter(key=key, channel=Channel.RESCUE)
    holders = set(rescued.values_list("user", flat=True))
    if not holders > {collector.id}:
        return
    list(rescued.select_for_update(no_key=True).order_by("id"))  # So that two operators take turns.
    theirs = [keys.record_id(other, key) for other in User.objects.filter(id__in=holders - {collector.id})]
    if record := Record.objects.live().filter(id__in=theirs).first():
        text = _("This entry counts already as a record of %(name)s. Void that first.")
        raise CountsForAnother({"": text % {"name": record.collector.label}})
