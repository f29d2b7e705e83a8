"""What a new site still needs."""

from dataclasses import dataclass

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.models import Role, User
from records.models import Record, Source, Type
from records.site import backups, preferences


@dataclass(frozen=True)
class Step:
    text: str
    done: bool
    address: str


def steps() -> list[Step]:
    """Empty once all are done."""
    site = reverse("setup-site")
    collectors = User.objects.filter(role=Role.COLLECTOR, is_active=True)  # An import adds disabled ones.
    # From the newest, so that years of history are not read first.
    collected = Record.objects.filter(imported=None).order_by("-collected_at").values("id")[:1]
    found = [
        Step(_("Confirm the time zone"), preferences.is_chosen("time_zone"), site),
        Step(_("Give the site an HTTPS address"), settings.BEHIND_PROXY, f"{site}#address"),
        Step(_("Add a type, such as milk"), Type.objects.exists(), reverse("setup-types")),
        Step(_("Add or import sources"), Source.objects.exists(), reverse("setup-sources")),
        Step(_("Add collectors"), collectors.exists(), reverse("setup-people")),
        Step(_("Record a first collection"), bool(collected), reverse("record-new")),
        Step(_("The first backup is made"), bool(backups.last_made()), f"{site}#backup"),
    ]
    return [] if all(step.done for step in found) or settings.DEMO else found
