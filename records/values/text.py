"""Typed text, as it is compared and stored."""

import re
import unicodedata

from django.utils.translation import gettext as _

# PostgreSQL stores neither NUL nor half of a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Unreadable(ValueError):
    """Its text tells the person what to type instead."""


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n")).strip()


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def text_problem(text: str, longest: int) -> str:
    if len(text) > longest:
        return _("Shorten this to %(longest)s characters.") % {"longest": longest}
    if storable(text) != text:
        return _("This holds a character that cannot be stored. Type it again.")
    return ""
