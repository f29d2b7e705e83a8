"""What the phone says about finding a source."""

from django.utils.translation import gettext as _


def words() -> dict[str, str]:
    return {
        "no-match": _("No source matches."),
    }
