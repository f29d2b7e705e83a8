"""Amounts of money, and rates."""

from django import template

from records.models import Rate
from records.values import kinds
from records.values.money import Currency

register = template.Library()


@register.filter
def money(amount: int, currency: Currency) -> str:
    """1,029.98 KES"""
    return currency.shown(amount)


@register.filter
def figure(amount: int, currency: Currency) -> str:
    """1,029.98"""
    return currency.number(amount)


@register.filter
def band(rate: Rate) -> str:
    """Fat % ≥ 4"""
    field = next(field for field in rate.type.fields if field.code == rate.field)
    sign = "≥" if isinstance(field.kind, kinds.Number) else "="
    return f"{field.label} {sign} {field.kind.show(field.kind.load(rate.value), '')}"


@register.filter
def rate(amount: int, currency: Currency) -> str:
    return currency.rate(amount)
