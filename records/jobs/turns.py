"""Work that a web process does one piece at a time, so that it cannot take the threads that a save needs."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# In all the queues together. Each who waits holds a thread, as does each who has a turn.
WAITING = 2

_places = threading.BoundedSemaphore(WAITING)


class Queue:
    """Whoever finds it free needs no place to wait, so a crowd at one queue does not stop another."""

    def __init__(self, busy: type[Exception]) -> None:
        self._busy = busy
        self._turn = threading.Lock()

    @contextmanager
    def turn(self, patience: float, heed: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Raises `busy` if no place is free, or after `patience` seconds. `heed` may raise to give up."""
        if not self._turn.acquire(blocking=False):
            self._wait(patience, heed)
        try:
            heed()
            yield
        finally:
            self._turn.release()

    def _wait(self, patience: float, heed: Callable[[], None]) -> None:
        if not _places.acquire(blocking=False):
            raise self._busy
        try:
            deadline = time.monotonic() + patience
            while not self._turn.acquire(timeout=0.05):
                heed()
                if time.monotonic() > deadline:
                    raise self._busy
        finally:
            _places.release()
