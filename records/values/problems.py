"""What can be wrong with a collection. Each problem has a code, which is what is stored, and a sentence."""

from typing import Self

from django.utils.translation import gettext, gettext_noop

# The phone is sent these too. Stored disputes name the codes, so none may be removed.
SENTENCES = {
    "type": gettext_noop("Choose what was collected."),
    "type-retired": gettext_noop("%(name)s is no longer collected."),
    "source-empty": gettext_noop("Type the source's code."),
    "source-unnamed": gettext_noop("Type the source's name."),
    "source-unknown": gettext_noop("No source has this code. Check it, with any zeros at the start."),
    "source-retired": gettext_noop("%(name)s is retired. Ask the office."),
    "unlisted": gettext_noop("The source is not listed."),
    "two-ways": gettext_noop(
        "%(typed)s can be read two ways. Type %(large)s or %(small)s, whichever you mean."
    ),
    "digits": gettext_noop("Type the quantity in digits, as 0 or more."),
    "large": gettext_noop("That is too large. The most is 12 digits."),
    "whole": gettext_noop("Type a whole number."),
    "decimals": gettext_noop("Too many decimals. The most is %(decimals)s."),
    "time": gettext_noop("Type the date and time like 2025-03-30 14:05."),
    "future": gettext_noop("That time is in the future. Check the date."),
    "long": gettext_noop("Shorten this to %(longest)s characters."),
    "unstorable": gettext_noop("This holds a character that cannot be stored. Type it again."),
    "number": gettext_noop("Type it in digits, as 0 or more."),
    "required": gettext_noop("This is needed."),
    "choice": gettext_noop("%(typed)s is not one of the choices."),
    "choice-retired": gettext_noop("%(typed)s is no longer one of the choices."),
    "field-retired": gettext_noop("This is no longer asked. Leave it empty."),
    "field-unknown": gettext_noop("%(type)s has no such field. Leave it empty."),
    "wrong-clock": gettext_noop("The phone's clock was wrong, so the time needs checking."),
    "lost-decision": gettext_noop(
        "The server lost this in a restore, after the office had changed or held it."
    ),
    "lost-void": gettext_noop(
        "The server lost this in a restore, after the office had voided or discarded it."
    ),
    "source-was": gettext_noop("On the phone, this code was %(name)s."),
    "rescued": gettext_noop("It came from a rescue file."),
}


class Problem(str):
    """Its sentence, in the reader's language. With the value `field`, that name comes first."""

    code: str
    values: dict[str, object]
    choices: list[tuple[str, str]]  # What may have been meant: as it would be typed, and as it is shown.
    why_not = ""  # Why its other reading is no choice.

    def __new__(cls, code: str, **values: object) -> Self:
        problem = super().__new__(cls, _filled(gettext(SENTENCES[code]), values))
        problem.code, problem.values, problem.choices = code, values, []
        return problem

    def in_english(self) -> str:
        return _filled(SENTENCES[self.code], self.values)

    def about(self, field: str) -> "Problem":
        named = Problem(self.code, **self.values, field=field)
        named.choices, named.why_not = self.choices, self.why_not
        return named


def _filled(sentence: str, values: dict[str, object]) -> str:
    return f"{values['field']}: {sentence % values}" if "field" in values else sentence % values


class Unreadable(ValueError):
    """Its text tells the person what to type instead."""

    def __init__(self, code: str, **values: object) -> None:
        self.problem = Problem(code, **values)
        super().__init__(self.problem)
