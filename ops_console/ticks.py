from uuid import UUID

from django.core.exceptions import BadRequest
from django.http import QueryDict

from records.db import keyset
from records.web import actions


def read(given: QueryDict) -> dict[UUID, int]:
    """The rows that were ticked in a list, each with the version that was on screen."""
    try:
        rows = (row.split(".") for row in given.getlist("rows")[: keyset.PAGE + 1])
        seen = {UUID(id): actions.number(version) for id, version in rows}
    except ValueError:
        raise BadRequest("Not a selection.") from None
    if len(seen) > keyset.PAGE:
        raise BadRequest("More rows than a page has.")
    return seen
