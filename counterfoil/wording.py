"""Pages call a source by the site's own word."""

import functools
from gettext import NullTranslations

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import trans_real

from counterfoil.middleware import Handler
from records.values import source_words


class _Reworded(NullTranslations):
    def gettext(self, message: str) -> str:
        return source_words.reworded(message)

    def ngettext(self, msgid1: str, msgid2: str, n: int) -> str:
        return source_words.reworded(msgid1 if n == 1 else msgid2)


@functools.cache
def _install() -> None:
    """English has no catalogue of ours, so each of its messages goes on to the fallback."""
    trans_real.translation(settings.LANGUAGE_CODE).add_fallback(_Reworded())


def middleware(get_response: Handler) -> Handler:
    _install()

    def with_the_sites_word(request: HttpRequest) -> HttpResponse:
        for_a_program = request.path_info.startswith("/api/") or "export" in request.GET
        before = source_words.in_use.set(source_words.USUAL if for_a_program else settings.SOURCE_WORD)
        try:
            return get_response(request)
        finally:
            source_words.in_use.reset(before)

    return with_the_sites_word
