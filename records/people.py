"""Adding people."""

from django.contrib.auth import password_validation
from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.models import User
from records import catalog, events
from records.events import Act
from records.outcomes import Invalid


def add(usernames: list[str], *, role: str, password: str, act: Act) -> list[User]:
    users = [User(username=User.normalize_username(username), role=role) for username in usernames]
    for user in users:
        try:
            password_validation.validate_password(password, user)
        except ValidationError as error:
            raise Invalid({"password": " ".join(error.messages)}) from None
        user.set_password(password)  # Slow on purpose, so it stays outside the transaction.
        catalog.check(user)
    with transaction.atomic():
        for user in users:
            if User.objects.named(user.username).exists():
                raise Invalid({"username": f"There is already a user named {user.username}."})
            user.save()
            events.of_setup("person", f"Added {user.username} as {role}", act).save()
    return users
