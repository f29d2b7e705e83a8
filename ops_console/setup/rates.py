"""A type's rates."""

from datetime import timedelta
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts.access import Request
from ops_console.pay import open_period
from ops_console.setup import pages
from records.catalog import setup
from records.guard.answers import Answer, Invalid
from records.models import Period, Type
from records.pay import currency, rates
from records.values import kinds
from records.web import actions
from records.web.actions import Attempted


@pages.view
def of_type(request: Request, id: int) -> HttpResponse:
    type = get_object_or_404(Type, id=id)
    typed: dict[str, Any] = request.POST.dict()
    # A choice is whole in the list. A number's threshold is typed beside it.
    band, least = actions.text(request, "band"), actions.text(request, "least")
    typed["when"] = band + least if band.endswith(">=") else band

    def act() -> Answer:
        if remove := actions.text(request, "remove"):
            arrival = setup.pressed(actions.arrival(request), f"remove {remove}")
            return rates.submit_removal(arrival, type, actions.number(remove), typed)
        if least and not band.endswith(">="):
            return Invalid({"least": _("Choose the number that this is the least of, or leave it empty.")})
        return rates.submit(actions.arrival(request), type, typed)

    def show(attempted: Attempted) -> HttpResponse:
        last, sets = Period.objects.last(), rates.sets(type)
        opens = last and last.through + timedelta(days=1)
        # Bands are added one after another, so the last date is kept while it is open.
        latest = sets[0][0].since if sets else None
        usual = latest if latest and not (opens and latest < opens) else open_period.usual_first_day(last)
        errors = attempted.errors
        if band.endswith(">="):  # What is wrong is then the number beside the list.
            errors = {"least" if name == "when" else name: error for name, error in errors.items()}
        context = {
            "type": type,
            "errors": errors,
            "sets": sets,
            "opens": opens,
            "usual": usual,
            "bands": _bands(type),
            "has_number": any(isinstance(field.kind, kinds.Number) for field in type.fields),
            "version": rates.version(type),
            "currency": currency.current(),
        }
        return pages.render_plain(request, attempted, "setup/rates.html", context)

    return actions.handle(request, act, show, done=_("Saved."))


def _bands(type: Type) -> list[tuple[str, str]]:
    found = []
    for field in type.fields:
        if isinstance(field.kind, kinds.Number):
            found.append((f"{field.code}>=", _("%(field)s is at least…") % {"field": field.label}))
        elif isinstance(field.kind, kinds.Choice):
            found += (
                (f"{field.code}={choice}", f"{field.label} = {choice}") for choice in field.kind.choices
            )
    return found
