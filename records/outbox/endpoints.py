"""Adding, testing, switching and removing webhook endpoints."""

import base64
import re
import secrets

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from records.guard.answers import Answer, Invalid, Outcome
from records.guard.once import once
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.models import Delivery, Endpoint
from records.outbox import transport
from records.values.content import fingerprint
from records.values.text import text_problem


def new_webhook_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(24)).decode()}"


@transaction.atomic
def add_endpoint(url: str, *, secret: str, act: Act) -> Endpoint:
    if not re.fullmatch(r"whsec_[A-Za-z0-9+/]{32}", secret):
        raise Invalid({"": _("The page was damaged. Send it again.")})
    if problem := text_problem(url, 500) or transport.url_problem(url):
        raise Invalid({"url": problem})
    endpoint, added = Endpoint.objects.get_or_create(
        secret=secret, defaults={"url": url, "created_at": act.now}
    )
    if endpoint.url != url:
        raise used_before()
    if added:
        events.of_setup("webhook", f"Added the webhook to {endpoint}", act).save()
    return endpoint


@transaction.atomic
def switch(endpoint: Endpoint, *, active: bool, act: Act) -> None:
    if Endpoint.objects.filter(id=endpoint.id, active=not active).update(active=active):
        events.of_setup(
            "webhook", f"Turned {'on' if active else 'off'} the webhook to {endpoint}", act
        ).save()


@transaction.atomic
def remove(endpoint: Endpoint, act: Act) -> None:
    if Endpoint.objects.select_for_update().filter(id=endpoint.id):
        Endpoint.objects.filter(id=endpoint.id).delete()
        events.of_setup("webhook", f"Removed the webhook to {endpoint}", act).save()


def send_test(arrival: Arrival, endpoint: Endpoint) -> Answer:
    def effect() -> Outcome:
        event = events.of_setup("test", f"Sent a test event to {endpoint}", Act(arrival.actor, arrival.now))
        event.save()
        Delivery.objects.create(endpoint=endpoint, event=event, due_at=arrival.now)
        return Outcome()

    return once(arrival, fingerprint("test", str(endpoint.id), {}), effect)


@transaction.atomic
def resend(endpoint: Endpoint, deliveries: QuerySet[Delivery], act: Act) -> None:
    """Each gets three days of tries afresh."""
    stalled = deliveries.filter(endpoint=endpoint).exclude(state=Delivery.State.PENDING, failures=0)
    if count := stalled.update(state=Delivery.State.PENDING, due_at=act.now, failures=0, failing_since=None):
        events.of_setup("webhook", f"Sent again to {endpoint}: {count}", act).save()


def used_before() -> Invalid:
    """After Back, a form still has the secret that it was first sent with."""
    return Invalid({"": _("This form was already sent with other values. Check it again.")})
