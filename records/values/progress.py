"""How long work says where it has got to."""

from collections.abc import Callable

Progress = Callable[[str], object]  # It is given a short line, which replaces the one before.


def unwatched(line: str) -> None:
    pass
