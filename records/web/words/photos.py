"""What the phone says about photos."""

from django.utils.translation import gettext as _


def words() -> dict[str, str]:
    return {
        # On the form.
        "photo": _("Photo"),
        "photo-take": _("Take a photo"),
        "photo-retake": _("Take it again"),
        "photo-choose": _("Choose one"),
        "photo-remove": _("Remove"),
        "photo-preview": _("The photo of this collection"),
        "photo-shrinking": _("Preparing the photo…"),
        "photo-required": _("Take a photo of this collection."),
        "photo-cannot": _("I cannot take a photo"),
        "photo-without": _("The office asks for a photo. Save it without one?"),
        "photo-unreadable": _("This phone cannot read that as a photo. Take another."),
        "photo-full": _("This phone is full, so the photo was not kept. You can still save."),
        "photo-interrupted": _(
            "The page closed before the photo came. Take it again, or use the camera app and then choose it."
        ),
        # Its states, and why.
        "photo-waiting": _("Photo waiting"),
        "photo-kept": _("Photo sent"),
        "photo-refused": _("Photo refused"),
        "photo-lost": _("Photo not kept"),
        "photo-has-other": _("This collection already has another photo."),
        "photo-add": _("Once the entry is received, you can open it and add a photo."),
        "photo-too-large": _("It is too large. Open the entry to add another."),
        "photo-unfit": _("The server cannot read it. Open the entry to add another."),
        # Counts.
        "photos-waiting": _("Photos waiting: %(count)s"),
        "photos-unsent": _("Photos waiting: %(count)s. They are sent when you sign in again."),
        "photos-left-out": _("Photos that did not fit in the file: %(count)s. They stay on this phone."),
        "photos-understood": _("OK"),
    }
