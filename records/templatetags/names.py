"""Names beside their codes."""

from django import template
from django.utils.html import format_html

from accounts.models import User
from records.models import Source

register = template.Library()


@register.filter
def labelled(who: User | Source) -> str:
    """Its label, in markup that keeps a right-to-left name from reordering what stands beside it."""
    code = who.code if isinstance(who, Source) else who.username
    if isinstance(who, User) and who.label == code:
        return format_html("<bdi>{}</bdi>", code)
    return format_html('<bdi>{}</bdi> <span class="whole">(<bdi>{}</bdi>)</span>', who.name, code)
