"""Rounds, and sources that are done already."""

from django.utils.translation import gettext as _

from records.rounds.states import State


def words() -> dict[str, str]:
    return {f"stop-{state}": str(state.label) for state in State} | {
        "already-done": _("Already done today: %(amount)s"),
        "already-unsent": _("Already done today: %(amount)s, not yet confirmed"),
        "already-nothing": _("Already visited today, with nothing collected"),
        "already-held": _("An entry for today is already under review"),
        "save-another": _("Save another"),
        "save": _("Save"),
        "save-amount": _("Save %(amount)s"),
        "usual": _("Usual: %(amount)s"),
        "progress": _("%(done)s of %(all)s"),
        "stops": _("Stops"),
        "all-stops-done": _("Every stop is accounted for."),
        "off-round": _("Another source"),
        "outside-hours": _("This round's hours are %(hours)s. The record will not count for this stop."),
        "reason-away": _("Nobody there"),
        "reason-none": _("Nothing to give"),
        "reason-refused": _("Refused"),
        "reason-road": _("Could not get there"),
        "reason-other": _("Another reason"),
    }
