"""Making and revoking API keys."""

from contextlib import suppress
from typing import cast

from django import forms
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from accounts import api_keys
from accounts.models import ApiKey, User
from records.catalog import setup
from records.catalog.setup import SetupForm, Typed
from records.guard.answers import Answer
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.values.content import fingerprint


class PersonField(forms.ModelChoiceField):
    def label_from_instance(self, obj: User) -> str:
        return f"{obj.label}, {obj.get_role_display().lower()}"


class KeyForm(SetupForm):
    name = forms.CharField(
        label=_("Name"),
        help_text=_("What will use it"),
        max_length=100,
        error_messages={"required": _("Name the key after what will use it.")},
    )
    user = PersonField(
        User.objects.filter(is_active=True),
        label=_("Person"),
        empty_label=_("Choose…"),
        error_messages={
            "required": _("Choose whose key it is."),
            "invalid_choice": _("Choose someone whose account is not disabled."),
        },
    )

    def offer(self, ids: list[int], *, more: bool) -> None:
        """For showing it: list only these people, and whoever was chosen."""
        field = cast(PersonField, self.fields["user"])
        if more:
            field.help_text = _("Not everyone is listed. Search for the person first.")
        with suppress(forms.ValidationError):
            ids = [*ids, field.clean(self.data.get("user")).id]
        field.queryset = User.objects.filter(is_active=True, id__in=ids)


def submit_key(arrival: Arrival, typed: Typed, *, secret: str) -> Answer:
    # The secret is long and random, so a fast hash gives nothing away.
    sent = fingerprint("add key", secret, KeyForm.sent(typed))
    return setup.guarded(arrival, sent, lambda act: add_key(typed, secret=secret, act=act))


@transaction.atomic
def add_key(typed: Typed, *, secret: str, act: Act) -> ApiKey:
    digest = api_keys.digest(secret)
    setup.check_secret(sound=api_keys.is_secret(secret), used=ApiKey.objects.filter(digest=digest).exists())
    key = ApiKey.objects.create(**KeyForm(typed).validated(), digest=digest, created_at=act.now)
    events.of_setup("key", f"Added the API key {key.name} for {key.user.username}", act).save()
    return key


def revoke_key(arrival: Arrival, key: ApiKey) -> Answer:
    def revoke(act: Act) -> None:
        if ApiKey.objects.filter(id=key.id, revoked_at=None).update(revoked_at=act.now):
            events.of_setup("key", f"Revoked the API key {key.name} of {key.user.username}", act).save()

    pressed = setup.pressed(arrival, f"revoke {key.id}")
    return setup.guarded(pressed, fingerprint("revoke key", str(key.id), {}), revoke)
