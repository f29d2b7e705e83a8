from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Python has `itertools.batched` only from 3.12."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
