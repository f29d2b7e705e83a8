"""A restore lets nobody back in and shuts nobody out: people and their credentials stay as they are."""

from accounts.folding import fold
from accounts.models import ApiKey, Role, SignIn, SignInLink, User
from records.db import keyset
from records.models.source_links import LinkKey, ReplacedLink
from records.site import source_links
from records.site.replacement.sides import carry, present

Ids = dict[int, int]  # A person's id in the backup, by their id in the present data.


def carry_over(*, whole: bool) -> Ids:
    """Unless the present data is `whole`, the backup may know of more who were shut out."""
    ids = _people(whole=whole)
    _keys(ids)
    _links(ids)
    _source_links()
    # A sign-in holds its person's id inside it, so it is of no use under another.
    unchanged = {id for id, new_id in ids.items() if id == new_id}
    SignIn.objects.all().delete()
    for batch in keyset.batches(present(SignIn)):
        SignIn.objects.bulk_create(each for each in batch if each.user_id in unchanged)
    return ids


def _people(*, whole: bool) -> Ids:
    people, backed_up = list(present(User)), {user.uuid: user for user in User.objects.all()}
    _free_usernames(people, list(backed_up.values()))
    ids = {}
    for person in people:
        id = person.id
        if then := backed_up.get(person.uuid):
            person.id = then.id
            if not whole:
                _take_the_stricter(person, then)
            person.save(using="default")
        else:
            carry(person)
        ids[id] = person.id
    return ids


def _free_usernames(people: list[User], backed_up: list[User]) -> None:
    """A username may have passed to someone else, who keeps it."""
    owners = {fold(person.username): person.uuid for person in people}
    for user in backed_up:
        if owners.get(fold(user.username), user.uuid) != user.uuid:
            user.username = f"{user.username[:140]}-{user.uuid.hex[:8]}"
            user.save()


def _take_the_stricter(person: User, then: User) -> None:
    person.is_active &= then.is_active
    if {person.role, then.role} == {Role.COLLECTOR, Role.VIEWER}:
        # One records and the other sees everything. Neither is the stricter, so an admin must choose.
        person.is_active = False
    person.role = min(person.role, then.role, key=Role.values.index)
    if then.sign_in_epoch >= person.sign_in_epoch:
        person.sign_in_epoch, person.password = then.sign_in_epoch, then.password


def _keys(ids: Ids) -> None:
    known = set(ApiKey.objects.values_list("digest", flat=True))
    for key in list(present(ApiKey)):
        if key.digest in known:
            working = ApiKey.objects.filter(digest=key.digest, revoked_at=None)
            working.update(revoked_at=key.revoked_at, last_used_at=key.last_used_at)
        else:
            key.user_id = ids[key.user_id]
            carry(key)


def _links(ids: Ids) -> None:
    links = list(present(SignInLink))
    for link in links:
        link.user_id = link.user_id and ids[link.user_id]
    SignInLink.objects.filter(used_at=None).delete()
    SignInLink.objects.bulk_create(links, ignore_conflicts=True)


def _source_links() -> None:
    """Every printed card goes on working, but for those that either side has replaced."""
    LinkKey.objects.bulk_create(list(present(LinkKey)), ignore_conflicts=True)
    for replaced in list(present(ReplacedLink)):
        source_links.end_before(replaced.code, replaced.generation)
