"""What the phone's scripts say and need to know, as a script for each language."""

import json

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from records.values import quantities
from records.values.fields import FIELDS


def address(language: str) -> str:
    return f"/phone/words/{settings.RELEASE}/{language}.js"


@login_not_required
@require_safe
def script(request: HttpRequest, release: str, language: str) -> HttpResponse:
    if request.path != address(language) or language not in dict(settings.LANGUAGES):
        raise Http404
    with translation.override(language):
        site = {
            "locale": settings.SITE_LOCALE.replace("_", "-"),
            "mark": quantities.decimal_mark(),
            "zone": settings.TIME_ZONE,
            "release": release,
            "fields": [{"name": f.name, "kind": f.kind.name, "longest": f.kind.longest} for f in FIELDS],
            "words": words(),
        }
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Language": language}
    return HttpResponse(f"self.counterfoil = {json.dumps(site)};", "text/javascript", headers=headers)


def words() -> dict[str, str]:
    return {
        # An entry's states.
        "saved": _("Saved on this device"),
        "waiting": _("Waiting to sync"),
        "unconfirmed": _("Sent, not confirmed"),
        "signin": _("Sign in to send"),
        "accepted": _("Accepted by the server"),
        "held": _("Received, under review"),
        "corrected": _("Corrected by the office"),
        "void": _("Void: does not count"),
        "discarded": _("Discarded"),
        "recovered": _("Recovered: the server had lost it, so it was sent again."),
        "late": _("Nothing new was recorded: this form was already sent. If it was another, type it again."),
        # Why one is stuck.
        "why-no-answer": _("The server cannot be reached. Find a signal."),
        "why-portal": _("The network showed its own page. Check your data bundle or Wi-Fi sign-in."),
        "why-server": _("The server had a problem."),
        "why-too-many": _("Too many of your entries are under review. Ask the office."),
        "why-storage": _("This phone is full. Free some space."),
        "why-signin": _("If you cannot sign in, save a rescue file for the office."),
        "safe": _("It is safe on this phone. Do not type it again."),
        "next-try": _("Next try at %(time)s."),
        # The line on every page.
        "pending": _("Not yet confirmed: %(count)s"),
        "all-confirmed": _("Nothing is waiting on this phone"),
        "send-now": _("Send now"),
        "sign-in": _("Sign in"),
        "signed-out": _("You are signed out."),
        "offline-ready": _("Opens with no signal"),
        "offline-preparing": _("Not ready to open with no signal yet"),
        "offline-unavailable": _("Will not reopen with no signal. Keep this page open."),
        "rescue": _("Save a rescue file"),
        "plus-pending": _("and %(amount)s not yet confirmed"),
        # Saving.
        "not-saved": _("Not saved"),
        "storage": _("This phone could not store it. Free some space and save again."),
        "send-directly": _("Send it straight to the server"),
        "other-user": _("Sign in again as the person who opened this form."),
        "plausible": _("Is %(amount)s right?"),
        "yes": _("Yes, save it"),
        "no": _("No, change it"),
        "used": _("This form was already saved once. Is this the same collection?"),
        "same": _("The same collection"),
        "another": _("Another collection"),
        "cancel": _("Cancel"),
        "choose": _("Choose…"),
        "no-match": _("No source matches."),
        # Signing out.
        "unsent": _(
            "Not yet confirmed: %(count)s. They stay on this phone and are sent when you sign in again."
        ),
        "sign-out": _("Sign out"),
        "need-signal": _("You will need a signal to sign in again."),
        "stay": _("Stay signed in"),
        # What is wrong with a field, as the server says it.
        "type": _("Choose what was collected."),
        "source-empty": _("Type the source's code."),
        "source-unnamed": _("Type the source's name."),
        "source-unknown": _("No source has this code. Check it, with any zeros at the start."),
        "two-ways": _("%(typed)s can be read two ways. Type %(large)s or %(small)s, whichever you mean."),
        "digits": _("Type the quantity in digits, as 0 or more."),
        "large": _("That is too large. The most is 12 digits."),
        "whole": _("Type a whole number."),
        "decimals": _("Too many decimals. The most is %(decimals)s."),
        "time": _("Type the date and time like 2025-03-30 14:05."),
        "future": _("That time is in the future. Check the date."),
        "long": _("Shorten this to %(longest)s characters."),
        "unstorable": _("This holds a character that cannot be stored. Type it again."),
    }
