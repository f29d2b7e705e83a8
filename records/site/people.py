"""Adding and changing people."""

import re
from collections.abc import Iterator

from django.contrib.auth import password_validation
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from accounts.models import Role, SignInLink, User
from records.catalog import edits, revision
from records.guard.answers import Answer, Invalid, Outcome, Repeat, Reused
from records.guard.once import once
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.values import folding
from records.values.content import fingerprint

MOST_AT_ONCE = 500


def from_list(text: str) -> Iterator[tuple[str, str]]:
    """A username and a name from each line: `amina, Amina Wanjiru`, or a name to make a username from."""
    for line in filter(str.strip, text.splitlines()):
        first, *rest = (" ".join(part.split()) for part in re.split("[,;\t]", line.strip(), maxsplit=1))
        if any(rest) or " " not in first:
            yield first, "".join(rest)
        else:
            yield re.sub(r"[^\w.-]", "", folding.fold(first).replace(" ", ".")), first


def prepare(names: list[tuple[str, str]], *, role: str, password: str) -> list[User]:
    """Unsaved users. Hashing is slow on purpose, so it is done before any transaction."""
    if not 0 < len(names) <= MOST_AT_ONCE:
        raise Invalid({"people": _("List from 1 to 500 people.")})
    users = [
        User(username=User.normalize_username(username), name=name, role=role) for username, name in names
    ]
    for user in users:
        try:
            edits.check(user, exclude=["password"])
        except Invalid as invalid:
            raise Invalid({"people": f"{user.username[:60]}: {invalid}"}) from None
    for user in users:
        _set_password(user, password)
    return users


@transaction.atomic
def add(users: list[User], act: Act) -> None:
    """All or none."""
    revision.lock()
    for user in users:
        if User.objects.named(user.username).exists():
            raise Invalid({"people": _("There is already a user named %(name)s.") % {"name": user.username}})
        user.save()
        events.of_setup("person", f"Added {user.username} as {user.role}", act).save()


def add_list(arrival: Arrival, text: str, *, role: str, password: str) -> Answer:
    names = list(from_list(text))
    try:
        if password and len(names) > 1:
            raise Invalid({"password": _("A password is for one person. Leave it empty, and use QR codes.")})
        users = prepare(names, role=role, password=password)
    except Invalid as invalid:
        return invalid

    def effect() -> Outcome:
        add(users, Act(arrival.actor, arrival.now))
        return Outcome()

    answer = once(arrival, fingerprint("add people", role, {"people": text}), effect)
    return _unless_other_password(answer, User.objects.named(users[0].username), password)


def change(
    arrival: Arrival, id: int, *, details: dict[str, object], password: str = "", sign_out: bool = False
) -> Answer:
    """Assign these details. A new password, disabling and `sign_out` each end every sign-in."""
    holder = User.objects.get(id=id)
    try:
        _set_password(holder, password)
    except Invalid as invalid:
        return invalid

    def effect() -> Outcome:
        revision.lock()  # Or two admins could remove each other.
        user = User.objects.get(id=id)
        said = edits.assign(user, details)
        edits.check(user)
        if password:
            user.password, said = holder.password, [*said, "a new password"]
        if sign_out:
            said.append("signed out everywhere")
        if password or sign_out or not user.is_active:
            user.sign_in_epoch = F("sign_in_epoch") + 1
            SignInLink.objects.filter(user=user).update(expires_at=arrival.now)
        user.save()
        if not User.objects.filter(role=Role.ADMIN, is_active=True).exists():
            raise Invalid({"role": _("This is the last admin. Make another first.")})
        if said:
            events.of_setup(
                "person", f"{user.username}: {', '.join(said)}", Act(arrival.actor, arrival.now)
            ).save()
        return Outcome()

    sent = {
        "details": details,
        "password": bool(password),
        "sign_out": sign_out,
    }  # Never the password itself.
    answer = once(arrival, fingerprint("person", str(holder.uuid), sent), effect)
    return _unless_other_password(answer, User.objects.filter(id=id), password)


def _unless_other_password(answer: Answer, user: QuerySet[User], password: str) -> Answer:
    """A fingerprint is a fast hash, so it leaves the password out. It is compared here."""
    return (
        Reused()
        if password and isinstance(answer, Repeat) and not user.get().check_password(password)
        else answer
    )


def _set_password(user: User, password: str) -> None:
    """With none, they sign in by QR code."""
    try:
        if password:
            password_validation.validate_password(password, user)
    except ValidationError as error:
        raise Invalid({"password": " ".join(error.messages)}) from None
    user.set_password(password or None)
