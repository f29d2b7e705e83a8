"""What an arrival can be answered. Channels `match` on these."""

from dataclasses import dataclass
from typing import ClassVar, Self
from uuid import UUID

from django.db.models import Model

from records.models import Attempt, Token


@dataclass(frozen=True)
class Outcome:
    """What a token was spent on."""

    target: str = ""  # Where the person is sent. If the rule names no page, the arrival does.
    record_id: UUID | None = None
    dispute_id: UUID | None = None
    version: int | None = None

    @classmethod
    def of(cls, token: Token) -> Self:
        return cls(token.target, token.record_id, token.dispute_id, token.version)


@dataclass(frozen=True)
class First:
    outcome: Outcome
    made: Model | None = None  # The first row that its plan inserted, so that it need not be read back.


@dataclass(frozen=True)
class Repeat:
    outcome: Outcome
    late: bool
    receipt: str  # As stored with the token.
    logged: ClassVar = Attempt.Answer.REPEAT


@dataclass(frozen=True)
class Conflict:
    """The key was spent on other content. This outcome is the dispute that holds the new one."""

    outcome: Outcome
    logged: ClassVar = Attempt.Answer.CONFLICT


class Refusal(Exception):
    """Raised to undo the transaction, then returned as the answer. The key stays as it was."""

    logged: ClassVar[Attempt.Answer]


class Invalid(Refusal):
    logged = Attempt.Answer.INVALID

    def __init__(self, errors: dict[str, str]) -> None:
        super().__init__(" ".join(errors.values()))
        self.errors = errors

    def __reduce__(self) -> tuple:
        """So that it can be raised in one process and caught in another."""
        return Invalid, ({name: str(text) for name, text in self.errors.items()},)


class Implausible(Invalid):
    """Sending it again with this `confirmation` gets it accepted."""

    def __init__(self, question: str, confirmation: str) -> None:
        super().__init__({"quantity": question})
        self.confirmation = confirmation


class Stale(Refusal):
    """It changed after the person saw it."""

    logged = Attempt.Answer.STALE


class Reused(Refusal):
    """The key was spent on other content, and this action holds none."""

    logged = Attempt.Answer.REUSED


class Expired(Refusal):
    logged = Attempt.Answer.EXPIRED


class TooMany(Refusal):
    logged = Attempt.Answer.TOO_MANY


class InFlight(Refusal):
    logged = Attempt.Answer.IN_FLIGHT


class Unconfirmed(Refusal):
    """The database failed, perhaps at COMMIT, so nobody knows yet whether it took."""

    logged = Attempt.Answer.UNCONFIRMED


Answer = First | Repeat | Conflict | Refusal
