"""Making and revoking API keys."""

from django.db import transaction
from django.utils.translation import gettext as _

from accounts import api_keys
from accounts.models import ApiKey, User
from records.guard.answers import Invalid
from records.history import events
from records.history.events import Act
from records.outbox.endpoints import used_before
from records.values.text import text_problem


@transaction.atomic
def add_key(user: User, *, name: str, secret: str, act: Act) -> ApiKey:
    if problem := text_problem(name, 100) if name else _("Name the key after what will use it."):
        raise Invalid({"name": problem})
    if not (user.is_active and api_keys.is_secret(secret)):
        raise Invalid({"user": _("Choose someone whose account is not disabled.")})
    new = {"user": user, "name": name, "created_at": act.now}
    key, added = ApiKey.objects.get_or_create(digest=api_keys.digest(secret), defaults=new)
    if (key.user, key.name, key.revoked_at) != (user, name, None):
        raise used_before()
    if added:
        events.of_setup("key", f"Added the API key {name} for {user.username}", act).save()
    return key


@transaction.atomic
def revoke_key(key: ApiKey, act: Act) -> None:
    if ApiKey.objects.filter(id=key.id, revoked_at=None).update(revoked_at=act.now):
        events.of_setup("key", f"Revoked the API key {key.name} of {key.user.username}", act).save()
