"""The people, types and sources that a sheet's cells name, by code or by name."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

from django.utils.translation import gettext as _

from accounts import usernames
from accounts.folding import fold
from accounts.models import User
from records.models import Source, Type
from records.sheets import cells
from records.values.text import text_problem

T = TypeVar("T")
MOST_NEWCOMERS = 500


class Unknown(ValueError):
    """Its text says why the cell names nothing."""


class _Index(Generic[T]):
    """A code as it is written wins, then one in another case, then a whole name."""

    def __init__(self, rows: Iterable[tuple[str, str, T]]) -> None:
        self.exact: dict[str, T] = {}
        self.coded: dict[str, list[T]] = defaultdict(list)
        self.named: dict[str, list[T]] = defaultdict(list)
        for row in rows:
            self.add(*row)

    def add(self, code: str, name: str, row: T) -> None:
        self.exact[code] = row
        self.coded[fold(code)].append(row)
        self.named[fold(name)].append(row)

    def find(self, text: str) -> list[T]:
        if text in self.exact:
            return [self.exact[text]]
        return self.coded.get(folded := fold(text)) or self.named.get(folded, [])


def _one(found: list[T], text: str, codes: Iterable[str]) -> T:
    if len(found) > 1:
        several = _("%(text)s may be any of %(codes)s. Write its code.")
        raise Unknown(several % {"text": text[:60], "codes": ", ".join(sorted(codes)[:5])})
    return found[0]


class Types:
    def __init__(self) -> None:
        self.index = _Index((type.code, type.name, type) for type in Type.objects.all())

    def named(self, text: str) -> Type:
        if not (found := self.index.find(text)):
            raise Unknown(_("No type has the code or name %(text)s.") % {"text": text[:60]})
        return _one(found, text, (type.code for type in found))


# A source's code, and the id and code of the one that it now is.
Named = tuple[str, int, str]


class Sources:
    """Only codes and names are held, since there may be 100,000."""

    def __init__(self, column: Iterable[str]) -> None:
        rows = Source.objects.values_list("id", "code", "name", "merged_into", "merged_into__code")
        self.index = _Index[Named](
            (code, name, (code, into or id, into_code or code)) for id, code, name, into, into_code in rows
        )
        self.unpadded: dict[str, list[Named]] = defaultdict(list)
        for code, source in self.index.exact.items():
            if code.isdecimal():
                self.unpadded[code.lstrip("0")].append(source)
        # A spreadsheet drops the zeros of 00417. Where it has, 417 is no longer proof of the source 417.
        self.zeros_lost = any(cell in self.unpadded and cell not in self.index.exact for cell in column)

    def named(self, cell: str) -> Named:
        text = " ".join(cell.split())
        found = self.index.find(text) or self.index.find(cells.value(cell))
        if self.zeros_lost and text in self.unpadded:
            found = self.unpadded[text]
        if not found and (both := re.fullmatch(r"(.+) \((.+)\)", text)):  # As our own pages write one.
            namesakes = self.index.named.get(fold(both[1]), [])
            found = [source for source in self.index.find(both[2]) if source in namesakes]
        if not found:
            raise Unknown(_("No source has the code or name %(text)s.") % {"text": text[:60]})
        if len({id for _code, id, _now in found}) == 1:  # Namesakes that were merged.
            return max(found, key=lambda source: source[0] == source[2])
        return _one(found, text, (code for code, _id, _now in found))


class Collectors:
    def __init__(self, *, may_add: bool) -> None:
        self.index = _Index((user.username, user.name, user) for user in User.objects.all())
        self.may_add = may_add
        self.newcomers: list[User] = []  # Not yet saved.
        self.in_sheet: set[int] = set()  # The ids of those that it has named so far.

    def named(self, cell: str) -> User:
        text = " ".join(cell.split())
        if found := self.index.find(text):
            user = _one(found, text, (user.username for user in found))
            self.in_sheet.add(user.id)
            return user
        if not self.may_add:
            unknown = _("Nobody has the username or name %(text)s. They can be added (--add-collectors).")
            raise Unknown(unknown % {"text": text[:60]})
        if text_problem(text, 140) or not (stem := usernames.stem(text)):
            raise Unknown(_("%(text)s is no name.") % {"text": text[:60]})
        if len(self.newcomers) == MOST_NEWCOMERS:
            raise Unknown(_("The file names over 500 new collectors. Check which column is theirs."))
        # Not another's name either, or their rows further down would become this person's.
        username = usernames.free(stem, ChainMap(self.index.coded, self.index.named))
        user = User(username=username, name="" if username == text else text, is_active=False)
        self.index.add(user.username, user.name, user)
        self.newcomers.append(user)
        return user
