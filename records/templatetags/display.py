"""How values are shown. These filters are built in, so no template loads them."""

from datetime import datetime

from django import template
from django.utils import formats, timezone

from records import quantities
from records.content import storable
from records.models import Type

register = template.Library()
register.filter("storable", storable)
register.filter("number", quantities.shown)


@register.filter
def of(quantity: int, type: Type) -> str:
    """12.5 L"""
    return f"{quantities.shown(quantity)}\u00a0{type.unit}"


@register.filter
def moment(when: datetime | None, seconds: bool = False) -> str:
    if not when:
        return ""
    return formats.date_format(timezone.localtime(when), "j M Y, H:i:s" if seconds else "j M Y, H:i")


@register.filter
def browser(device: str) -> str:
    """The part of a User-Agent that tells one device from another."""
    platform = device.partition("(")[2].partition(")")[0]
    return platform or device
