"""The locale in which numbers and dates are written for whoever is reading."""

import functools
import re
from contextvars import ContextVar
from datetime import date
from typing import Any

import babel
import babel.dates
import babel.numbers
from django.conf import settings
from django.utils import translation

# The reader's own language, where the page is in another: the console is in English for everyone.
own_language: ContextVar[str] = ContextVar("own_language", default="")


def current() -> babel.Locale:
    return _for(own_language.get() or translation.get_language() or "en", settings.SITE_LOCALE)


@functools.cache
def _for(language: str, site_locale: str) -> babel.Locale:
    """The site's, if that is the reader's language. In a French sentence 1,250 would read as 1.25."""
    site = babel.Locale.parse(site_locale)
    # On a site whose language has no screens, English ones only stand in for it.
    stands_in = language == "en" and site.language not in dict(settings.LANGUAGES)
    return site if site.language == language or stands_in else babel.Locale.parse(language)


def for_phone(locale: babel.Locale) -> dict[str, Any]:
    """What static/js/phone/formats.js needs in order to write them alike."""
    pattern, parts = locale.datetime_skeletons["MMMd"].pattern, []
    for quoted, letters, other in re.findall(r"'([^']*)'|(M+|L+|d+)|(.)", pattern):
        parts.append(quoted or other or ("{day}" if letters.startswith("d") else "{month}"))
    month = re.findall("M+|L+", re.sub("'[^']*'", "", pattern))[0]
    return {
        "decimal": babel.numbers.get_decimal_symbol(locale),
        "group": babel.numbers.get_group_symbol(locale),
        "grouping": list(locale.decimal_formats[None].grouping),
        "months": [babel.dates.format_date(date(2000, n, 1), month, locale) for n in range(1, 13)],
        "day": "".join(parts),
    }
