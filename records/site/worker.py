"""The background worker: each job is one pass, run again and again on a thread of its own."""

import logging
import threading
from collections.abc import Callable

from django.db import Error, close_old_connections, connection
from django.utils import timezone

from records.db import transactions
from records.history import feed
from records.ledger import lookalikes, merges
from records.outbox import deliveries
from records.rounds import doubles, editions
from records.site import counters, daily_backups, long_actions, retention

log = logging.getLogger(__name__)

# Each job, and the seconds between its passes. One that returns something true has more to do at once.
JOBS: dict[Callable[..., object], float] = {
    feed.number: 0.5,
    doubles.flag_lookalikes: 2,
    lookalikes.close_shared: 5,
    deliveries.fan_out: 1,
    deliveries.dispatch: 1,
    long_actions.carry_on: 1,
    merges.move_stragglers: 10,
    editions.follow_sources: 60,
    counters.count: 10,
    daily_backups.make: 60,
    retention.purge: 3600,
}


def run(stop: threading.Event) -> None:
    threads = [threading.Thread(target=_repeat, args=(job, pause, stop)) for job, pause in JOBS.items()]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def _repeat(job: Callable[..., object], pause: float, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            close_old_connections()
            more = job(now=timezone.now())
        except Error as error:
            log.warning(
                "%s will run again; the database said: %s", job.__name__, transactions.in_brief(error)
            )
            stop.wait(1)
            more = True
        except Exception:
            log.exception("%s failed and will run again.", job.__name__)
            more = False
        if not more:
            stop.wait(pause)
    connection.close()
