"""What the phone says about what its browser can do."""

from django.utils.translation import gettext as _


def words() -> dict[str, str]:
    return {
        "offline-ready": _("Opens with no signal"),
        "offline-preparing": _("Not ready to open with no signal yet"),
        "offline-unavailable": _("Will not reopen with no signal. Keep this page open."),
        "erasable": _("This browser may erase unsent entries. Send them soon, or save a rescue file."),
        "install-how": _(
            "To keep later entries safer, add this app to the home screen from the browser's menu."
        ),
        "install": _("Add to the home screen"),
    }
