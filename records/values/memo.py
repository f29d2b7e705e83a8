"""Answers kept for the texts that come again and again, such as those down a sheet's column."""

import functools
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
SHORT = 40  # Longer texts are rare, and keeping them could fill the memory.


def remembered(read: Callable[[str], T]) -> Callable[[str], T]:
    """For a function of its text alone, whose answer is never changed."""
    kept = functools.lru_cache(4096)(read)

    @functools.wraps(read)
    def either(text: str) -> T:
        return kept(text) if len(text) <= SHORT else read(text)

    return either
