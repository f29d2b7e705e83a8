"""Reading a pasted list of people. Where a line could be read another way, it says how it was read."""

import re
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from accounts import usernames
from accounts.folding import fold
from accounts.models import User
from records.values.content import fingerprint
from records.values.text import storable

# A row's number, a phone number or an e-mail address.
_NO_NAME = re.compile(r"[\d\s()+.#/-]+|\S+@\S+")


@dataclass
class Line:
    number: int
    username: str = ""
    name: str = ""
    notes: list[str] = field(default_factory=list)  # With any, a person must see the reading first.
    problem: str = ""


def read(text: str) -> list[Line]:
    """Usernames that the list does not give are made, so the reading depends on who exists."""
    texts = enumerate(storable(text).splitlines(), 1)
    lines = [_line(number, each) for number, each in texts if each.strip()]
    people = list(User.objects.values_list("folded_username", "name"))
    existing, names = {username for username, _name in people}, {fold(name) for _username, name in people}
    given: dict[str, int] = {}
    for line in (each for each in lines if each.username):
        if fold(line.username) in existing:
            line.problem = _("There is already a user named %(name)s.") % {"name": line.username}
        elif (first := given.setdefault(fold(line.username), line.number)) != line.number:
            line.problem = _("This username is also on line %(number)s.") % {"number": first}
    taken = existing | given.keys()
    for line in lines:
        if not line.username and not line.problem:
            _make_username(line, taken, names)
        names.add(fold(line.name))
    return lines


def version(lines: list[Line]) -> str:
    """What a preview showed."""
    return fingerprint("people", "", {"lines": [(line.username, line.name) for line in lines]})


def _line(number: int, text: str) -> Line:
    line = Line(number)
    separated = re.sub(r"^\s*(\d+[.)])\s", r"\1;", text)  # The number of a numbered list.
    cells = [" ".join(cell.split()) for cell in re.split("[,;\t]", separated) if cell.strip()]
    if cells and _is_username(cells):
        line.username = cells.pop(0)
        if cells and _is_doubtful(line.username, cells[0]):
            line.notes.append(_("%(text)s is taken as the username.") % {"text": line.username})
    if left_out := [cell for cell in cells if _NO_NAME.fullmatch(cell)]:
        line.notes.append(_("Left out: %(text)s.") % {"text": ", ".join(left_out)})
    _read_name(line, [cell for cell in cells if cell not in left_out], in_columns="\t" in text.strip())
    return line


def _is_username(cells: list[str]) -> bool:
    """Whether the first cell is."""
    first, *rest = cells
    if " " in first:
        return False
    if not rest:
        return True
    if _NO_NAME.fullmatch(first) and "@" not in first:
        return len(rest) == 1 and first.isdecimal() and len(first) > 2  # A staff number, not a row's.
    could_be_surname = first[0].isalpha() and not first[0].islower() and not re.search(r"[\d._@]", first)
    return not could_be_surname or fold(first) in fold(rest[0]).split()


def _is_doubtful(username: str, name: str) -> bool:
    """`mwangi, john` may be one name, and a number may be a phone's."""
    return username.isdecimal() or (username.isalpha() and name.islower())


def _read_name(line: Line, parts: list[str], *, in_columns: bool) -> None:
    match parts:
        case []:
            line.problem = "" if line.username else _("There is no name on this line.")
        case [name]:
            line.name = name
            if re.search(r"\d{3}", name):
                line.notes.append(_("The name has a number in it."))
        case [one, other] if " " not in one and in_columns:
            line.name = f"{one} {other}"
            line.notes.append(_("Two columns are joined into one name."))
        case [surname, given] if " " not in surname:
            line.name = f"{given} {surname}"
            line.notes.append(_("%(text)s is taken as the surname.") % {"text": surname})
        case _:
            line.name = ", ".join(parts)
            line.problem = _("It is not clear which part is the name. Keep only a name, or: username, name.")


def _make_username(line: Line, taken: set[str], names: set[str]) -> None:
    if not (stem := usernames.stem(line.name)):
        line.problem = _("There is no name on this line.")
        return
    line.username = usernames.free(stem, taken)
    taken.add(line.username)
    if line.username != stem or fold(line.name) in names:
        line.notes.append(_("Someone else has this name. If it is the same person, remove the line."))
