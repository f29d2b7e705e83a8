"""The worker clears a backlog: numbering, look-alikes and one webhook."""

import itertools
import time

from tools.bench import report
from tools.bench.traffic import Ours
from tools.receiver import Receiver
from tools.scratch import Sites
from tools.site import eventually


def measure(where: Sites, *, events: int) -> None:
    site = Ours(where.site(COUNTERFOIL_WEBHOOK_NETWORKS="127.0.0.0/8"), 0, events).site
    with Receiver() as receiver:
        receiver.secret = site.run("add_webhook", receiver.url).strip()
        # As if the worker had been away for all of the generated history.
        site.query(f"DROP TRIGGER event_never_renumbered {'ON records_event' if where.postgres else ''}")
        site.query("UPDATE records_event SET number = NULL")
        site.query("DELETE FROM records_cursor")
        site.query("UPDATE records_endpoint SET created_at = '2000-01-01 00:00:00'")
        site.spawn([*site.command, "worker"])
        marks = [time.monotonic()]
        for fifth in range(1, 6):
            eventually(lambda: len(receiver.events) >= events * fifth // 5, 600)  # noqa: B023 (called at once)
            marks.append(time.monotonic())
        eventually(
            lambda: site.query(
                f"SELECT 1 FROM records_cursor WHERE job = 'lookalikes' AND position >= {events}"
            )
        )
    rates = (f"{events / 5 / (end - start):.0f}" for start, end in itertools.pairwise(marks))
    report.line(
        f"Backlog of {events:,} events",
        f"{time.monotonic() - marks[0]:.0f} s",
        f"a second, by fifths: {', '.join(rates)}",
    )
    report.line("The worker's memory afterwards, MB", site.largest_process(), "")
