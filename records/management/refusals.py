from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import CommandError

from records.guard.answers import Invalid


@contextmanager
def naming_fields() -> Iterator[None]:
    """For a command whose arguments are a form's fields: a refusal says which are wrong."""
    try:
        yield
    except Invalid as invalid:
        raise CommandError(" ".join(f"{name}: {text}" for name, text in invalid.errors.items())) from None
