from django import template

from accounts.models import User
from records.models import Dispute
from records.web import comparisons

register = template.Library()


@register.filter
def other_changes(request: Dispute, viewer: User) -> list[comparisons.Line]:
    """What a request asks for, if it leaves the quantity as it is."""
    if not request.record or request.quantity != request.record.quantity:
        return []
    return [line for line in comparisons.versions(request, viewer) if line.differs]
