"""What the phone says about what its browser can do."""

from django.utils.translation import gettext as _


def words() -> dict[str, str]:
    return {
        "offline-ready": _("Opens with no signal"),
        "offline-preparing": _("Not ready to open with no signal yet"),
        "offline-unavailable": _("Will not reopen with no signal. Keep this page open."),
    }
