"""Adding and changing people."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from accounts import folding
from accounts.models import Role, SignInLink, User
from records.catalog import revision, setup
from records.catalog.setup import Typed
from records.guard.answers import Answer, Invalid, Repeat, Reused
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.site.people_forms import MOST_PEOPLE, NewcomerForm, PasswordForm, PeopleForm, PersonForm
from records.values.content import fingerprint
from records.values.text import storable


@dataclass(frozen=True)
class Newcomer:
    """Someone to add. Nothing here is known to be valid."""

    typed: dict[str, str] = field(repr=False)
    hashed: str = field(repr=False)


def newcomer(username: str, name: str = "", *, role: str, password: str) -> Newcomer:
    return Newcomer({"username": username, "name": name, "role": role, "password": password}, _hash(password))


def _hash(password: str) -> str:
    """Slow on purpose, so it is done before any transaction, and so before the password is validated."""
    return make_password(storable(password) or None)


def from_list(text: str) -> Iterator[tuple[str, str]]:
    """A username and a name from each line: `amina, Amina Wanjiru`, or a name to make a username from."""
    for line in filter(str.strip, text.splitlines()):
        first, *rest = (" ".join(part.split()) for part in re.split("[,;\t]", line.strip(), maxsplit=1))
        if any(rest) or " " not in first:
            yield first, "".join(rest)
        else:
            yield re.sub(r"[^\w.-]", "", folding.fold(first).replace(" ", ".")), first


@transaction.atomic
def add(newcomers: list[Newcomer], act: Act) -> list[User]:
    """All or none."""
    revision.lock()
    return [_add(each, act) for each in newcomers]


def _add(newcomer: Newcomer, act: Act) -> User:
    try:
        values = NewcomerForm(newcomer.typed).validated()
    except Invalid as invalid:
        if "password" in invalid.errors:
            raise Invalid({"password": invalid.errors["password"]}) from None
        raise Invalid({"people": f"{newcomer.typed['username'][:60]}: {invalid}"}) from None
    user = User.objects.create(**values | {"password": newcomer.hashed})
    events.of_setup("person", f"Added {user.username} as {user.role}", act).save()
    return user


def add_list(arrival: Arrival, typed: Typed) -> Answer:
    sent, password = PeopleForm.sent(typed), typed.get("password", "")
    text, role = sent.get("people", ""), sent.get("role", "")
    names = list(from_list(text))[:MOST_PEOPLE]
    # The form refuses a longer list, and one password for several. Neither is worth the hashing.
    newcomers = [newcomer(*each, role=role, password=password if len(names) == 1 else "") for each in names]

    def add_all(act: Act) -> None:
        PeopleForm(typed).validated()
        add(newcomers, act)

    answer = setup.guarded(arrival, fingerprint("add people", role, {"people": text}), add_all)
    return _unless_other_password(
        answer, User.objects.named(storable(names[0][0]) if names else ""), password
    )


def change(arrival: Arrival, person: User, typed: Typed) -> Answer:
    """Assign any details that were sent. A new password, disabling and `sign_out` each end every sign-in."""
    password, sign_out = typed.get("password", ""), "sign_out" in typed
    form, details = PasswordForm, dict[str, object]()
    if "role" in typed:
        form, sent = PersonForm, PersonForm.sent(typed)
        details = {name: sent.get(name, "") for name in PersonForm.Meta.fields}
        details["is_active"] = not sent.get("disabled")
    hashed = _hash(password)

    def assign(act: Act) -> None:
        user = User.objects.get(id=person.id)  # Under the lock, or two admins could remove each other.
        form(typed, user).validated()
        said = setup.assign(user, details)
        if password:
            user.password = hashed
            said.append("a new password")
        if sign_out:
            said.append("signed out everywhere")
        if password or sign_out or not user.is_active:
            user.sign_in_epoch = F("sign_in_epoch") + 1
            SignInLink.objects.filter(user=user).update(expires_at=act.now)
        user.save()
        if not User.objects.filter(role=Role.ADMIN, is_active=True).exists():
            raise Invalid({"role": _("This is the last admin. Make another first.")})
        if said:
            events.of_setup("person", f"{user.username}: {', '.join(said)}", act).save()

    asked = {"details": details, "password": bool(password), "sign_out": sign_out}
    answer = setup.guarded(arrival, fingerprint("person", str(person.uuid), asked), assign)
    return _unless_other_password(answer, User.objects.filter(id=person.id), password)


def _unless_other_password(answer: Answer, user: QuerySet[User], password: str) -> Answer:
    """A fingerprint is a fast hash, so it leaves the password out. It is compared here."""
    if password and isinstance(answer, Repeat) and not any(each.check_password(password) for each in user):
        return Reused()
    return answer
