"""Adding and changing people."""

from dataclasses import dataclass, field

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from accounts import throttle
from accounts.folding import fold
from accounts.models import SignInLink, User
from records.catalog import revision, setup, versions
from records.catalog.setup import Typed
from records.guard.answers import Answer, Invalid, Repeat, Reused
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.models import Event
from records.site import pasted_people
from records.site.people_forms import NewcomerForm, PasswordForm, PeopleForm, PersonForm
from records.values.content import fingerprint
from records.values.text import storable


@dataclass(frozen=True)
class Newcomer:
    """Someone to add. Nothing here is known to be valid."""

    typed: dict[str, str] = field(repr=False)
    hashed: str = field(repr=False)


class Unchecked(Invalid):
    """A list that a person must see, as it was read, before anyone is added."""

    def __init__(self, lines: list[pasted_people.Line]) -> None:
        wrong = [line for line in lines if line.problem]
        super().__init__({"people": _("Line %(number)s: %(problem)s") % vars(wrong[0])} if wrong else {})
        self.lines = lines


def newcomer(username: str, name: str = "", *, role: str, password: str) -> Newcomer:
    return Newcomer({"username": username, "name": name, "role": role, "password": password}, _hash(password))


def _hash(password: str) -> str:
    """Slow on purpose, so it is done before any transaction, and so before the password is validated."""
    return make_password(storable(password) or None)


@transaction.atomic
def add(newcomers: list[Newcomer], act: Act) -> list[User]:
    """All or none."""
    revision.lock()
    taken, users = set(User.objects.values_list("folded_username", flat=True)), []
    for newcomer in newcomers:
        users.append(user := _checked(newcomer, taken))
        taken.add(user.folded_username)
    # A few statements for any number of people, since saves wait for this transaction on SQLite.
    User.objects.bulk_create(users)
    Event.objects.bulk_create(
        events.of_setup("person", f"Added {user.username} as {user.role}", act) for user in users
    )
    return users


def _checked(newcomer: Newcomer, taken: set[str]) -> User:
    try:
        values = NewcomerForm(newcomer.typed, taken).validated()
    except Invalid as invalid:
        if "password" in invalid.errors:
            raise Invalid({"password": invalid.errors["password"]}) from None
        raise Invalid({"people": f"{newcomer.typed['username'][:60]}: {invalid}"}) from None
    return User(**values | {"password": newcomer.hashed, "folded_username": fold(values["username"])})


def add_list(arrival: Arrival, typed: Typed) -> Answer:
    """A list that reads one way is added at once. Any other needs the `reading` that its preview showed."""
    sent, password = PeopleForm.sent(typed), typed.get("password", "")
    text, role = sent.get("people", ""), sent.get("role", "")
    hashed = _hash(password)  # The form refuses a password for several.

    def add_all(act: Act) -> None:
        PeopleForm(typed).validated()
        lines = pasted_people.read(text)
        checked = typed.get("reading") == pasted_people.version(lines)
        doubtful = any(line.problem or (line.notes and not checked) for line in lines)
        if doubtful or typed.get("do") == "preview":
            raise Unchecked(lines)
        shared = {"role": role, "password": password}
        details = (shared | {"username": line.username, "name": line.name} for line in lines)
        add([Newcomer(each, hashed if password else _hash("")) for each in details], act)

    answer = setup.guarded(arrival, fingerprint("add people", role, {"people": text}), add_all)
    if not (password and isinstance(answer, Repeat)):
        return answer
    # Read again, a name would be given the next free username, so it is found by the name.
    first = pasted_people.read(text)[0]
    added = Q(name=first.name) if first.name else Q(id__in=User.objects.named(first.username))
    return _unless_other_password(answer, User.objects.filter(added), password)


def change(arrival: Arrival, person: User, typed: Typed) -> Answer:
    """Assign any details that were sent. A new password, disabling and `sign_out` each end every sign-in."""
    password, sign_out = typed.get("password", ""), "sign_out" in typed
    form, details = PasswordForm, dict[str, object]()
    if "role" in typed:
        form, sent = PersonForm, PersonForm.sent(typed)
        details = {name: sent.get(name, "") for name in PersonForm.Meta.fields}
        details["is_active"] = not sent.get("disabled")
        if sent.get("username") != versions.seen(typed).get("username"):
            details["username"] = sent.get("username", "")
    hashed = _hash(password)

    def assign(act: Act) -> None:
        user = User.objects.get(id=person.id)  # Under the lock, or two admins could remove each other.
        was_admin = user.is_admin and user.is_active
        if details:
            versions.check(PersonForm(None, user), typed)
        values = form(typed, user).validated()
        said = setup.assign(user, details | ({"username": values["username"]} if details else {}))
        if password:
            throttle.forgive(user.username)
            user.password = hashed
            said.append("a new password")
        if sign_out:
            said.append("signed out everywhere")
        if password or sign_out or not user.is_active:
            user.sign_in_epoch = F("sign_in_epoch") + 1
            SignInLink.objects.filter(user=user).update(expires_at=act.now)
        user.save()
        if was_admin and not User.objects.working_admins().exists():
            text = _("This is the last admin who can sign in. First make another, with a password.")
            raise Invalid({"role": text})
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
