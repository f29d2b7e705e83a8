from django import template
from django.utils.translation import gettext as _

from records.models import Type

register = template.Library()


@register.simple_tag
def quantity_heading() -> str:
    """For a column that may hold any type. Beside litres, an amount would be taken for their price."""
    return _("Amount") if all(type.is_money for type in Type.objects.all()) else _("Quantity")
