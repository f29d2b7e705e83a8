"""Ceilings on requests, against a program gone wrong. Each web process counts its own."""

import time
from collections import Counter
from collections.abc import Hashable

from accounts.models import User

PER_MINUTE = 6000

_minute = 0
_counts: Counter[Hashable] = Counter()


def seconds_to_wait(user: User) -> int:
    """Count this request. 0 if it may go on."""
    return count(user.pk, most=PER_MINUTE)


def count(who: Hashable, *, most: int) -> int:
    """The same, for anything that may happen at `most` so many times a minute."""
    global _minute
    minute, second = divmod(int(time.monotonic()), 60)
    if minute != _minute:
        _minute = minute
        _counts.clear()
    _counts[who] += 1
    return 60 - second if _counts[who] > most else 0
