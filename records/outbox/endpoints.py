"""Adding, testing, switching and removing webhook endpoints."""

import base64
import re
import secrets

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from records.catalog import setup
from records.catalog.setup import SetupForm, Typed
from records.guard.answers import Answer, Invalid, Stale
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.models import Delivery, Endpoint
from records.outbox import transport
from records.values.content import fingerprint


class EndpointForm(SetupForm):
    url = forms.CharField(label=_("Address"), help_text=_("It gets every event from now on"), max_length=500)

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        if problem := transport.url_problem(url):
            raise ValidationError(problem)
        return url


def new_webhook_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(24)).decode()}"


def submit(arrival: Arrival, typed: Typed, *, secret: str) -> Answer:
    # The secret is long and random, so a fast hash gives nothing away.
    sent = fingerprint("add webhook", secret, EndpointForm.sent(typed))
    return setup.guarded(arrival, sent, lambda act: add(typed, secret=secret, act=act))


@transaction.atomic
def add(typed: Typed, *, secret: str, act: Act) -> Endpoint:
    sound = bool(re.fullmatch(r"whsec_[A-Za-z0-9+/]{32}", secret))
    setup.check_secret(sound=sound, used=sound and Endpoint.objects.filter(secret=secret).exists())
    endpoint = Endpoint.objects.create(**EndpointForm(typed).validated(), secret=secret, created_at=act.now)
    events.of_setup("webhook", f"Added the webhook to {endpoint}", act).save()
    return endpoint


def version(endpoint: Endpoint) -> str:
    """Nothing else about it can change."""
    return "on" if endpoint.active else "off"


def press(arrival: Arrival, id: int, button: str, *, seen: str) -> Answer:
    """Do what a button on its page says. Only the effect needs it to exist, so a removal can be repeated."""

    def do(act: Act) -> None:
        if not (endpoint := Endpoint.objects.filter(id=id).first()):
            raise Invalid({"": str(_("This webhook has been removed."))})
        if button in ("on", "off", "remove") and seen != version(endpoint):
            raise Stale
        match button.split():
            case ["test"]:
                _send_test(endpoint, act)
            case ["on" | "off" as state]:
                switch(endpoint, active=state == "on", act=act)
            case ["resend", "failed"]:
                _resend(endpoint, Q(state=Delivery.State.FAILED), act)
            case ["resend", delivery] if re.fullmatch("[0-9]{1,18}", delivery):
                _resend(endpoint, Q(id=int(delivery)), act)
            case ["remove"]:
                _remove(endpoint, act)
            case _:
                raise Invalid({"": str(setup.DAMAGED)})

    if button == "test":  # Stored tokens hold this key and this fingerprint.
        return setup.guarded(arrival, fingerprint("test", str(id), {}), do)
    return setup.guarded(setup.pressed(arrival, button), fingerprint("webhook", str(id), {"do": button}), do)


@transaction.atomic
def switch(endpoint: Endpoint, *, active: bool, act: Act) -> None:
    if Endpoint.objects.filter(id=endpoint.id, active=not active).update(active=active):
        events.of_setup(
            "webhook", f"Turned {'on' if active else 'off'} the webhook to {endpoint}", act
        ).save()


def _remove(endpoint: Endpoint, act: Act) -> None:
    Endpoint.objects.select_for_update().get(id=endpoint.id)  # No delivery is added while its others go.
    endpoint.delete()
    events.of_setup("webhook", f"Removed the webhook to {endpoint}", act).save()


def _send_test(endpoint: Endpoint, act: Act) -> None:
    event = events.of_setup("test", f"Sent a test event to {endpoint}", act)
    event.save()
    Delivery.objects.create(endpoint=endpoint, event=event, due_at=act.now)


def _resend(endpoint: Endpoint, which: Q, act: Act) -> None:
    """Each gets three days of tries afresh."""
    stalled = endpoint.deliveries.filter(which).exclude(state=Delivery.State.PENDING, failures=0)
    if count := stalled.update(state=Delivery.State.PENDING, due_at=act.now, failures=0, failing_since=None):
        events.of_setup("webhook", f"Sent again to {endpoint}: {count}", act).save()
