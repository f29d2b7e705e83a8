"""What holds for the whole site. The environment comes first, then an admin's choice, then the default.

The choice is in the database, so that every node agrees. Each process copies it into its settings, where
Django and the rest of the code look, so no request has to ask for it.
"""

import threading
import time
from contextlib import suppress
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.signals import request_started
from django.db import Error, close_old_connections
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.folding import fold
from records.catalog import setup, source_details, versions
from records.catalog.setup import SetupForm, Typed
from records.guard.answers import Answer
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.models import Preference
from records.pay import currency
from records.values import phone_numbers, regions, source_words
from records.values.content import fingerprint

OPTIONAL = ("site_name", "site_contact", "source_word", "country", "currency")
PAUSE = 1  # Seconds between a running process's readings.

_loaded: dict[str, str] = {}  # The choice that this process's settings hold.


def _countries() -> list[tuple[str, str]]:
    named = {code: phone_numbers.country_name(code) for code in phone_numbers.COUNTRIES}
    guess = named.get(source_details.guessed_country())
    unchosen = _("%s (by zone and locale)") % guess if guess else _("Not known")
    return [("", str(unchosen)), *sorted(named.items(), key=lambda each: fold(each[1]))]


class SiteForm(SetupForm):
    site_name = forms.CharField(
        label=_("Name"), help_text=_("On every page, receipt and statement"), max_length=60, required=False
    )
    site_contact = forms.CharField(
        label=_("How to reach the office"),
        help_text=_("A phone number or an address. Anyone can read it"),
        max_length=120,
        required=False,
    )
    source_word = forms.ChoiceField(
        label=_("You collect from a"),
        help_text=_("Pages use this word"),
        choices=[("" if word == source_words.USUAL else word, word) for word in source_words.LABELS],
        required=False,
    )
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        choices=lambda: [("", _("Choose…")), *((zone, zone) for zone in regions.zones())],
        error_messages=dict.fromkeys(["required", "invalid_choice"], _("Choose a zone from the list.")),
    )
    locale = forms.CharField(label=_("Locale"), help_text=_("Like en, en_KE, fr or sw"), max_length=64)
    country = forms.ChoiceField(
        label=_("Country"), help_text=_("For reading phone numbers"), choices=_countries, required=False
    )
    currency = forms.CharField(label=_("Currency"), help_text=_("For rates. Like KES"), required=False)

    def __init__(self, typed: Typed | None = None, **options: Any) -> None:
        super().__init__(typed, **options)
        self.keep_unsent(*OPTIONAL)
        for name, variable in settings.FIXED_PREFERENCES.items():
            self.fields[name] = forms.CharField(
                label=self.fields[name].label,
                help_text=_("Set by %(variable)s") % {"variable": variable},
                initial=settings.DEFAULT_PREFERENCES[name],
                disabled=True,
                widget=forms.TextInput({"readonly": True}),
            )

    def clean_locale(self) -> str:
        if not (locale := regions.locale(self.cleaned_data["locale"])):
            raise ValidationError(_("Type a locale like en, en_KE, fr or sw."))
        return locale

    def clean_currency(self) -> str:
        typed, settled = self.cleaned_data["currency"], currency.settled()
        if typed and not regions.currency(typed):
            raise ValidationError(_("Type a currency's code, like KES."))
        if settled and typed.upper() not in (settled.code, self.initial.get("currency")):
            raise ValidationError(_("It stays %(code)s, because periods are closed in it.") % vars(settled))
        return str(typed.upper())


def chosen() -> dict[str, str]:
    """What an admin has chosen, less what the environment overrules."""
    rows = Preference.objects.exclude(name__in=list(settings.FIXED_PREFERENCES))
    return dict(rows.values_list("name", "value"))


def is_chosen(name: str) -> bool:
    return name in settings.FIXED_PREFERENCES or name in chosen()


def current() -> dict[str, str]:
    """What is in force, or is about to be."""
    values = settings.DEFAULT_PREFERENCES | chosen()
    return values | {"time_zone": regions.zone(values["time_zone"])}


def submit(arrival: Arrival, typed: Typed) -> Answer:
    return setup.guarded(
        arrival, fingerprint("site", "", SiteForm.sent(typed)), lambda act: _save(typed, act)
    )


def _save(typed: Typed, act: Act) -> None:
    versions.check(SiteForm(initial=current()), typed)
    values = SiteForm(typed, initial=current()).validated()
    values = {
        name: value for name, value in values.items() if value and name not in settings.FIXED_PREFERENCES
    }
    if values != chosen():
        Preference.objects.filter(name__in=set(OPTIONAL) - {*values, *settings.FIXED_PREFERENCES}).delete()
        for name, value in values.items():
            Preference.objects.update_or_create(name=name, defaults={"value": value})
        summary = f"Set the site to {', '.join(values.values()) or 'its defaults'}"
        events.of_setup("site", summary, act, preferences=values).save()


def load() -> None:
    """Put the choice in force in this process."""
    global _loaded
    if (choice := chosen()) == _loaded:
        return
    default = settings.DEFAULT_PREFERENCES
    # One that this node cannot use must not stop it: an admin needs the console to choose another.
    settings.TIME_ZONE = regions.zone(choice.get("time_zone", "")) or default["time_zone"]
    settings.SITE_LOCALE = regions.locale(choice.get("locale", "")) or default["locale"]
    timezone.get_default_timezone.cache_clear()  # type: ignore[attr-defined]
    settings.SITE_NAME = choice.get("site_name", "")
    settings.SITE_CONTACT = choice.get("site_contact", "")
    word = choice.get("source_word", "")
    settings.SOURCE_WORD = word if word in source_words.LABELS else source_words.USUAL
    own_words = settings.SITE_NAME, settings.SITE_CONTACT, word
    settings.RELEASE = regions.release(settings.BUILD, settings.TIME_ZONE, settings.SITE_LOCALE, *own_words)
    _loaded = choice


def follow() -> None:
    """Keep a long-running process up to date, from a thread of its own."""
    # Until one reading has succeeded each request tries too, or a typed time could be read in the wrong zone.
    request_started.connect(_try_to_load)
    threading.Thread(target=_keep_loading, name="preferences", daemon=True).start()


def _keep_loading() -> None:
    while True:
        _try_to_load()
        time.sleep(PAUSE)


def _try_to_load(**_signal: object) -> None:
    with suppress(Error):  # The database is away, or not migrated yet. What was last read stays in force.
        close_old_connections()
        load()
        request_started.disconnect(_try_to_load)
