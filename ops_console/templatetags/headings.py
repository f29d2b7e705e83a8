from django import template
from django.utils.translation import gettext as _

from records.models import Type
from records.phones.rounds import _is_money

register = template.Library()


@register.simple_tag
def quantity_heading() -> str:
    """For a column that may hold any type. Beside litres, an amount would be taken for their price."""
    return _("Amount") if all(map(_is_money, Type.objects.all())) else _("Quantity")
