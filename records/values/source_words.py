"""What a site calls a source. Only pages use the word: commands, the API and files always say "source"."""

import re
from contextvars import ContextVar

from django.utils.functional import lazy
from django.utils.translation import gettext, gettext_noop

USUAL = "source"
# Each must follow "a" and take a plain "s", so that every English sentence stays right.
LABELS = {
    USUAL: gettext_noop("Source"),
    "farmer": gettext_noop("Farmer"),
    "member": gettext_noop("Member"),
    "supplier": gettext_noop("Supplier"),
    "customer": gettext_noop("Customer"),
    "payer": gettext_noop("Payer"),
    "household": gettext_noop("Household"),
    "stall": gettext_noop("Stall"),
    "shop": gettext_noop("Shop"),
    "station": gettext_noop("Station"),
}
PEOPLE = ("farmer", "member", "supplier", "customer", "payer")
_OF_A_PERSON = {"is its name": "is their name", "and its records": "and their records"}
# Not within a placeholder, an address, an option, a quotation or a longer name.
_WORD = re.compile(r"""(?<![\w({/?&#."“-])([Ss])ource(?=s?(?![\w/=-]))""")

in_use = ContextVar("source_word", default=USUAL)


def reworded(message: str) -> str:
    """An English message, before its placeholders are filled, so that nobody's own text is touched."""
    word = in_use.get()
    if word == USUAL or "column" in message:  # A file's column keeps its name.
        return message
    message, found = _WORD.subn(lambda it: word.capitalize() if it[1] == "S" else word, message)
    if found and word in PEOPLE:
        for of_a_thing, of_a_person in _OF_A_PERSON.items():
            message = message.replace(of_a_thing, of_a_person)
    return message


def _label() -> str:
    return gettext(LABELS[in_use.get()])


# For where the word stands alone. In the other languages a sentence must agree with its noun, so it keeps
# the usual one.
LABEL: str = lazy(_label, str)()
