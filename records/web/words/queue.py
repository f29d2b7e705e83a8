"""What the phone says about saving and sending."""

from django.utils.translation import gettext as _

from records.values.fields import FIELDS


def words() -> dict[str, str]:
    labels = {f"label-{field.name}": str(field.label) for field in FIELDS}
    return labels | {
        # An entry's states.
        "saved": _("Saved on this device"),
        "waiting": _("Waiting to sync"),
        "unconfirmed": _("Sent, not confirmed"),
        "signin": _("Sign in to send"),
        "accepted": _("Accepted by the server"),
        "held": _("Received, under review"),
        "corrected": _("Corrected by the office"),
        "void": _("Void: does not count"),
        "discarded": _("Discarded"),
        "recovered": _("Recovered: the server had lost it, so it was sent again."),
        "late": _("Nothing new was recorded: this form was already sent. If it was another, type it again."),
        "same-slip": _("This slip was already recorded. It counts once."),
        # One that is opened.
        "if-wrong": _(
            "It cannot be changed here. If it is wrong, do not type it again: once it is accepted, open it "
            "and ask for a change. Or tell the office its receipt code."
        ),
        "see-why": _("See why it is under review"),
        # Why one is stuck.
        "why-no-answer": _("The server cannot be reached. Find a signal."),
        "why-portal": _("The network showed its own page. Check your data bundle or Wi-Fi sign-in."),
        "why-server": _("The server had a problem."),
        "why-too-many": _("Too many of your entries are under review. Ask the office."),
        "why-storage": _("This phone is full. Free some space."),
        "why-signin": _("If you cannot sign in, save a rescue file for the office."),
        "safe": _("It is saved on this phone. Do not type it again."),
        "next-try": _("Next try at %(time)s."),
        # The line on every page.
        "pending": _("Not yet confirmed: %(count)s"),
        "all-confirmed": _("Nothing is waiting on this phone"),
        "yours-confirmed": _("Nothing of yours is waiting"),
        "others": _("Waiting for someone else to sign in on this phone: %(count)s"),
        "anyones": _("Not yet confirmed on this phone: %(count)s. Whoever saved them must sign in here."),
        "send-now": _("Send now"),
        "sign-in": _("Sign in"),
        "signed-out": _("You are signed out."),
        "rescue": _("Save a rescue file"),
        "kept-here": _("Entries that %(name)s saved on this phone: %(count)s."),
        "rescue-first": _(
            "If you cannot sign in, or the office had to add you again, first save them for the office."
        ),
        "entries-left-out": _("Older entries that did not fit in the file: %(count)s. Tell the office."),
        "plus-pending": _("and %(amount)s not yet confirmed"),
        # Saving.
        "not-saved": _("Not saved"),
        "storage": _(
            "This phone could not store it. Save again. If that fails, close other tabs or free some space."
        ),
        "half-time": _("Give both the date and the time, or clear both."),
        "draft": _("You typed this earlier. It is not saved yet."),
        "clear": _("Clear the form"),
        "send-directly": _("Send it straight to the server"),
        "other-user": _("Sign in again as the person who opened this form."),
        "plausible": _("Is %(amount)s right?"),
        "yes": _("Yes, save it"),
        "no": _("No, change it"),
        "used": _("This form was already saved once. Is this the same collection?"),
        "same": _("The same collection"),
        "another": _("Another collection"),
        "cancel": _("Cancel"),
        "choose": _("Choose…"),
        # Signing out.
        "unsent": _(
            "Not yet confirmed: %(count)s. They stay on this phone and are sent when you sign in again."
        ),
        "sign-out": _("Sign out"),
        "need-signal": _("You will need a signal to sign in again."),
        "need-code": _("You have no password. To sign in again you will need a new code from the office."),
        "stay": _("Stay signed in"),
    }
