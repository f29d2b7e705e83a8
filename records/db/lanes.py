"""A command's long work in two processes, so that one can go on while the database works for the other."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.synchronize import Lock
from typing import TypeVar

from django.db import OperationalError, connection

from records.db import transactions

T = TypeVar("T")
R = TypeVar("R")
LANES = 2  # More would only queue for SQLite's lock, and take the server's cores.


def each(do: Callable[[T], R], tasks: Iterable[T]) -> Iterator[R]:
    """As `map`, but the tasks may commit in any order. It forks, so it is not for a process with threads."""
    connection.close()  # A connection cannot be shared.
    forking = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(LANES, forking, initializer=_begin, initargs=(forking.Lock(),))
    begun: deque[Future[R]] = deque()
    try:
        for task in tasks:  # `pool.map` would hold them all in memory.
            begun.append(pool.submit(do, task))
            if len(begun) > 2 * LANES:
                yield begun.popleft().result()
        yield from (future.result() for future in begun)
    except BrokenProcessPool:
        raise OperationalError("a process that was using it was killed.") from None
    finally:
        _stop(pool)


def _stop(pool: ProcessPoolExecutor) -> None:
    """No lane may go on writing once the caller has let go of its locks."""
    try:
        pool.shutdown(cancel_futures=True)
    except KeyboardInterrupt:  # Ctrl-C again, from someone who will not wait.
        for lane in multiprocessing.active_children():
            lane.kill()
            lane.join()
        raise


def _begin(turn: Lock) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The command stops its lanes itself.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    transactions.queue_at(turn)
    if connection.vendor == "sqlite":
        # Room for all the pages that a long transaction changes, or it writes some of them many times.
        connection.cursor().execute("PRAGMA cache_size = -16000")


def _end_with_parent() -> None:
    """Even if that is killed."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
