"""What the phone says about a type's own fields, and about the place."""

from django.utils.translation import gettext as _


def words() -> dict[str, str]:
    return {
        "label-amount": _("Amount"),
        "optional": _("Optional"),
        "not-asked": _("Not asked now"),
        "no-answer": _("No answer"),
        "place-found": _("Where you are is saved with this, to about %(metres)s m."),
        "place-seeking": _("Where you are is saved with this, once the phone finds it. You need not wait."),
        "place-refused": _(
            "The office asks where you are, but this browser may not tell. You can still save."
        ),
        "place-none": _("The office asks where you are, but this phone cannot tell now. You can still save."),
    }
