"""What a phone lacks of the sources, a piece at a time.

Triggers number each change to a source in the order of commit, so a phone need only say the last that it has.
"""

import re
from dataclasses import dataclass, field

from records.models import Restoration, Source

PIECE = 1000  # About 10 KB once compressed: some seconds on the slowest network.

_CURSOR = re.compile(r"([0-9]{1,18})\.([0-9]{1,18})\.([0-9]{1,18})")


@dataclass
class Piece:
    afresh: bool  # It starts from nothing, so whatever the phone had is to be forgotten.
    cursor: str
    more: bool
    sources: list[tuple[str, str, str]] = field(default_factory=list)  # Code, name and area.
    retired: list[str] = field(default_factory=list)
    merged: list[tuple[str, str]] = field(default_factory=list)  # A code, and the one that it now means.


def after(cursor: str) -> Piece:
    # After a restore the numbers are used again. This is read first, in case one comes meanwhile.
    era = Restoration.era()
    known = _known(cursor, era)
    rows = list(
        Source.objects.filter(revision__gt=known)
        .order_by("revision")
        .values_list("id", "revision", "active", "merged_into__code", "code", "name", "area")[: PIECE + 1]
    )
    piece = Piece(afresh=not known, cursor=cursor if known else "", more=len(rows) > PIECE)
    for id, revision, active, merged_into, code, name, area in rows[:PIECE]:
        piece.cursor = f"{era}.{id}.{revision}"
        if active:
            piece.sources.append((code, name, area))
        elif merged_into:
            piece.merged.append((code, merged_into))
        else:
            piece.retired.append(code)
    return piece


def _known(cursor: str, era: int) -> int:
    """The last change that the phone has, or 0 if that is not one of ours."""
    if not (parts := _CURSOR.fullmatch(cursor)):
        return 0
    its_era, id, revision = map(int, parts.groups())
    # A source's number only rises, unless the database was put back by other means than `restore`.
    stands = its_era == era and Source.objects.filter(id=id, revision__gte=revision).exists()
    return revision if stands else 0
