"""Adding, testing, switching and removing webhook endpoints."""

import base64
import re
import secrets

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from records.catalog import revision, setup
from records.catalog.setup import SetupForm, Typed
from records.guard.answers import Answer, Invalid, Stale
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.jobs import jobs
from records.jobs.jobs import Work
from records.models import Delivery, Endpoint, Job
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

    def prepare() -> Work:
        endpoint, act = _existing(id), Act(arrival.actor, arrival.now)
        if button == "remove":
            return _removal(endpoint, seen, act)
        if button == "resend failed":
            return _resending(endpoint, Q(state=Delivery.State.FAILED), act)
        if one := re.fullmatch("resend ([0-9]{1,18})", button):
            return _resending(endpoint, Q(id=int(one[1])), act)
        raise Invalid({"": str(setup.DAMAGED)})

    if button == "test":  # Stored tokens hold this key and this fingerprint.
        return setup.guarded(
            arrival, fingerprint("test", str(id), {}), lambda act: _send_test(_existing(id), act)
        )
    arrival, sent = setup.pressed(arrival, button), fingerprint("webhook", str(id), {"do": button})
    if button in ("on", "off"):
        return setup.guarded(
            arrival, sent, lambda act: switch(_existing(id, seen), active=button == "on", act=act)
        )
    return jobs.once(arrival, sent, prepare)


def _existing(id: int, seen: str | None = None) -> Endpoint:
    endpoint = Endpoint.objects.filter(id=id).first()
    if not endpoint or jobs.running(REMOVE, str(id)):
        raise Invalid({"": str(_("This webhook has been removed."))})
    if seen not in (None, version(endpoint)):
        raise Stale
    return endpoint


@transaction.atomic
def switch(endpoint: Endpoint, *, active: bool, act: Act) -> None:
    if Endpoint.objects.filter(id=endpoint.id, active=not active).update(active=active):
        events.of_setup(
            "webhook", f"Turned {'on' if active else 'off'} the webhook to {endpoint}", act
        ).save()


def _removal(endpoint: Endpoint, seen: str, act: Act) -> Work:
    def decide() -> None:
        revision.lock()
        Endpoint.objects.filter(id=_existing(endpoint.id, seen).id).update(active=False)
        events.of_setup("webhook", f"Removed the webhook to {endpoint}", act).save()

    ids = list(endpoint.deliveries.values_list("id", flat=True))
    return Work(REMOVE, ids, act, subject=str(endpoint.id), decide=decide)


def _forget(job: Job, ids: list[int]) -> None:
    Delivery.objects.filter(id__in=ids, endpoint=int(job.subject)).delete()


def _remove(job: Job) -> None:
    Endpoint.objects.select_for_update().get(id=job.subject).delete()  # Locked, so no delivery is added.


def _send_test(endpoint: Endpoint, act: Act) -> None:
    event = events.of_setup("test", f"Sent a test event to {endpoint}", act)
    event.save()
    Delivery.objects.create(endpoint=endpoint, event=event, due_at=act.now)


def _resending(endpoint: Endpoint, which: Q, act: Act) -> Work:
    stalled = endpoint.deliveries.filter(which).exclude(state=Delivery.State.PENDING, failures=0)
    ids = list(stalled.order_by("id").values_list("id", flat=True))

    def decide() -> None:
        if ids:
            events.of_setup("webhook", f"Sent again to {endpoint}: {len(ids)}", act).save()

    return Work(RESEND, ids, act, decide=decide)


def _resend(job: Job, ids: list[int]) -> None:
    """Each gets three days of tries afresh."""
    afresh = {"state": Delivery.State.PENDING, "due_at": job.at, "failures": 0, "failing_since": None}
    Delivery.objects.filter(id__in=ids).update(**afresh)


REMOVE = jobs.Kind(Job.Kind.REMOVE_WEBHOOK, _forget, size=500, then=_remove)
RESEND = jobs.Kind(Job.Kind.RESEND, _resend, size=900)
