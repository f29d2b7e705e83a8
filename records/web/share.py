"""The share of the server that heavy answers may take: exports, downloads, the reading of a file, long sums.

Each web process makes one at a time, and only a few may wait (`jobs/turns.py`), so collectors always find a
thread. Mark the function that makes the answer with `heavy`, and in its loop call `check` or read through
`watched`, so that it stops when the person leaves.
"""

import socket
from collections.abc import Callable, Generator, Iterable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from records.jobs import turns

T = TypeVar("T")
P = ParamSpec("P")
R = TypeVar("R", bound=HttpRequest)

PATIENCE = 20  # Seconds in the queue.
RETRY_AFTER = 15
ROWS_BETWEEN_CHECKS = 100
LIGHT = 5000  # Records that a page can add up in about a tenth of a second.


class Left(Exception):
    """Nobody is waiting for the answer any more."""


class _Busy(Exception):
    pass


_queue = turns.Queue(_Busy)


def heavy(
    make: Callable[Concatenate[R, P], HttpResponseBase],
) -> Callable[Concatenate[R, P], HttpResponseBase]:
    """It must do all its work before it returns, so no streaming. Check who is asking first."""

    @wraps(make)
    def in_turn(request: R, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
        try:
            with _queue.turn(PATIENCE, heed=lambda: check(request)):
                return make(request, *args, **kwargs)
        except _Busy:
            response = render(request, "busy.html", status=503)
            response["Retry-After"] = RETRY_AFTER
            return response
        except Left:
            return HttpResponse(status=499)  # What proxies log for this.

    return in_turn


def heavy_beyond(
    most: int, rows: QuerySet, make: Callable[[R], HttpResponseBase]
) -> Callable[[R], HttpResponseBase]:
    """For an answer that reads all these rows. While they are few, it waits for nobody."""
    return heavy(make) if rows.order_by()[most:].exists() else make


def check(request: HttpRequest) -> None:
    """Raise Left if the connection has closed. A proxy closes its own when the person's does."""
    if not (connection := request.META.get("gunicorn.socket")):
        return
    try:
        closed = not connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
    except BlockingIOError:
        closed = False
    except OSError:
        closed = True
    if closed:
        raise Left


def watched(request: HttpRequest, rows: Iterable[T]) -> Generator[T, None, None]:
    """The same rows, for as long as somebody wants them."""
    rows = iter(rows)
    try:
        for count, row in enumerate(rows):
            if count % ROWS_BETWEEN_CHECKS == 0:
                check(request)
            yield row
    finally:
        if isinstance(rows, Generator):
            rows.close()  # It may be inside a transaction, which must end on this thread, and now.
