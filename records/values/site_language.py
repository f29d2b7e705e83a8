"""What is printed for sources is in the site's language, whoever prints it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.utils import translation

from records.values import locales


def code() -> str:
    language = settings.SITE_LOCALE.partition("_")[0]
    return language if language in dict(settings.LANGUAGES) else settings.LANGUAGE_CODE


@contextmanager
def spoken() -> Iterator[None]:
    """For words, numbers and dates alike."""
    before = locales.own_language.set("")
    try:
        with translation.override(code()):
            yield
    finally:
        locales.own_language.reset(before)
