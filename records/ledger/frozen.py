"""What handovers and periods share. A frozen line never changes, so the next sheet carries the difference."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

K = TypeVar("K", bound=Hashable)
Figures = tuple[int, ...]  # A quantity, and perhaps what it is worth.


def net(lines: Iterable[tuple[K, Figures]]) -> dict[K, Figures]:
    """What a record's lines add up to under each heading, where that is anything."""
    sums: dict[K, Figures] = {}
    for heading, figures in lines:
        before = sums.get(heading, (0,) * len(figures))
        sums[heading] = tuple(a + b for a, b in zip(before, figures, strict=True))
    return {heading: figures for heading, figures in sums.items() if any(figures)}


def gaps(now: dict[K, Figures], lines: Iterable[tuple[K, Figures]]) -> dict[K, Figures]:
    """What a record counts for now, less what its lines have counted."""
    taken_off = [(heading, tuple(-each for each in figures)) for heading, figures in lines]
    return net([*now.items(), *taken_off])
