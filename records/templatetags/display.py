"""How values are shown. These filters are built in, so no template loads them."""

from datetime import UTC, date, datetime, timedelta

from django import template
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from accounts import viewers
from records.models import Phone, Record, Type
from records.values import fields, keys, quantities, times
from records.values.text import storable

register = template.Library()
register.filter("storable", storable)
register.filter("day", times.day)
register.filter("moment", times.moment)
register.filter("editable_time", times.editable)
register.filter("number", quantities.shown)
register.filter("open_to_viewers", viewers.may_open)


@register.filter
def of(quantity: int, type: Type) -> str:
    """12.5 L"""
    return quantities.with_unit(quantity, type.unit)


@register.filter
def details(record: Record) -> list[tuple[str, str]]:
    """The label and the text of each field that has no place of its own on a page."""
    shown = fields.show(fields.of(record), record.type.unit, record.type.fields)
    own = [field for field in record.type.fields if field.name in shown or not field.retired]
    return [(field.label, shown.get(field.name, "")) for field in (*own, *fields.DETAILS)]


@register.filter
def from_iso(day: str) -> date:
    """A day as an event keeps it."""
    return date.fromisoformat(day)


@register.filter
def age(since: datetime) -> str:
    just_now = timezone.now() - since < timedelta(minutes=1)
    return _("less than a minute") if just_now else timesince(since, depth=1)


@register.filter
def browser(device: str) -> str:
    """The part of a User-Agent that tells one device from another."""
    platform = device.partition("(")[2].partition(")")[0]
    return platform or device


@register.filter
def gaps(phone: Phone) -> str:
    """Names the first five runs of entries that never arrived."""
    runs = [str(first) if first == last else f"{first}–{last}" for first, last in phone.gaps]
    shown = runs if len(runs) <= 5 else [*runs[:5], "…"]
    return _("entry no. %(numbers)s never arrived") % {"numbers": ", ".join(shown)}


@register.filter
def change_of(quantity: int, type: Type) -> str:
    """+12.5 L"""
    return f"+{of(quantity, type)}" if quantity > 0 else of(quantity, type)


@register.filter
def owing(balance: int, type: Type) -> str:
    """A minus sign alone would not say who owes whom."""
    return of(balance, type) if balance >= 0 else _("%(amount)s in credit") % {"amount": of(-balance, type)}


@register.simple_tag(takes_context=True)
def guard(context: template.RequestContext, key: str = "") -> str:
    """What a form needs for its write to happen once, and under its owner's sign-in."""
    if _is_for_viewer(context):
        return ""
    fields = {
        "csrfmiddlewaretoken": context["csrf_token"],
        "token": key or keys.new(),
        "owner": context["me"].uuid,
    }
    return format_html_join(
        "", '<input type="hidden" name="{}" value="{}" autocomplete="off">', fields.items()
    )


@register.simple_tag(takes_context=True)
def posts_to(context: template.RequestContext, address: str = "") -> str:
    """A form's attributes. Through htmx a failure leaves the page, and so the input, as it was.

    For a viewer the whole form is hidden, so keep what they should see outside it.
    """
    if _is_for_viewer(context):
        return "hidden"
    swap = 'hx-target="main" hx-select="main" hx-swap="outerHTML show:window:top"'
    return format_html(
        'method="post" action="{0}" hx-post="{0}" ' + swap, address or context.request.get_full_path()
    )


def _is_for_viewer(context: template.RequestContext) -> bool:
    me = context.get("me")
    return bool(me and me.is_viewer)


@register.simple_tag
def patiently() -> str:
    """For a form whose answer reads a long file or sheet, which htmx's usual time limit would stop."""
    return format_html('hx-request="{}"', '{"timeout": 300000}')


@register.filter
def clock_error(seconds: int) -> str:
    if abs(seconds) < 120:  # A slow network accounts for less.
        return ""
    then = datetime(2000, 1, 1, tzinfo=UTC)
    span = {"span": timesince(then, then + timedelta(seconds=min(abs(seconds), 10**11)), depth=1)}
    return (_("%(span)s fast") if seconds > 0 else _("%(span)s slow")) % span
