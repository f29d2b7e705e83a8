"""What the phone says about finding a source."""

from django.utils.translation import gettext as _


def words() -> dict[str, str]:
    return {
        "no-match": _("No source matches."),
        "more-matches": _("There are more. Type more to narrow the list."),
    }
