"""A ceiling on each user's requests, against a program gone wrong. Each web process counts its own."""

import time
from collections import Counter

from accounts.models import User

PER_MINUTE = 6000

_minute = 0
_counts: Counter[int] = Counter()


def seconds_to_wait(user: User) -> int:
    """Count this request. 0 if it may go on."""
    global _minute
    minute, second = divmod(int(time.monotonic()), 60)
    if minute != _minute:
        _minute = minute
        _counts.clear()
    _counts[user.pk] += 1
    return 60 - second if _counts[user.pk] > PER_MINUTE else 0
