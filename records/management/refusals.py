"""Refusals that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import CommandError

from records.guard.answers import Invalid
from records.models import Type
from records.values.text import storable, tidy


def known_type(typed: str) -> Type:
    code = storable(tidy(typed))
    if not (type := Type.objects.filter(code=code).first()):
        raise CommandError(f"No type has the code {code!r}.")
    return type


@contextmanager
def naming_fields() -> Iterator[None]:
    """For a command whose arguments are a form's fields: a refusal says which are wrong."""
    try:
        yield
    except Invalid as invalid:
        raise CommandError(" ".join(f"{name}: {text}" for name, text in invalid.errors.items())) from None
