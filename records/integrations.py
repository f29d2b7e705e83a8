"""Managing API keys and webhook endpoints."""

import base64
import re
import secrets

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts import api_keys
from accounts.models import ApiKey, User
from records import events, posting, validation
from records.content import fingerprint
from records.events import Act
from records.models import Delivery, Endpoint
from records.once import once
from records.outcomes import Answer, Invalid, Outcome
from records.tokens import Arrival


@transaction.atomic
def add_key(user: User, *, name: str, secret: str, act: Act) -> ApiKey:
    if problem := validation.text_problem(name, 100) if name else _("Name the key after what will use it."):
        raise Invalid({"name": problem})
    if not (user.is_active and api_keys.is_secret(secret)):
        raise Invalid({"user": _("Choose someone whose account is not disabled.")})
    new = {"user": user, "name": name, "created_at": act.now}
    key, added = ApiKey.objects.get_or_create(digest=api_keys.digest(secret), defaults=new)
    if (key.user, key.name, key.revoked_at) != (user, name, None):
        raise _used_before()
    if added:
        events.of_setup("key", f"Added the API key {name} for {user.username}", act).save()
    return key


@transaction.atomic
def revoke_key(key: ApiKey, act: Act) -> None:
    if ApiKey.objects.filter(id=key.id, revoked_at=None).update(revoked_at=act.now):
        events.of_setup("key", f"Revoked the API key {key.name} of {key.user.username}", act).save()


def new_webhook_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(24)).decode()}"


@transaction.atomic
def add_endpoint(url: str, *, secret: str, act: Act) -> Endpoint:
    if not re.fullmatch(r"whsec_[A-Za-z0-9+/]{32}", secret):
        raise Invalid({"": _("The page was damaged. Send it again.")})
    if problem := validation.text_problem(url, 500) or posting.url_problem(url):
        raise Invalid({"url": problem})
    endpoint, added = Endpoint.objects.get_or_create(
        secret=secret, defaults={"url": url, "created_at": act.now}
    )
    if endpoint.url != url:
        raise _used_before()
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
        return Outcome(f"/ops/setup/webhooks/{endpoint.id}/")

    return once(arrival, fingerprint("test", str(endpoint.id), {}), effect)


@transaction.atomic
def resend(endpoint: Endpoint, deliveries: QuerySet[Delivery], act: Act) -> None:
    """Each gets three days of tries afresh."""
    stalled = deliveries.filter(endpoint=endpoint).exclude(state=Delivery.State.PENDING, failures=0)
    if count := stalled.update(state=Delivery.State.PENDING, due_at=act.now, failures=0, failing_since=None):
        events.of_setup("webhook", f"Sent again to {endpoint}: {count}", act).save()


def _used_before() -> Invalid:
    """After Back, a form still has the secret that it was first sent with."""
    return Invalid({"": _("This form was already sent with other values. Check it again.")})
