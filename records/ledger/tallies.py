"""What a decision for many disputes comes to, beforehand or afterwards."""

import json
from dataclasses import asdict, dataclass, field
from typing import Self
from uuid import UUID

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from records.guard.answers import Implausible, Refusal, Stale
from records.ledger import reassigned, settlements, slips, two_people
from records.models import Type

NAMED = 20  # Of each sort. The rest are only counted.


class Why(TextChoices):
    """Why a dispute is left out."""

    KIND = "kind", _("Of a kind that this decision does not fit.")
    CHANGED = "changed", _("Changed or decided after you saw them, or about a record that was.")
    OWN = "own", _("About your own records. Ask another operator.")
    OVER = "over", _("About a record that is void, or is no longer like its twin.")
    MEND = "mend", _("To be mended first, each on its own page.")
    SLIP = "slip", _("With a slip number that would be on two records.")
    RANGE = "range", _("With a quantity outside its range. Confirm each on its own page.")
    COUNTS = "counts", _("Counted already as a record. Void that first.")
    CLASH = "clash", _("About a record that another would change. Choose between them.")
    DECIDED = (
        "decided",
        _("Changed, voided or held by the office before the restore. Decide each on its own page."),
    )
    SOURCE = "source", _("With a source that had another name on the phone. Check each on its own page.")
    REAL = "real", _("In a chain with two records that were judged to be both real.")

    @classmethod
    def of(cls, refusal: Refusal) -> "Why":
        known = {
            Stale: cls.CHANGED,
            two_people.OwnRecord: cls.OWN,
            settlements.Unfit: cls.OVER,
            settlements.StillCounts: cls.COUNTS,
            reassigned.CountsForAnother: cls.COUNTS,
            settlements.SameSlip: cls.SLIP,
            slips.Taken: cls.SLIP,
            Implausible: cls.RANGE,
        }
        return known.get(type(refusal), cls.MEND)


@dataclass
class Tally:
    decided: int = 0
    examples: list[str] = field(default_factory=list)
    voided: int = 0
    closing: int = 0  # Look-alikes that need no decision, because one of their two is voided by another's.
    longest_chain: int = 0  # In records.
    estimated: int = 0  # Recorded at a time that the server estimated. Known only beforehand.
    beyond: int = 0  # How many more were found than one decision takes.
    amounts: dict[str, int] = field(default_factory=dict)  # The change to each type's total, by its code.
    left: dict[str, int] = field(default_factory=dict)  # By Why.
    left_examples: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def load(cls, text: str) -> Self:
        return cls(**json.loads(text or "{}"))

    def dump(self) -> str:
        return json.dumps(asdict(self))

    def count(self, id: UUID, change: settlements.Change) -> None:
        self.decided += 1
        self.voided += bool(change.record and not change.values)
        _name(id, self.examples)
        for type, amount in change.amounts.items():
            self.amounts[type.code] = self.amounts.get(type.code, 0) + amount

    def leave_out(self, id: UUID, why: Why) -> None:
        self.left[why.value] = self.left.get(why, 0) + 1
        _name(id, self.left_examples.setdefault(why.value, []))

    @property
    def left_out(self) -> int:
        return sum(self.left.values())

    def by_type(self) -> list[tuple[Type, int]]:
        """The totals that it changes."""
        changed = [code for code, amount in self.amounts.items() if amount]
        return [(type, self.amounts[type.code]) for type in Type.objects.filter(code__in=changed)]


def _name(id: UUID, examples: list[str]) -> None:
    if len(examples) < NAMED:
        examples.append(str(id))
