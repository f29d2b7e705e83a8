"""The receipt that a collector gives a source."""

from django.utils.translation import gettext as _


def words() -> dict[str, str]:
    return {
        "slip": _("Receipt"),
        "slip-unsent": _("Not yet confirmed by the server"),
        "slip-held": _("Under review: does not count yet"),
        "slip-discarded": _("Discarded: does not count"),
        "slip-collected": _("Collected"),
        "slip-collector": _("Collector"),
        "slip-as-of": _("As of"),
        "slip-close": _("Close"),
        "slip-print": _("Print"),
        "slip-share": _("Share"),
        "slip-sms": _("Send an SMS"),
        "slip-sms-to": _("SMS to %(number)s"),
        "slip-failed": _("The receipt did not open. Reload the page when you have a signal."),
    }
