"""The parts that pages are made of. Each one's markup, and how to use it, is in templates/components."""

from django import template
from django.forms import BoundField
from django.forms.utils import flatatt
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from records.ledger import standings
from records.models import Dispute, Job, Period, Rate, Record, Round

register = template.Library()


def _render(component: str, /, **values: object) -> str:
    """A component sees only what it is given."""
    return _trimmed(render_to_string(f"components/{component}.html", values))


def _trimmed(rendered: str) -> str:
    """Only for what a template has rendered, which is escaped already."""
    return mark_safe(rendered.strip())


@register.simple_tag(takes_context=True)
def page_address(context: template.RequestContext, number: int) -> str:
    """For _numbered_pager.html."""
    query = context.request.GET.copy()
    query[context.get("pager") or "page"] = str(number)
    return f"?{query.urlencode()}"


@register.simple_block_tag
def table(content: str, label: str, narrow: bool = False, stacked: bool = False) -> str:
    return _render("table", content=content, label=label, narrow=narrow, stacked=stacked)


@register.simple_block_tag
def control(content: str, name: str, label: str, hint: str = "", error: str = "") -> str:
    return _render(
        "control",
        content=content,
        id=name,
        label=label,
        hint=hint,
        hint_id=f"{name}-hint",
        error=error,
        error_id=f"{name}-error",
    )


@register.simple_tag
def named(name: str) -> str:
    """The attributes of the input inside a control."""
    return format_html('id="{0}" name="{0}" aria-describedby="{0}-error"', name)


@register.simple_tag(takes_context=True)
def searches_as_typed(context: template.RequestContext) -> str:
    """The attributes of a form that replaces #results as it is typed in, and keeps the address in step."""
    return format_html(
        'role="search" action="{0}" hx-get="{0}" hx-trigger="input delay:300ms, submit" hx-target="#results" '
        'hx-select="#results" hx-swap="outerHTML" hx-push-url="true" hx-sync="this:replace"',
        context.request.path,
    )


@register.simple_tag
def field(bound: BoundField, long_hint: bool = False) -> str:
    """The control for a Django form's field. The ids are those that Django puts in aria-describedby."""
    return _render(
        "control",
        content=bound,
        id=bound.id_for_label,
        label=bound.label,
        hint=bound.help_text,
        hint_id=f"{bound.auto_id}_helptext",
        long_hint=long_hint,
        error=" ".join(map(str, bound.errors)),
        error_id=f"{bound.auto_id}_error",
        tick=bound.widget_type == "checkbox",
    )


@register.simple_tag
def state(name: str, words: str) -> str:
    return _render("state", name=name, words=words)


@register.simple_tag
def standing(subject: Record | Dispute) -> str:
    """The state that tells a collector what became of it."""
    found = standings.of(subject).state
    return state(found.value, str(found.label))


@register.simple_block_tag
def banner(content: str, tone: str, **attributes: str | bool) -> str:
    hyphenated = {name.replace("_", "-"): value for name, value in attributes.items()}
    return _render("banner", content=_trimmed(content), tone=tone, attributes=flatatt(hyphenated))


@register.simple_block_tag
def fact(content: str, label: str) -> str:
    return _render("fact", content=_trimmed(content), label=label)


@register.simple_block_tag
def placeholder(content: str) -> str:
    return _render("placeholder", content=_trimmed(content))


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, address: str, label: str, section: str = "") -> str:
    current = context.request.path.startswith(tuple(section.split()) or address)
    return _render("tab", address=address, label=label, current=current)


@register.simple_tag
def unfinished_jobs() -> list[Job]:
    return list(Job.objects.unfinished().order_by("at"))


@register.simple_tag
def has_rounds() -> bool:
    return Round.objects.exists()


@register.simple_tag
def has_rates() -> bool:
    return Rate.objects.exists()


@register.simple_tag
def has_periods() -> bool:
    return Period.objects.exists()
