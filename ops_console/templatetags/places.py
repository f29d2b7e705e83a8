from typing import Any

import babel.numbers
from django import template
from django.urls import reverse
from django.utils.translation import gettext as _

from ops_console import maps
from ops_console.maps import Mark, Visit
from records.models import Dispute, Record
from records.values import earth, locales
from records.values.places import Place

register = template.Library()


@register.filter
def metric(metres: float) -> str:
    """12 m, 1.3 km, 250 km"""
    if round(metres) < 1000:
        number, unit = round(metres, 0), "m"
    else:
        number, unit = round(metres / 1000, 1 if metres < 100_000 else 0), "km"
    return f"{babel.numbers.format_decimal(number, locale=locales.current())}\u00a0{unit}"


@register.filter
def degrees(place: Place) -> str:
    """To about a metre. With dots in any locale, so that it can be pasted into another map."""
    return f"{place.latitude:.5f}, {earth.wrapped(place.longitude):.5f}"


@register.filter
def leads_to(mark: Mark, zoom: str) -> str:
    """Its one record, or the list of those that it stands for."""
    cell = mark.cell
    return reverse("ops-record", args=[cell.record]) if cell.record else zoom + cell.box.text()


@register.inclusion_tag("ops/_places.html")
def place_of_record(record: Record) -> dict[str, Any]:
    visits = [Visit("", record.place, record.source)]
    return _shown(visits) if record.place else {}


@register.inclusion_tag("ops/_places.html")
def places_of_dispute(dispute: Dispute) -> dict[str, Any]:
    records = [record for record in (dispute.twin, dispute.record) if record]
    visits = [Visit(record.receipt, record.place, record.source) for record in records]
    if dispute.is_entry:
        visits.append(Visit(_("Held entry"), dispute.place, dispute.source))
    return _shown(visits) if any(visit.place for visit in visits) else {}


def _shown(visits: list[Visit]) -> dict[str, Any]:
    places = [visit.place for visit in visits if visit.place]
    apart = earth.distance(*places) if len(places) == 2 else None
    return {"visits": visits, "map": maps.close_up(visits), "apart": apart}
